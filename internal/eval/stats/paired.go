package stats

import "math"

// Alpha is the level below which a p-value counts as significant.
const Alpha = 0.05

// z80 is the normal quantile for a test's power of 80%.
const z80 = 0.8416212335729143

// Paired counts tasks that two sides, A and B, both tried, by who solved them.
type Paired struct {
	Both    int `json:"both"`
	OnlyA   int `json:"only_a"`
	OnlyB   int `json:"only_b"`
	Neither int `json:"neither"`
}

// Add counts one more task.
func (p *Paired) Add(a, b bool) {
	switch {
	case a && b:
		p.Both++
	case a:
		p.OnlyA++
	case b:
		p.OnlyB++
	default:
		p.Neither++
	}
}

// Tasks is how many were counted.
func (p Paired) Tasks() int { return p.Both + p.OnlyA + p.OnlyB + p.Neither }

// McNemar is the exact two-sided p-value for "A and B are equally good".
func (p Paired) McNemar() float64 {
	n := p.OnlyA + p.OnlyB
	// In logarithms, since 2^n overflows from about a thousand tasks.
	logTerm, tail := -float64(n)*math.Ln2, 0.0
	for k := range min(p.OnlyA, p.OnlyB) + 1 {
		tail += math.Exp(logTerm)
		logTerm += math.Log(float64(n-k) / float64(k+1))
	}
	return min(2*tail, 1)
}

// Difference is B's pass rate minus A's, with Newcombe's 95% interval for paired
// rates. With no tasks it is 0, somewhere between -1 and 1.
func (p Paired) Difference() (float64, Interval) {
	tasks := p.Tasks()
	if tasks == 0 {
		return 0, Interval{-1, 1}
	}
	rate := func(solved int) (float64, Interval) { return float64(solved) / float64(tasks), Wilson(solved, tasks) }
	a, aBounds := rate(p.Both + p.OnlyA)
	b, bBounds := rate(p.Both + p.OnlyB)
	phi := p.correlation()
	reach := func(x, y float64) float64 { return math.Sqrt(max(x*x-2*phi*x*y+y*y, 0)) }
	below := reach(b-bBounds[0], aBounds[1]-a)
	above := reach(bBounds[1]-b, a-aBounds[0])
	return b - a, Interval{b - a - below, b - a + above}
}

// correlation is the phi coefficient, with Newcombe's continuity correction.
func (p Paired) correlation() float64 {
	both, a, b, neither := float64(p.Both), float64(p.OnlyA), float64(p.OnlyB), float64(p.Neither)
	margins := (both + a) * (b + neither) * (both + b) * (a + neither)
	if margins == 0 {
		return 0
	}
	agreement := both*neither - a*b
	if agreement > 0 {
		agreement = max(agreement-float64(p.Tasks())/2, 0)
	}
	return agreement / math.Sqrt(margins)
}

// TasksNeeded is roughly how many tasks in all would give [Paired.McNemar] an 80%
// chance to find a difference of the size seen (Connor 1987, with a continuity
// correction for the exact test). It is 0 when no difference was seen.
func (p Paired) TasksNeeded() int {
	if p.OnlyA == p.OnlyB {
		return 0
	}
	discordant := float64(p.OnlyA+p.OnlyB) / float64(p.Tasks())
	gap := math.Abs(float64(p.OnlyA-p.OnlyB)) / float64(p.Tasks())
	root := (z95*math.Sqrt(discordant) + z80*math.Sqrt(discordant-gap*gap)) / gap
	// Fewer than six differing tasks are never significant.
	return int(math.Ceil(max(root*root+1/gap, 6/discordant)))
}
