package eval

import (
	"cmp"
	"context"
	"fmt"

	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/suite"
)

// Preflight finds bad usage before anything is spent or changed, by opening the
// sessions that the plan needs and running none. It returns the engine's warnings.
func Preflight(ctx context.Context, host *attempt.Host, s *suite.Suite, plan *Plan) (warnings []string, err error) {
	open := func(verified bool, test string) ([]string, error) {
		if !plan.Agent.IsHelix() {
			return nil, nil
		}
		o := plan.Options
		o.Workspace = host.Source.Dir()
		o.Ephemeral = true
		o.Test = cmp.Or(test, o.Test)
		if !verified {
			o.NoTest = true
			o.Test, o.QuickTest = "", ""
		}
		info, err := host.Client.Create(ctx, o)
		if err != nil {
			return nil, err
		}
		return info.Warnings, host.Client.Close(context.WithoutCancel(ctx), info.Session)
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
