package verify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// cannotStart is what a shell exits with for a command that is not there.
const cannotStart = 127

// outcome is how one test command ended. It does not change once it is remembered.
type outcome struct {
	toolchain.Report
	failed   []string // sorted
	exitCode int
	aborted  string // why it did not end by itself, such as "timed out after 1s"
	unread   string // why its report file could not be read
	duration time.Duration
	output   string // the useful part, cleaned and redacted
	cause    sandbox.Cause
	narrowed bool     // to some of the tests
	warnings []string // sentences, about the copy in which it ran

	rewritten []string // files that were there before it ran, and changed meanwhile
	unsettled bool     // some change during it may not be its own
}

// green needs more than an exit code, which the code under test can set. Neither
// it nor red is true of a command that was not run.
func (o *outcome) green() bool {
	return o != nil && o.exitCode == 0 && len(o.failures()) == 0 && o.unread == ""
}

func (o *outcome) red() bool { return o != nil && !o.green() }

// failures are the tests that failed, and what did not build or import.
func (o *outcome) failures() []string {
	if o == nil {
		return nil
	}
	return slices.Concat(o.failed, o.Unbuilt)
}

func (o *outcome) status(test string) toolchain.Status {
	if o == nil {
		return toolchain.Unseen
	}
	return o.Tests[test]
}

// ran reports whether a test is seen to pass or fail.
func (o *outcome) ran(test string) bool { return o.status(test) >= toolchain.Passed }

// empty reports whether the runner is known to have found no test.
func (o *outcome) empty() bool { return o.Counted && o.Ran == 0 && !o.Cut && len(o.failed) == 0 }

func (o *outcome) event(iteration int, reused bool) protocol.VerifyResult {
	e := protocol.VerifyResult{Iteration: iteration, Passed: o.green(), ExitCode: o.exitCode, Output: o.output, Reused: reused}
	if !reused {
		e.DurationMS = o.duration.Milliseconds()
	}
	return e
}

// place is where a command runs: the workspace, or a copy of it.
type place struct {
	dir, seenAt string
	sandbox     *sandbox.Sandbox
	env         []string
}

func (s *Suite) workspace() place {
	return place{dir: s.config.Workspace, seenAt: s.config.Workspace, sandbox: s.config.Sandbox}
}

// execute runs a test command, narrowed to some tests if there are any and the
// runner allows. Only the end of ctx is an error: a command that can no longer
// start, as when the run deleted it, is red.
func (s *Suite) execute(ctx context.Context, at place, argv, tests []string) (*outcome, error) {
	argv, narrowed := toolchain.Narrow(argv, at.dir, tests)
	log := newExcerpt(s.config.Redactor)
	where := toolchain.Place{Dir: at.dir, SeenAt: at.seenAt, KeepGoing: at.dir != s.config.Workspace, Reports: s.config.TestReport}
	run, err := toolchain.Prepare(argv, where, log)
	if err != nil {
		return s.unstarted(err), nil
	}
	defer run.Close()
	ended, err := at.sandbox.Run(ctx, sandbox.Command{
		Argv:     run.Argv,
		Dir:      at.seenAt,
		Env:      slices.Concat(run.Env, at.env),
		Writable: run.Writable,
		Timeout:  s.config.Timeout,
		Stdout:   run,
		Stderr:   run,
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return s.unstarted(err), nil
	}
	o := &outcome{exitCode: ended.ExitCode, duration: ended.Duration, narrowed: narrowed}
	o.Report, err = run.Report()
	if err != nil {
		o.unread = err.Error()
	}
	o.failed = o.Names(toolchain.Failed)
	o.output = log.String()
	switch {
	case ended.TimedOut:
		o.aborted = "timed out after " + s.config.Timeout.String()
	case ended.Signal != "":
		o.aborted = "was ended by " + ended.Signal
	}
	if o.red() {
		o.cause = at.sandbox.Explain(o.output)
	}
	if o.aborted != "" {
		o.Cut = true
		o.output += fmt.Sprintf("[The command %s.]\n", o.aborted)
	}
	return o, nil
}

func (s *Suite) unstarted(err error) *outcome {
	return &outcome{exitCode: cannotStart, aborted: "could not start", output: s.tidy(err.Error()) + "\n"}
}
