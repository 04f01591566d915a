package stats

import (
	"math"
	"math/bits"
	"testing"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
)

func near(t interface{ Errorf(string, ...any) }, what string, got, want, tolerance float64) {
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// The figures are from Newcombe 1998, Statistics in Medicine 17:857.
func TestWilsonMatchesPublishedIntervals(t *testing.T) {
	for counts, want := range map[[2]int]Interval{
		{81, 263}: {0.2553, 0.3662}, {15, 148}: {0.0624, 0.1605}, {0, 20}: {0, 0.1611},
		{1, 29}: {0.0061, 0.1718}, {29, 29}: {0.8830, 1}, {0, 0}: {0, 1},
	} {
		got := Wilson(counts[0], counts[1])
		near(t, "low", got[0], want[0], 5e-5)
		near(t, "high", got[1], want[1], 5e-5)
	}
}

func TestPassAtKAgreesWithCountingEverySubset(t *testing.T) {
	for n := 1; n <= 8; n++ {
		for passed := range n + 1 {
			subsets, hits := make([]float64, n+1), make([]float64, n+1)
			for set := range uint(1) << n {
				subsets[bits.OnesCount(set)]++
				if set&(1<<passed-1) != 0 {
					hits[bits.OnesCount(set)]++
				}
			}
			for k := 1; k <= n; k++ {
				near(t, "pass@k", PassAtK(passed, n, k), hits[k]/subsets[k], 1e-12)
			}
		}
	}
}

func TestPercentileIsByNearestRank(t *testing.T) {
	hundred := make([]int, 100)
	for i := range hundred {
		hundred[i] = 100 - i
	}
	for p := 1; p <= 100; p++ {
		near(t, "of 1..100", float64(Percentile(hundred, p)), float64(p), 0)
	}
	near(t, "median of four", Percentile([]float64{4, 1, 3, 2}, 50), 2, 0)
	near(t, "p95 of few", Percentile([]float64{4, 1, 3, 2}, 95), 4, 0)
}

// The first case is from Fagerland, Lydersen and Laake's book on contingency tables.
func TestPairedMatchesPublishedValues(t *testing.T) {
	p := Paired{Both: 59, OnlyA: 16, OnlyB: 6, Neither: 80}
	diff, bounds := p.Difference()
	near(t, "p", p.McNemar(), 0.052479, 5e-7)
	near(t, "difference", diff, -0.0621, 5e-5)
	near(t, "low", bounds[0], -0.1186, 5e-5)
	near(t, "high", bounds[1], -0.0046, 5e-5)

	near(t, "p of nothing", Paired{}.McNemar(), 1, 0)
	near(t, "p of 9 to 1", Paired{OnlyA: 9, OnlyB: 1}.McNemar(), 22.0/1024, 1e-15)
	near(t, "p past 2^1023", Paired{OnlyA: 500, OnlyB: 600}.McNemar(), 0.00281954499, 1e-10)
}

func TestSwappingSidesMirrorsTheResult(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var p, swapped Paired
		for _, outcome := range rapid.SliceOf(rapid.IntRange(0, 3)).Draw(t, "outcomes") {
			p.Add(outcome&1 != 0, outcome&2 != 0)
			swapped.Add(outcome&2 != 0, outcome&1 != 0)
		}
		diff, bounds := p.Difference()
		_, mirrored := swapped.Difference()
		near(t, "p", p.McNemar(), swapped.McNemar(), 0)
		near(t, "bound", bounds[0], -mirrored[1], 1e-12)
		if bounds[0] < -1-1e-12 || bounds[0] > diff || diff > bounds[1] {
			t.Errorf("%v does not hold %v", bounds, diff)
		}
	})
}

func TestTasksNeededGiveThePromisedPower(t *testing.T) {
	binomial := func(n, k int, p float64) float64 {
		chance := math.Pow(p, float64(k)) * math.Pow(1-p, float64(n-k))
		for i := range k {
			chance *= float64(n-i) / float64(i+1)
		}
		return chance
	}
	for _, p := range []Paired{{10, 4, 1, 5}, {5, 3, 0, 12}, {2, 6, 3, 9}} {
		n, discordant, power := p.TasksNeeded(), float64(p.OnlyA+p.OnlyB), 0.0
		for d := range n + 1 {
			for a := range d + 1 {
				if (Paired{OnlyA: a, OnlyB: d - a}).McNemar() < Alpha {
					power += binomial(n, d, discordant/float64(p.Tasks())) * binomial(d, a, float64(p.OnlyA)/discordant)
				}
			}
		}
		near(t, "power", power, 0.85, 0.07)
	}
	near(t, "with no difference", float64(Paired{1, 2, 2, 1}.TasksNeeded()), 0, 0)
	near(t, "with a clean sweep", float64(Paired{OnlyB: 2}.TasksNeeded()), 6, 0)
}
