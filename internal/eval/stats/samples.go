package stats

import (
	"cmp"
	"math"
	"slices"
)

const (
	// gapSteps is how finely [Gaps.SignFlip] tells gaps apart, at most. Only many
	// different numbers of samples in one report make it round.
	gapSteps = 420
	// maxExactWork bounds the additions of the exact test. It is reached only by
	// so many tasks that the normal curve fits.
	maxExactWork = 200_000_000
)

// Gaps holds, for each task, one side's pass rate minus the other's. The task is
// the unit, since attempts at one task are not independent evidence.
type Gaps struct {
	values []float64
	// steps is a common denominator of the values.
	steps int
}

// Add counts a task that each side tried n times, and passed a and b times.
func (g *Gaps) Add(a, b, n int) {
	g.values = append(g.values, float64(b-a)/float64(n))
	g.steps = min(lcm(max(g.steps, 1), n), gapSteps)
}

func lcm(a, b int) int {
	multiple := a
	for multiple%b != 0 {
		multiple += a
	}
	return multiple
}

// Mean is the mean gap, with a 95% interval: Wald's, after adding a task that
// each side wins outright (Bonett and Price 2012), which keeps it honest on few tasks.
func (g Gaps) Mean() (float64, Interval) {
	sum, squares := 0.0, 0.0
	for _, gap := range g.values {
		sum += gap
		squares += gap * gap
	}
	padded := float64(len(g.values) + 2)
	center := sum / padded
	reach := z95 * math.Sqrt(((squares+2)/padded-center*center)/padded)
	return sum / float64(len(g.values)), Interval{max(center-reach, -1), min(center+reach, 1)}
}

// SignFlip is the two-sided p-value of the paired permutation test: the chance of
// a total gap this large if each task's gap could as well have gone the other
// way. With one attempt at each task, it is [Paired.McNemar].
func (g Gaps) SignFlip() float64 {
	var sizes []int
	won, lost, squares := 0, 0, 0.0
	for _, gap := range g.values {
		size := int(math.Round(math.Abs(gap) * float64(g.steps)))
		if size == 0 {
			continue
		}
		sizes = append(sizes, size)
		squares += float64(size * size)
		if gap > 0 {
			won += size
		} else {
			lost += size
		}
	}
	lesser := min(won, lost)
	if lesser*len(sizes) > maxExactWork {
		return math.Erfc(math.Abs(float64(won-lost)) / math.Sqrt(2*squares))
	}
	return min(2*chanceOfAtMost(lesser, sizes), 1)
}

// chanceOfAtMost is the chance that the sizes picked by a fair coin add up to limit or less.
func chanceOfAtMost(limit int, sizes []int) (total float64) {
	chances := make([]float64, limit+1) // by sum
	chances[0] = 1
	for _, size := range sizes {
		for sum := limit; sum >= 0; sum-- {
			if sum >= size {
				chances[sum] += chances[sum-size]
			}
			chances[sum] /= 2
		}
	}
	for _, chance := range chances {
		total += chance
	}
	return total
}

// Holm adjusts p-values for having made several tests at once, so that the
// chance of any false finding among them stays below [Alpha].
func Holm(pValues []float64) []float64 {
	order := make([]int, len(pValues))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(pValues[i], pValues[j]) })
	adjusted := make([]float64, len(pValues))
	highest := 0.0
	for rank, i := range order {
		highest = max(highest, pValues[i]*float64(len(pValues)-rank))
		adjusted[i] = min(highest, 1)
	}
	return adjusted
}
