package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"syscall"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// Verdict is a grader's answer.
type Verdict struct {
	Passed bool
	// Reason and Output say why not.
	Reason, Output string
	// Tests is what a command said of each test.
	Tests    toolchain.Report
	TimedOut bool
}

func verdict(passed bool, whyNot string, args ...any) Verdict {
	if passed {
		return Verdict{Passed: true}
	}
	return Verdict{Reason: fmt.Sprintf(whyNot, args...)}
}

// trustsTheRun reports whether the grader takes green tests for a solved task.
func trustsTheRun(g suite.Grade) bool {
	wantsOK := g.Type == suite.StatusIs && g.Value == string(protocol.StatusOK)
	return wantsOK || g.Type == suite.StatusOK || g.Type == suite.VerifyPassed
}

// grade judges an attempt whose processes have all ended.
func (p *place) grade(ctx context.Context, seen *evidence) (Verdict, error) {
	ended := fmt.Sprintf("the run ended %s: %s", seen.Status, seen.Reason)
	g := p.Task.Grade
	switch g.Type {
	case suite.StatusOK:
		return verdict(seen.Status == protocol.StatusOK, "%s", ended), nil
	case suite.StatusIs:
		return verdict(string(seen.Status) == g.Value, "wanted %s, but %s", g.Value, ended), nil
	case suite.VerifyPassed:
		return verdict(seen.green, "no verify passed; %s", ended), nil
	case suite.SummaryContains:
		return verdict(strings.Contains(seen.Summary, g.Value), "the last message does not hold %.80q", g.Value), nil
	}
	err := p.revealTests(ctx, seen.ChangedFiles)
	if errors.Is(err, syscall.ENOSPC) || ctx.Err() != nil {
		return Verdict{}, errors.Join(err, ctx.Err())
	}
	if err != nil {
		// They did fit the tree that the attempt was given.
		return verdict(false, "the attempt left no place for the hidden tests: %v", err), nil
	}
	v, err := p.test(ctx, g.Value, g.Tests)
	endedOddly := seen.Status != "" && seen.Status != protocol.StatusOK && seen.Status != protocol.StatusFailed
	if !v.Passed && endedOddly {
		v.Reason = ended + " Then " + v.Reason
	}
	return v, err
}

func (p *place) revealTests(ctx context.Context, changed []string) error {
	g := p.Task.Grade
	if p.copy == nil {
		return nil
	}
	if g.RestoreTests {
		// A gold file is source, even in a folder called test.
		gold := pathSet(p.Task.Gold.Files)
		tests := slices.DeleteFunc(slices.Clone(changed), func(file string) bool { return gold[file] || !toolchain.IsTestFile(file) })
		if err := p.copy.Restore(tests); err != nil {
			return err
		}
	}
	if g.Patch != "" {
		if _, err := p.copy.Apply(ctx, g.Patch); err != nil {
			return err
		}
	}
	return p.copy.Write(g.Files)
}

// test runs a command. It passes by exiting 0 or, if tests are required, by passing those.
func (p *place) test(ctx context.Context, command string, required []string) (Verdict, error) {
	argv, err := shell.Split(command)
	if err != nil {
		return Verdict{}, err
	}
	if err := p.sandbox.LookPath(argv[0]); err != nil && strings.Contains(argv[0], "/") {
		return verdict(false, "%v", err), nil
	}
	name := fmt.Sprintf("`%s`", text.Line(command, 60))
	log := sandbox.NewCapture(16 * maxOutputBytes)
	// One broken module must not hide how the rest fare.
	run, err := toolchain.Prepare(argv, toolchain.Place{Dir: p.dir, KeepGoing: true}, log)
	if err != nil {
		return Verdict{}, err
	}
	defer run.Close()
	ended, err := p.sandbox.Run(ctx, sandbox.Command{
		Argv: run.Argv, Env: run.Env, Writable: run.Writable, Timeout: p.timeout(), Stdout: run, Stderr: run,
	})
	if err != nil {
		return Verdict{}, err
	}
	tests, err := run.Report()
	if err != nil {
		fmt.Fprintln(log, err)
	}
	unbuilt := naming("did not build", tests.Unbuilt)
	v := verdict(ended.ExitCode == 0, "%s %s%s", name, p.ending(ended), cmp.Or(unbuilt, naming("failed", tests.Names(toolchain.Failed))))
	if len(required) > 0 && !ended.TimedOut {
		missed := missing(required, tests, ended.ExitCode == 0)
		v = verdict(len(missed) == 0, "%d of %s did not pass: %s%s", len(missed), text.Count(len(required), "required test"), text.List(missed, 1), unbuilt)
	}
	v.Tests = tests
	v.TimedOut = ended.TimedOut
	if !v.Passed {
		v.Output = p.tail(log.String())
		if hint := p.sandbox.Explain(v.Output).Hint; hint != "" {
			v.Reason += ". " + hint
		}
	}
	return v, nil
}

// naming adds a list of tests to a reason, unless it is empty.
func naming(what string, tests []string) string {
	if len(tests) == 0 {
		return ""
	}
	return "; " + what + ": " + text.List(tests, 1)
}

// missing returns the required tests that did not pass. One that was skipped, or
// failed as expected, is excused if the command as a whole was green.
func missing(required []string, tests toolchain.Report, green bool) (missed []string) {
	// Benchmarks name a test without its file or package.
	short := map[string]toolchain.Status{}
	for name, status := range tests.Tests {
		if _, rest, ok := strings.Cut(name, "::"); ok {
			short[rest] = max(short[rest], status)
		} else if at := strings.Index(name, ".Test"); at >= 0 {
			short[name[at+1:]] = max(short[name[at+1:]], status)
		}
	}
	for _, name := range required {
		status, ok := tests.Tests[name]
		if method, class, isUnittest := strings.Cut(strings.TrimSuffix(name, ")"), " ("); !ok && isUnittest {
			status, ok = tests.Tests[strings.TrimSuffix(class, "."+method)+"."+method]
		}
		if !ok {
			status = short[name]
		}
		if status != toolchain.Passed && (status != toolchain.Skipped || !green) {
			missed = append(missed, name)
		}
	}
	return missed
}
