package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/protocol"
)

// Trial grades, in a private copy, an attempt that applies patch and says
// nothing. With an empty patch it does nothing at all. No model is involved.
func (h *Host) Trial(ctx context.Context, task suite.Task, options protocol.Options, patch string) (Verdict, error) {
	p, err := h.prepare(ctx, Job{Task: task, Options: options})
	if err != nil {
		return Verdict{}, err
	}
	defer p.close()
	var seen evidence
	if patch != "" {
		if seen.ChangedFiles, err = p.copy.Apply(ctx, patch); err != nil {
			return Verdict{}, fmt.Errorf("the solution does not apply: %w", err)
		}
	}
	if task.Grade.Type == suite.Command || task.Grade.Type == suite.SummaryContains {
		return p.grade(ctx, &seen)
	}

	// The other graders go by the run's verify.
	command := cmp.Or(task.Test, options.Test, verify.Detect(p.dir))
	if command == "" {
		return Verdict{}, errors.New("no test command was found: name one with --test")
	}
	tested, err := p.test(ctx, command, nil)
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
