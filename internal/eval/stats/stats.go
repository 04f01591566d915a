// Package stats holds the statistics behind eval reports and comparisons. It is
// pure: numbers in, numbers out.
package stats

import (
	"cmp"
	"math"
	"slices"
)

// z95 is the normal quantile that leaves 2.5% in each tail.
const z95 = 1.959963984540054

// Interval is a lower and an upper bound.
type Interval [2]float64

// Wilson is the 95% score interval, with no continuity correction, of a rate
// seen as passed out of n. With n = 0 it is all of 0 to 1.
func Wilson(passed, n int) Interval {
	bounds := Interval{0, 1}
	k, total, z2 := float64(passed), float64(n), z95*z95
	spread := z95 * math.Sqrt(z2+4*k*(total-k)/total)
	// At the ends the formula gives 0 and 1 only up to rounding.
	if passed > 0 {
		bounds[0] = (2*k + z2 - spread) / (2 * (total + z2))
	}
	if passed < n {
		bounds[1] = (2*k + z2 + spread) / (2 * (total + z2))
	}
	return bounds
}

// PassAtK is the unbiased estimate (Chen et al. 2021) of the chance that at least
// one of k attempts passes, when passed of n did. k must not exceed n.
func PassAtK(passed, n, k int) float64 {
	allFail := 1.0
	for i := range k {
		allFail *= float64(max(n-passed-i, 0)) / float64(n-i)
	}
	return 1 - allFail
}

// Percentile is the p-th percentile by nearest rank, so always one of values,
// which must not be empty.
func Percentile[T cmp.Ordered](values []T, p int) T {
	rank := (p*len(values) + 99) / 100
	return slices.Sorted(slices.Values(values))[max(rank, 1)-1]
}
