package stats

import (
	"cmp"
	"math"
	"slices"
)

// maxExactWork bounds the additions of the exact test. It is reached only by
// so many tasks that the normal curve fits.
const maxExactWork = 200_000_000

// Gap is how many more of its attempts at a task one side passed than the other.
// Each side made Of attempts.
type Gap struct{ Passes, Of int }

// Gaps has one for each task. The task is the unit, since attempts at one task
// are not independent evidence.
type Gaps []Gap

// Mean is the mean gap in pass rates, with a 95% interval: Wald's, after adding a task that
// each side wins outright (Bonett and Price 2012), which keeps it honest on few tasks.
func (g Gaps) Mean() (float64, Interval) {
	sum, squares := 0.0, 0.0
	for _, gap := range g {
		rate := float64(gap.Passes) / float64(gap.Of)
		sum += rate
		squares += rate * rate
	}
	padded := float64(len(g) + 2)
	center := sum / padded
	reach := z95 * math.Sqrt(((squares+2)/padded-center*center)/padded)
	return sum / float64(len(g)), Interval{max(center-reach, -1), min(center+reach, 1)}
}

// SignFlip is the two-sided p-value of the paired permutation test: the chance of
// a total gap this large if each task's gap could as well have gone the other
// way. With one attempt at each task, it is [Paired.McNemar].
func (g Gaps) SignFlip() float64 {
	var sizes []int
	won, lost, squares := 0, 0, 0.0
	for _, gap := range g {
		size := max(gap.Passes, -gap.Passes)
		if size == 0 {
			continue
		}
		sizes = append(sizes, size)
		squares += float64(size * size)
		if gap.Passes > 0 {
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
