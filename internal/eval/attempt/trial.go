package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"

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
