package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// Trial is a private copy of a task with a patch applied, for work other than
// an attempt. It can be graded several times, which spares the copy's build.
type Trial struct {
	place   *place
	changed []string
}

// StartTrial applies patch, which may be empty, in a new copy. Close the trial.
func (h *Host) StartTrial(ctx context.Context, task suite.Task, options protocol.Options, patch string) (*Trial, error) {
	p, err := h.prepare(ctx, Job{Task: task, Options: options})
	if err != nil {
		return nil, err
	}
	t := &Trial{place: p}
	if patch == "" {
		return t, nil
	}
	if t.changed, err = p.copy.Apply(ctx, patch); err != nil {
		t.Close()
		return nil, fmt.Errorf("the solution does not apply: %w", err)
	}
	return t, nil
}

// Close removes the trial's copy.
func (t *Trial) Close() { t.place.close() }

// Try starts a trial, and grades it once with the task's own grader.
func (h *Host) Try(ctx context.Context, task suite.Task, options protocol.Options, patch string) (Verdict, error) {
	t, err := h.StartTrial(ctx, task, options, patch)
	if err != nil {
		return Verdict{}, err
	}
	defer t.Close()
	return t.Grade(ctx, task.Grade)
}

// Grade grades the copy. The grader's hidden tests stay in it afterwards.
func (t *Trial) Grade(ctx context.Context, g suite.Grade) (Verdict, error) {
	p := t.place
	p.Task.Grade = g
	var seen evidence
	seen.ChangedFiles = t.changed
	if g.Type == suite.Command || g.Type == suite.SummaryContains {
		return p.grade(ctx, &seen)
	}

	// The other graders go by the run's verify.
	command := cmp.Or(p.Task.Test, p.Options.Test, toolchain.Detect(p.dir))
	if command == "" {
		return Verdict{}, errors.New("no test command was found: name one with --test")
	}
	tested, err := p.test(ctx, suite.Grade{Value: command})
	if err != nil {
		return Verdict{}, err
	}
	seen.green = tested.Passed
	seen.RunCompleted = protocol.RunCompleted{Status: protocol.StatusFailed, Reason: tested.Reason}
	if tested.Passed {
		seen.RunCompleted = protocol.RunCompleted{Status: protocol.StatusOK, Reason: "the tests pass"}
	}
	v, err := p.grade(ctx, &seen)
	v.Output = tested.Output
	return v, err
}

// Answer is how the run of [Trial.Ask] ended.
type Answer struct {
	protocol.RunCompleted
	// Priced is false when its cost means nothing.
	Priced bool
}

// Ask puts a question to a model that works in the trial's copy.
func (t *Trial) Ask(ctx context.Context, question string) (Answer, error) {
	t.place.Task.Prompt = question
	var seen evidence
	err := t.place.driveHelix(ctx, &seen, &Result{})
	return Answer{seen.RunCompleted, seen.cost != nil && seen.cost.Priced}, err
}

// HiddenTests returns, as a patch, what the task's grader does to the tests.
func (t *Trial) HiddenTests() (patch string) {
	p := t.place
	g := p.Task.Grade
	for _, name := range slices.Sorted(maps.Keys(g.Files)) {
		before, _ := p.copy.Read(name) // the file may be new
		patch += udiff.Unified(name, name, before, g.Files[name])
	}
	for _, name := range slices.Sorted(maps.Keys(g.InlineTests)) {
		before, _ := p.copy.Read(name)
		patch += udiff.Unified(name, name, before, toolchain.WithInlineTests(name, before, g.InlineTests[name]))
	}
	return patch + g.Patch
}
