// Package compare sets two eval reports side by side, paired by task, and says
// whether the difference between them is more than chance.
package compare

import (
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/eval/stats"
)

// Verdict is what a comparison allows one to say.
type Verdict string

// The verdicts.
const (
	ABetter  Verdict = "a_better"
	BBetter  Verdict = "b_better"
	TooClose Verdict = "too_close_to_call"
)

// Comparison is of the tasks that two reports share: of their first attempts,
// and in AllSamples of all.
type Comparison struct {
	Version int `json:"version"`
	Tasks   int `json:"tasks"`
	stats.Paired
	// PValue is that of the exact, two-sided McNemar test.
	PValue float64 `json:"p_value"`
	// Difference is B's pass@1 minus A's.
	Difference float64        `json:"difference"`
	CI95       stats.Interval `json:"ci95"`
	Verdict    Verdict        `json:"verdict"`
	// TasksNeeded is roughly how many tasks would settle a close call. It is nil
	// if the matter is settled, or no difference was seen.
	TasksNeeded *int `json:"tasks_needed"`
	// AllSamples is nil if either side made one attempt at each task.
	AllSamples *AllSamples `json:"all_samples,omitempty"`
	// Adjusted is nil unless the comparison is one of several.
	Adjusted *Adjusted `json:"adjusted,omitempty"`
	A        Side      `json:"a"`
	B        Side      `json:"b"`
	Warnings []string  `json:"warnings,omitempty"`
	// Place is that of B among the reports of a [Contest].
	Place int `json:"-"`
}

// AllSamples compares the mean, over tasks, of the share of attempts that passed.
type AllSamples struct {
	RateA float64 `json:"rate_a"`
	RateB float64 `json:"rate_b"`
	// Difference is B's rate minus A's.
	Difference float64        `json:"difference"`
	CI95       stats.Interval `json:"ci95"`
	// PValue is that of the paired permutation test.
	PValue  float64 `json:"p_value"`
	Verdict Verdict `json:"verdict"`
}

// Adjusted allows for the number of comparisons that were made, by Holm's method.
type Adjusted struct {
	Comparisons int     `json:"comparisons"`
	PValue      float64 `json:"p_value"`
	Verdict     Verdict `json:"verdict"`
}

// Side is one report's figures on the shared tasks.
type Side struct {
	Name  string `json:"name"`
	Label string `json:"label"`
	report.Figures
	// Alone lists the tasks that only this side solved.
	Alone []string `json:"solved_alone"`
}

// Reports compares b, the candidate, with a, the baseline.
func Reports(a, b report.Named) (Comparison, error) {
	ofA, ofB, changed := shared(a.Tasks, b.Tasks)
	switch {
	case len(ofA) == 0 && len(changed) > 0:
		return Comparison{}, fmt.Errorf("%s and %s share no task: those with the same id differ in their prompt, grader or base; run both on one suite", a.Name, b.Name)
	case len(ofA) == 0:
		return Comparison{}, fmt.Errorf("%s and %s share no task: run both on one suite", a.Name, b.Name)
	}
	c := Comparison{Version: report.Version, Tasks: len(ofA), A: side(a, ofA, ofB), B: side(b, ofB, ofA)}
	for i := range ofA {
		c.Add(ofA[i].Passed, ofB[i].Passed)
	}
	c.PValue = c.McNemar()
	c.Difference, c.CI95 = c.Paired.Difference()
	c.Verdict = decide(c.PValue, c.Difference)
	if c.Verdict == TooClose && c.OnlyA != c.OnlyB {
		c.TasksNeeded = new(max(c.Paired.TasksNeeded(), c.Tasks+1))
	}
	c.testAllSamples(ofA, ofB)

	if len(a.Tasks) > c.Tasks || len(b.Tasks) > c.Tasks {
		c.warn("the reports are not of the same tasks: compared on the %d that they share, of %d in %s and %d in %s", c.Tasks, len(a.Tasks), a.Name, len(b.Tasks), b.Name)
	}
	if len(changed) > 0 {
		c.warn("left out, since the task itself differs between the reports: %s", text.List(changed, 5))
	}
	c.Warnings = slices.Concat(c.Warnings, a.Doubts(), b.Doubts())
	return c, nil
}

// fullestTest is the test that takes in every attempt.
func (c Comparison) fullestTest() (pValue, difference float64) {
	if all := c.AllSamples; all != nil {
		return all.PValue, all.Difference
	}
	return c.PValue, c.Difference
}

// Decision is the verdict that takes in all that is known.
func (c Comparison) Decision() Verdict {
	if c.Adjusted != nil {
		return c.Adjusted.Verdict
	}
	return decide(c.fullestTest())
}

func decide(pValue, difference float64) Verdict {
	switch {
	case pValue >= stats.Alpha:
		return TooClose
	case difference < 0:
		return ABetter
	}
	return BBetter
}

// testAllSamples takes as many attempts at a task from one side as from the other.
// Otherwise a gap is more often on one side of 0 even between equals, which the
// test would take for a difference.
func (c *Comparison) testAllSamples(ofA, ofB []report.Task) {
	var all AllSamples
	var gaps stats.Gaps
	repeated := false
	unpaired := 0
	for i, a := range ofA {
		b := ofB[i]
		n := min(len(a.Attempts), len(b.Attempts))
		repeated = repeated || n > 1
		unpaired += len(a.Attempts) + len(b.Attempts) - 2*n
		a.Attempts = a.Attempts[:n]
		b.Attempts = b.Attempts[:n]
		gaps = append(gaps, stats.Gap{Passes: b.Passes() - a.Passes(), Of: n})
		all.RateA += a.Rate() / float64(len(ofA))
		all.RateB += b.Rate() / float64(len(ofB))
	}
	if unpaired > 0 {
		c.warn("left out of the test, since the other side has fewer samples: %s", text.Count(unpaired, "attempt"))
	}
	if repeated {
		all.PValue = gaps.SignFlip()
		all.Difference, all.CI95 = gaps.Mean()
		all.Verdict = decide(all.PValue, all.Difference)
		c.AllSamples = &all
	}
}

// shared pairs the tasks that are the same in a and b, and names those that
// only have the same ID.
func shared(a, b []report.Task) (ofA, ofB []report.Task, changed []string) {
	byID := make(map[string]report.Task, len(b))
	for _, task := range b {
		byID[task.ID] = task
	}
	for _, task := range a {
		other, ok := byID[task.ID]
		switch {
		case !ok:
		case other.Digest != task.Digest:
			changed = append(changed, task.ID)
		default:
			ofA = append(ofA, task)
			ofB = append(ofB, other)
		}
	}
	return ofA, ofB, changed
}

func side(r report.Named, own, other []report.Task) Side {
	s := Side{Name: r.Name, Label: r.Summary.Label(), Figures: report.Measure(own), Alone: []string{}}
	for i, task := range own {
		if task.Passed && !other[i].Passed {
			s.Alone = append(s.Alone, task.ID)
		}
	}
	return s
}

func (c *Comparison) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}
