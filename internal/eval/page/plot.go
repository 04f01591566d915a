package page

import (
	"fmt"
	"math"
	"slices"
)

// plot is cost against pass rate. Positions are fractions of the plot's width,
// so that it fits any screen without scaling its text.
type plot struct {
	Points []point
	Ticks  []tick
	Rates  []float64
	Log    bool
	// Missing names the runs that have no cost to plot.
	Missing []string
}

type point struct {
	X   float64
	Run run
}

type tick struct {
	X     float64
	Label string
}

// logRatio is the spread of costs from which a linear axis would crowd the cheap runs.
const logRatio = 20

func newPlot(runs []run) plot {
	p := plot{Rates: []float64{0, 0.25, 0.5, 0.75, 1}}
	var costs []float64
	for _, r := range runs {
		if s := r.Summary; s.MeanCostUSD == nil || s.PassAt1 == nil || s.CI95 == nil {
			p.Missing = append(p.Missing, r.Letter)
		} else {
			p.Points = append(p.Points, point{Run: r})
			costs = append(costs, *s.MeanCostUSD)
		}
	}
	if len(costs) == 0 {
		return p
	}
	low, high := slices.Min(costs), max(slices.Max(costs), 0.0001)
	var position func(cost float64) float64
	var marks []float64
	p.Log = low > 0 && high/low > logRatio
	if p.Log {
		from, to := math.Floor(math.Log10(low)), math.Ceil(math.Log10(high))
		position = func(cost float64) float64 { return (math.Log10(cost) - from) / (to - from) }
		for power := from; power <= to; power++ {
			marks = append(marks, math.Pow(10, power))
		}
	} else {
		step := roundUp(high / 4)
		position = func(cost float64) float64 { return cost / (4 * step) }
		marks = []float64{0, step, 2 * step, 3 * step, 4 * step}
	}
	for _, cost := range marks {
		p.Ticks = append(p.Ticks, tick{position(cost), fmt.Sprintf("$%.4g", cost)})
	}
	for i, cost := range costs {
		p.Points[i].X = position(cost)
	}
	return p
}

// roundUp returns the least 1, 2 or 5 times a power of ten that is at least x.
func roundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= x {
			return factor * power
		}
	}
	return 10 * power
}
