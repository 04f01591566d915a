package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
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
	// Errors are the lines of the whole output that seem to say what went wrong.
	Errors string
	// Offline means that dependencies could not be downloaded.
	Offline bool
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
	v, err := p.test(ctx, g)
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
		if err := cmp.Or(p.copy.Restore(tests), p.restoreInlineTests(changed)); err != nil {
			return err
		}
	}
	if g.Patch != "" {
		if _, err := p.copy.Apply(ctx, g.Patch); err != nil {
			return err
		}
	}
	for name, tests := range g.InlineTests {
		code, err := p.copy.Read(name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := p.graft(name, code, tests); err != nil {
			return err
		}
	}
	return p.copy.Write(g.Files)
}

// restoreInlineTests gives changed source files their original tests back.
func (p *place) restoreInlineTests(changed []string) error {
	for _, name := range changed {
		if !toolchain.HasInlineTests(name) {
			continue
		}
		code, err := p.copy.Read(name)
		if err != nil {
			continue // its tests have gone with it, and fail if they are required
		}
		original, _ := p.copy.ReadOriginal(name) // a new file had no tests
		if err := p.graft(name, code, original); err != nil {
			return err
		}
	}
	return nil
}

// graft writes code with the inline tests of another version of its file. It
// leaves alone a file that has those already, and so spares a build.
func (p *place) graft(name, code, tests string) error {
	grafted := toolchain.WithInlineTests(name, code, tests)
	if grafted == toolchain.WithInlineTests(name, code, code) {
		return nil
	}
	return p.copy.Write(map[string]string{name: grafted})
}

// test runs a grader's command. It passes by exiting 0 or, if tests are required, by passing those.
func (p *place) test(ctx context.Context, g suite.Grade) (Verdict, error) {
	argv, err := shell.Split(g.Value)
	if err != nil {
		return Verdict{}, err
	}
	if err := p.sandbox.LookPath(argv[0]); err != nil && strings.Contains(argv[0], "/") {
		return verdict(false, "%v", err), nil
	}
	name := fmt.Sprintf("`%s`", text.Line(g.Value, 60))
	log := sandbox.NewCapture(16 * maxOutputBytes)
	// One broken module must not hide how the rest fare.
	run, err := toolchain.Prepare(argv, toolchain.Place{Dir: p.dir, KeepGoing: true}, log)
	if err != nil {
		return Verdict{}, err
	}
	defer run.Close()
	ended, err := p.sandbox.Run(ctx, sandbox.Command{
		Argv: run.Argv, Env: run.Env, Writable: run.Writable, Timeout: p.commandTimeout(), Stdout: run, Stderr: run,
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
	if len(g.Tests) > 0 && !ended.TimedOut {
		missed := missing(g, tests, ended.ExitCode == 0)
		v = verdict(len(missed) == 0, "%d of %s did not pass: %s%s", len(missed), text.Count(len(g.Tests), "required test"), text.List(missed, 1), unbuilt)
	}
	v.Tests = tests
	v.TimedOut = ended.TimedOut
	if !v.Passed {
		v.Output = p.tail(log.String())
		v.Errors = p.tail(errorLines(log.String()))
		cause := p.sandbox.Explain(v.Errors + "\n" + v.Output)
		v.Offline = cause.Download
		if cause.Hint != "" {
			v.Reason += ". " + cause.Hint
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
