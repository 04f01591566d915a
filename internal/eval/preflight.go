package eval

import (
	"cmp"
	"context"
	"fmt"

	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// preflight finds bad usage before anything is spent or changed, by opening the
// sessions that the plan needs and running none. It returns the engine's warnings.
func (e *Evaluation) preflight(ctx context.Context, s *suite.Suite, plan *Plan) (warnings []string, err error) {
	host := e.host
	open := func(verified bool, test string) (warnings []string, err error) {
		o := plan.Options
		o.Workspace = host.Source.Dir()
		o.Ephemeral = true
		o.Test = cmp.Or(test, o.Test)
		if !plan.Agent.IsHelix() {
			if verified && cmp.Or(o.Test, toolchain.Detect(o.Workspace)) == "" {
				return nil, fmt.Errorf("no test command was found in %s: name one with --test, or use --no-test", o.Workspace)
			}
			return nil, nil
		}
		// Under a cap, every model of --escalate needs a price too.
		o.MaxCost = cmp.Or(o.MaxCost, e.request.MaxTotalCost)
		if !verified {
			o.NoTest = true
			o.Test, o.QuickTest = "", ""
		}
		err = host.InSession(ctx, o, func(info protocol.SessionInfo) error {
			warnings = info.Warnings
			return nil
		})
		return warnings, err
	}
	if warnings, err = open(false, ""); err != nil {
		return nil, err
	}
	unverified := plan.Options.NoTest || plan.Options.ReadOnly
	tried := map[string]bool{}
	for i, task := range plan.Tasks {
		if err := host.CanGrade(task.Task); err != nil {
			return nil, s.TaskError(i, "grade.value", err)
		}
		if unverified && task.Grade.Type == suite.VerifyPassed {
			return nil, s.TaskError(i, "grade.type", fmt.Errorf("%s can never pass with --no-test or --read-only", suite.VerifyPassed))
		}
		// Another tree, or a setup command, may bring what the test command needs.
		testsMayDiffer := s.Tasks[i].Base != "" || task.Dir != "" || task.Setup != ""
		if unverified || tried[task.Test] || testsMayDiffer {
			continue
		}
		tried[task.Test] = true
		_, err := open(true, task.Test)
		if err != nil && task.Test != "" {
			return nil, s.TaskError(i, "test", err)
		}
		if err != nil {
			return nil, err
		}
	}
	return warnings, nil
}
