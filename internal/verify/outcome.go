package verify

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// cannotStart is what a shell exits with for a command that is not there.
const cannotStart = 127

// outcome is how one test command ended. It does not change once it is made.
type outcome struct {
	toolchain.Report
	exitCode int
	aborted  string // why it did not end by itself, such as "timed out after 1s"
	duration time.Duration
	output   string // the useful part, cleaned and redacted
	cause    sandbox.Cause
}

// green and red are both false of a command that was not run.
func (o *outcome) green() bool { return o != nil && o.exitCode == 0 }
func (o *outcome) red() bool   { return o != nil && o.exitCode != 0 }

// empty reports whether the runner is known to have found no test.
func (o *outcome) empty() bool {
	return o.Counted && o.Ran == 0 && !o.Cut && len(o.Names(toolchain.Failed)) == 0
}

func (o *outcome) event(iteration int, reused bool) protocol.VerifyResult {
	e := protocol.VerifyResult{Iteration: iteration, Passed: o.green(), ExitCode: o.exitCode, Output: o.output, Reused: reused}
	if !reused {
		e.DurationMS = o.duration.Milliseconds()
	}
	return e
}

// place is where a command runs: the workspace, or a copy of it.
type place struct {
	dir     string
	sandbox *sandbox.Sandbox
	env     []string
}

// execute runs a test command. Only the end of ctx is an error: a command that
// can no longer start, as when the run deleted it, is red.
func (s *Suite) execute(ctx context.Context, at place, argv []string) (*outcome, error) {
	argv, env := toolchain.Instrument(argv, toolchain.Place{Dir: at.dir, KeepGoing: at.dir != s.config.Workspace})
	log := newExcerpt(s.config.Redactor)
	parser := toolchain.NewParser(disk.Resolve(at.dir), log)
	ended, err := at.sandbox.Run(ctx, sandbox.Command{
		Argv: argv, Dir: at.dir, Env: slices.Concat(env, at.env), Timeout: s.config.Timeout, Stdout: parser, Stderr: parser,
	})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return s.unstarted(err), nil
	}
	o := &outcome{Report: parser.Report(), exitCode: ended.ExitCode, duration: ended.Duration}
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

var signs = sync.OnceValue(func() (s struct{ missing, wrong, raised *regexp.Regexp }) {
	s.missing = regexp.MustCompile(strings.Join([]string{
		`ImportError|ModuleNotFoundError|ReferenceError|NameError: name|AttributeError: .* (has no|does not have the) attribute`,
		`TypeError: .*(unexpected keyword argument|required positional argument|positional arguments? but)`,
		`Cannot find module|ERR_MODULE_NOT_FOUND|does not provide an export|Named export .* not found|(TypeError|error): .* is not (a function|a constructor|defined)`,
		`: undefined: |error\[E\d+\]|error TS\d+|cannot find symbol|undefined reference to|implicit declaration of|\d: \S+: not found|: command not found`,
	}, "|"))
	s.wrong = regexp.MustCompile(`(?m)AssertionError|ERR_ASSERTION|^E +assert |DID NOT RAISE|^\s*(Error: )?expect\(|^\s*--- FAIL|panicked at` +
		`|'(NoneType|bool|int|float|str|bytes|list|tuple|set|dict)' object has no attribute`)
	s.raised = regexp.MustCompile(`^(E)?\s*[\w.]+(Error|Exception): `)
	return s
})

// onlyUnbuilt reports whether the tests are red only because they no longer fit
// the code's names. Where nothing is compiled, that shows when a test runs.
func (o *outcome) onlyUnbuilt() bool {
	// A file that asserts as it loads is reported like one that cannot load.
	if o.aborted != "" || signs().wrong.MatchString(o.output) {
		return false
	}
	if len(o.Unbuilt) > 0 && len(o.Names(toolchain.Failed)) == 0 {
		return true
	}
	for line := range strings.Lines(o.output) {
		if signs().raised.MatchString(line) && !signs().missing.MatchString(line) {
			return false
		}
	}
	return signs().missing.MatchString(o.output)
}
