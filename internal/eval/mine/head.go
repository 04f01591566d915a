package mine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workspace/checkout"
)

// Limits of the ignored files that a copy may be given.
const (
	maxCarriedFiles = 20
	maxCarriedBytes = 256 << 10
)

// head is a run of the tests in a copy of HEAD, and what that copy was given.
type head struct {
	task    suite.Task
	verdict attempt.Verdict
	// prepared is false if the tests could not even be started.
	prepared bool
}

func (h head) mayImprove() bool { return !h.verdict.Passed && !h.verdict.TimedOut }

func (h head) lacksSomething() bool {
	return !h.ranTests() || h.verdict.Offline || len(h.verdict.Tests.Unbuilt) > 0
}

func (h head) passes() int { return len(h.verdict.Tests.Names(toolchain.Passed)) }

func (h head) ranTests() bool {
	return h.verdict.Passed || h.verdict.Tests.Ran > 0 || len(h.verdict.Tests.Tests) > 0
}

func (h head) beats(other head) bool { return h.verdict.Passed || h.passes() > other.passes() }

// tryHead finds what a copy needs for its tests to run. If nothing helps, no
// older commit is likely to fare better, and it says so before hours are spent.
func (m Miner) tryHead(ctx context.Context) (suite.Task, error) {
	commands, err := m.commands(ctx, "HEAD")
	if err != nil {
		return suite.Task{}, err
	}
	fmt.Fprintf(m.Log, "Testing HEAD with `%s`.\n", text.Line(commands.Test, 200))
	task := suite.Task{ID: "HEAD", Prompt: "HEAD", Base: "HEAD", Grade: suite.Grade{Type: suite.Command}}
	best := m.runHead(ctx, withCommands(task, m.Setup, commands.Test))
	if best.mayImprove() && best.lacksSomething() && commands.Install != "" {
		best = m.withSetup(ctx, best, commands)
	}
	if best.mayImprove() {
		best = m.withIgnoredFiles(ctx, best)
	}
	switch {
	case ctx.Err() != nil:
		return suite.Task{}, ctx.Err()
	case best.verdict.TimedOut:
		return suite.Task{}, fmt.Errorf("at HEAD, %s", best.verdict.Reason)
	case !best.ranTests():
		fmt.Fprint(m.Log, attempt.Quote(cmp.Or(best.verdict.Errors, best.verdict.Output)))
		return suite.Task{}, fmt.Errorf("no test is seen to run in a copy of HEAD: %s\nName the test command with --test, or a command that prepares each copy with --setup", best.verdict.Reason)
	case !best.verdict.Passed:
		fmt.Fprintf(m.Log, "warning: at HEAD, %s\n", text.Line(best.verdict.Reason, 400))
	}
	if m.Setup == "" && best.task.Setup != "" {
		fmt.Fprintf(m.Log, "Each copy is set up with `%s`.\n", best.task.Setup)
	}
	if len(best.task.Carry) > 0 {
		fmt.Fprintf(m.Log, "Each copy gets today's %s, which git ignores and the tests need.\n", text.Line(strings.Join(best.task.Carry, ", "), 2000))
	}
	return best.task, nil
}

// runHead takes a copy that cannot be prepared for one whose tests fail.
func (m Miner) runHead(ctx context.Context, task suite.Task) head {
	verdict, err := m.Host.Try(ctx, task, m.Options, "")
	if err != nil {
		verdict = attempt.Verdict{Reason: m.Host.Redactor.String(err.Error()), Output: attempt.FailureOutput(err)}
	}
	return head{task, verdict, err == nil}
}

// withSetup tries the language's usual set-up. That is kept even if it is not
// enough, as long as nothing ran without it.
func (m Miner) withSetup(ctx context.Context, best head, commands toolchain.Commands) head {
	fmt.Fprintf(m.Log, "Trying again after `%s`, which has the network.\n", commands.Install)
	tried := m.runHead(ctx, withCommands(best.task, commands.Install, commands.TestInstalled))
	switch {
	case !tried.prepared:
		fmt.Fprintf(m.Log, "warning: %s\n%s", text.Line(tried.verdict.Reason, 400), attempt.Quote(tried.verdict.Output))
	case tried.beats(best) || !best.ranTests():
		return tried
	}
	return best
}

// withIgnoredFiles tries ignored files, since a build may need a generated one.
// They are today's and could give a solution away, so it takes as few as it can:
// those that the failure names, and only then all that are source.
func (m Miner) withIgnoredFiles(ctx context.Context, best head) head {
	var named, sources []string
	for _, file := range m.ignoredFiles(ctx) {
		stem, _, _ := strings.Cut(path.Base(file), ".")
		isNamed := strings.Contains(best.verdict.Errors, stem)
		if isNamed {
			named = append(named, file)
		}
		if isNamed || toolchain.IsSource(file) {
			sources = append(sources, file)
		}
	}
	for _, files := range slices.CompactFunc([][]string{named, sources}, slices.Equal) {
		if best.verdict.Passed || len(files) == 0 || len(files) > maxCarriedFiles {
			continue
		}
		task := best.task
		task.Carry = files
		if tried := m.runHead(ctx, task); tried.beats(best) {
			best = tried
		}
	}
	return best
}

// ignoredFiles lists the small ones that are safe to show an attempt. Left out
// are whole ignored folders, dot files, files with a secret, and what was
// compiled from a tracked file beside it.
func (m Miner) ignoredFiles(ctx context.Context) (files []string) {
	// If git fails there are none, and the tests' own failure is reported.
	tracked, _ := m.git().Run(ctx, "ls-files", "-z")
	ignored, _ := m.git().Run(ctx, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	withoutExtensions := func(file string) string {
		stem, _, _ := strings.Cut(path.Base(file), ".")
		return path.Join(path.Dir(file), stem)
	}
	compiledFrom := map[string]bool{}
	for _, file := range git.Split(tracked) {
		if toolchain.IsSource(file) {
			compiledFrom[withoutExtensions(file)] = true
		}
	}
	for _, file := range git.Split(ignored) {
		onDisk := filepath.Join(m.Host.Source.Dir(), file)
		info, err := os.Lstat(onDisk)
		if err != nil || !info.Mode().IsRegular() || strings.HasPrefix(path.Base(file), ".") || compiledFrom[withoutExtensions(file)] {
			continue
		}
		if content, err := text.ReadFile(onDisk, maxCarriedBytes); err == nil && m.Host.Redactor.String(content) == content {
			files = append(files, file)
		}
	}
	return files
}

// commands returns the way to test the project as it was at base.
func (m Miner) commands(ctx context.Context, base string) (toolchain.Commands, error) {
	then, err := m.Host.Source.Copy(ctx, checkout.Spec{Base: base})
	if err != nil {
		return toolchain.Commands{}, err
	}
	defer then.Remove()
	c := toolchain.DetectCommands(then.Dir)
	if c.Test == "" {
		c = toolchain.DetectCommands(m.Host.Source.Dir())
	}
	if m.Options.Test != "" {
		c.Test = m.Options.Test
		c.TestInstalled = m.Options.Test
	}
	if m.Setup != "" {
		c.Install = ""
	}
	if c.Test == "" {
		return c, errors.New("no test command was found: name one with --test")
	}
	return c, nil
}

// withCommands returns the task with a set-up, which may be empty, and the command that tests and grades it.
func withCommands(task suite.Task, setup, test string) suite.Task {
	task.Setup = setup
	task.Test = test
	task.Grade.Value = test
	return task
}
