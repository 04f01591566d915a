package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSignFlipCountsEveryWayThatTheGapsCouldHaveGone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		var gaps Gaps
		for range 1 + random.IntN(10) {
			n := 1 + random.IntN(20)
			gaps = append(gaps, Gap{random.IntN(n+1) - random.IntN(n+1), n})
		}
		total := func(flips int) (sum float64) {
			for i, gap := range gaps {
				sum += float64(gap.Passes * (1 - 2*(flips>>i&1)))
			}
			return math.Abs(sum)
		}
		ways, asLarge := 1<<len(gaps), 0
		for flips := range ways {
			if total(flips) > total(0)-1e-9 {
				asLarge++
			}
		}
		if got, want := gaps.SignFlip(), float64(asLarge)/float64(ways); math.Abs(got-want) > 1e-12 {
			t.Fatalf("%v: got %g, want %g", gaps, got, want)
		}
	}
}

func TestSignFlipOnTheLargestSuiteAgreesWithMcNemar(t *testing.T) {
	var gaps Gaps
	for i := range 20_000 {
		if i < 10_150 {
			gaps = append(gaps, Gap{20, 20})
		} else {
			gaps = append(gaps, Gap{-20, 20})
		}
	}
	if got, want := gaps.SignFlip(), (Paired{OnlyA: 9_850, OnlyB: 10_150}).McNemar(); math.Abs(got-want) > 0.001 {
		t.Errorf("got %g, want %g", got, want)
	}
}

// Each side is good at other tasks, so a test that took attempts as independent
// would find a difference far too often.
func TestEqualSidesAreRarelyToldApart(t *testing.T) {
	const trials = 2000
	random := rand.New(rand.NewPCG(3, 4))
	play := func(samples int) (passed int) {
		chance := []float64{0.05, 0.5, 0.95}[random.IntN(3)]
		for range samples {
			if random.Float64() < chance {
				passed++
			}
		}
		return passed
	}
	for _, c := range []struct{ tasks, samples int }{{8, 10}, {30, 5}, {30, 2}} {
		alarms, misses := 0, 0
		for range trials {
			var gaps Gaps
			for range c.tasks {
				a, b := play(c.samples), play(c.samples)
				gaps = append(gaps, Gap{b - a, c.samples})
			}
			if gaps.SignFlip() < Alpha {
				alarms++
			}
			if _, bounds := gaps.Mean(); bounds[0] > 0 || bounds[1] < 0 {
				misses++
			}
		}
		if max(alarms, misses) > trials*6/100 {
			t.Errorf("%+v: %d false findings and %d intervals without 0, of %d", c, alarms, misses, trials)
		}
	}
}

func TestHolm(t *testing.T) {
	if got := Holm([]float64{0.04, 0.01, 0.03, 0.5}); !slices.Equal(got, []float64{0.09, 0.04, 0.09, 0.5}) {
		t.Errorf("got %v", got)
	}
}
