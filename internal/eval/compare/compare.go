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

// Comparison is of the first attempts at the tasks that two reports share.
type Comparison struct {
	Version int `json:"version"`
	Tasks   int `json:"tasks"`
	// Both, OnlyA, OnlyB and Neither count tasks by who solved them.
	Both    int `json:"both"`
	OnlyA   int `json:"only_a"`
	OnlyB   int `json:"only_b"`
	Neither int `json:"neither"`
	// PValue is that of the exact, two-sided McNemar test.
	PValue float64 `json:"p_value"`
	// Difference is B's pass@1 minus A's.
	Difference float64        `json:"difference"`
	CI95       stats.Interval `json:"ci95"`
	Verdict    Verdict        `json:"verdict"`
	// TasksNeeded is roughly how many tasks would settle a close call. It is nil
	// if the matter is settled, or no difference was seen.
	TasksNeeded *int     `json:"tasks_needed"`
	A           Side     `json:"a"`
	B           Side     `json:"b"`
	Warnings    []string `json:"warnings,omitempty"`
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
	if len(ofA) == 0 {
		if len(changed) > 0 {
			return Comparison{}, fmt.Errorf("%s and %s share no task: those with the same id differ in their prompt, grader or base; run both on one suite", a.Name, b.Name)
		}
		return Comparison{}, fmt.Errorf("%s and %s share no task: run both on one suite", a.Name, b.Name)
	}
	c := Comparison{Version: report.Version, Tasks: len(ofA), Verdict: TooClose, A: side(a, ofA, ofB), B: side(b, ofB, ofA)}
	var swapped stats.Paired // B first, so that an improvement is positive
	for i := range ofA {
		swapped.Add(ofB[i].Passed, ofA[i].Passed)
	}
	c.Both, c.OnlyA, c.OnlyB, c.Neither = swapped.Both, swapped.OnlyB, swapped.OnlyA, swapped.Neither
	c.PValue = swapped.McNemar()
	c.Difference, c.CI95 = swapped.Difference()
	significant := c.PValue < stats.Alpha
	switch {
	case significant && c.OnlyA > c.OnlyB:
		c.Verdict = ABetter
	case significant:
		c.Verdict = BBetter
	case c.OnlyA != c.OnlyB:
		c.TasksNeeded = new(max(swapped.TasksNeeded(), c.Tasks+1))
	}

	if len(a.Tasks) > c.Tasks || len(b.Tasks) > c.Tasks {
		c.warn("the reports are not of the same tasks: compared on the %d that they share, of %d in %s and %d in %s", c.Tasks, len(a.Tasks), a.Name, len(b.Tasks), b.Name)
	}
	if len(changed) > 0 {
		c.warn("left out, since the task itself differs between the reports: %s", text.List(changed, 5))
	}
	c.Warnings = slices.Concat(c.Warnings, a.Doubts(), b.Doubts())
	return c, nil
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
			ofA, ofB = append(ofA, task), append(ofB, other)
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
