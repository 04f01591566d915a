package mine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/toolchain"
)

// rounds is how often a commit's tests must fail before it and pass after it.
const rounds = 2

// prove completes a draft by running its tests. An old commit may need other
// downloads than HEAD did, and then gets its language's set-up.
func (m Miner) prove(ctx context.Context, d *draft, head suite.Task) error {
	commands, err := m.commands(ctx, d.Base)
	if err != nil {
		return err
	}
	d.Carry = head.Carry
	if head.Setup == "" || commands.Install == "" {
		d.Task = withCommands(d.Task, m.Setup, commands.Test)
		err := m.compare(ctx, d)
		why, _ := errors.AsType[dropped](err)
		if !why.offline || commands.Install == "" {
			return err
		}
	}
	d.Task = withCommands(d.Task, commands.Install, commands.TestInstalled)
	return m.compare(ctx, d)
}

// compare runs the tests without the solution and with it, in one copy each.
func (m Miner) compare(ctx context.Context, d *draft) error {
	unsolved, err := m.Host.StartTrial(ctx, d.Task, m.Options, "")
	if err != nil {
		return err
	}
	defer unsolved.Close()
	idle, err := unsolved.Grade(ctx, d.Grade)
	switch {
	case err != nil:
		return err
	case idle.Passed:
		return dropped{kind: "its tests pass without its change"}
	}

	solved, err := m.Host.StartTrial(ctx, d.Task, m.Options, d.Solution)
	if err != nil {
		return err
	}
	defer solved.Close()
	old, err := solved.Grade(ctx, suite.Grade{Type: suite.Command, Value: d.Test, InlineTests: d.oldInlineTests})
	if err != nil {
		return err
	}

	before := []attempt.Verdict{idle}
	var after []attempt.Verdict
	var tests []string
	for round := range rounds {
		if round > 0 {
			if idle, err = unsolved.Grade(ctx, d.Grade); err != nil {
				return err
			}
			before = append(before, idle)
		}
		fixed, err := solved.Grade(ctx, d.Grade)
		if err != nil {
			return err
		}
		after = append(after, fixed)
		required, ok := d.required(before, after)
		switch {
		case !ok && round == 0:
			return dropped{"its change turns no test green here", fixed.Reason, cmp.Or(fixed.Errors, fixed.Output), fixed.Offline}
		case !ok || idle.Passed:
			return dropped{kind: "its tests are flaky"}
		}
		tests = required
	}
	d.Grade.Tests = tests
	d.Grade.NoSkips = len(d.Grade.Tests) > 0
	d.MayChange = d.outdated(old)
	return nil
}

// outdated returns the old tests that fail on the real commit's code. Where they
// cannot be named, as when they do not build, the files that the commit changed
// stand for them.
func (d *draft) outdated(old attempt.Verdict) []string {
	if old.Passed {
		return nil
	}
	tests := old.Tests.Names(toolchain.Failed)
	if len(tests) > 0 && len(old.Tests.Unbuilt) == 0 {
		return tests
	}
	return slices.Concat(tests, d.oldTestFiles, slices.Sorted(maps.Keys(d.oldInlineTests)))
}

// required returns the tests that an attempt must pass: those that passed every
// time after the change. Others may then go on failing, and a test command that
// was made to run nothing does not pass. Where the change turned no named test
// green, only the exit code can decide, and it is not ok unless that was 0.
func (d *draft) required(before, after []attempt.Verdict) (tests []string, ok bool) {
	passes := func(verdicts []attempt.Verdict, test string) (n int) {
		for _, v := range verdicts {
			if v.Tests.Tests[test] == toolchain.Passed {
				n++
			}
		}
		return n
	}
	for _, test := range after[0].Tests.Names(toolchain.Passed) {
		if passes(after, test) == len(after) && !d.isInSolution(test) {
			tests = append(tests, test)
			ok = ok || passes(before, test) == 0
		}
	}
	if !ok {
		return nil, !slices.ContainsFunc(after, func(v attempt.Verdict) bool { return !v.Passed })
	}
	return tests, !slices.ContainsFunc(after, func(v attempt.Verdict) bool { return v.TimedOut })
}

// isInSolution recognizes the tests that only the solution brings, such as
// examples in its comments. No attempt could be held to their names.
func (d *draft) isInSolution(test string) bool {
	if file := toolchain.ExampleFile(test); file != "" {
		return strings.Contains(d.Solution, "+++ b/"+file)
	}
	return slices.ContainsFunc(d.unhidden, func(name string) bool { return strings.HasSuffix(test, "::"+name) })
}
