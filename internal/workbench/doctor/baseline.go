package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workbench"
)

// Depth is how far the tests are tried. Only the user chooses more than [LookOnly].
type Depth int

// The depths.
const (
	LookOnly Depth = iota
	RunTests       // in the sandbox
	// RunOutside also runs tests that fail there with no sandbox.
	RunOutside
)

// A testRun is how the test command ended.
type testRun struct {
	passed  bool
	summary string
	output  string
	ending  string // of the output, if no failure could be named
}

// baseline tells whether the tests pass, and whether the sandbox is why they do not.
func (x *examination) baseline(ctx context.Context, box *sandbox.Sandbox, argv []string) {
	inside, err := x.runTests(ctx, box, argv)
	switch {
	case !x.judge("baseline", nil, err):
		return
	case inside.passed:
		x.note("baseline", Good, "the tests pass: %s", inside.summary)
		return
	}
	clue := cmp.Or(box.Explain(inside.output).Hint, inside.ending)
	x.note("baseline", Weak, "the tests fail: %s. %s", inside.summary, clue)
	switch {
	case box.Level() == sandbox.Off:
	case x.depth == RunOutside:
		x.outside(ctx, argv, inside)
	default:
		x.note("baseline", Weak, "to learn whether the sandbox is the cause, pass --outside-sandbox, which runs them again with all your rights")
	}
}

func (x *examination) outside(ctx context.Context, argv []string, inside testRun) {
	o := x.settings.Options
	o.Sandbox = "off"
	box, err := workbench.NewSandbox(x.env, o, "")
	if !x.judge("outside", nil, err) {
		return
	}
	outside, err := x.runTests(ctx, box, argv)
	switch {
	case !x.judge("outside", nil, err):
	case outside.passed:
		x.note("outside", Weak, "the tests pass with no sandbox (%s), so it is the likely cause. If they only had to download something, they will pass in it now; else pass --allow-net, or --sandbox off", outside.summary)
	case outside.summary == inside.summary:
		x.note("outside", Good, "the tests fail alike with no sandbox, so it is not the cause")
	default:
		x.note("outside", Weak, "the tests fail with no sandbox too, but not alike: %s", outside.summary)
	}
}

func (x *examination) runTests(ctx context.Context, box *sandbox.Sandbox, argv []string) (testRun, error) {
	s := x.settings
	log := sandbox.NewCapture(64 << 10)
	run, err := toolchain.Prepare(argv, toolchain.Place{Dir: s.Workspace}, log)
	if err != nil {
		return testRun{}, err
	}
	defer run.Close()
	ended, err := box.Run(ctx, sandbox.Command{
		Argv: run.Argv, Env: run.Env, Writable: run.Writable, Timeout: time.Duration(s.TestTimeout), Stdout: run, Stderr: run,
	})
	if err != nil {
		return testRun{}, err
	}
	report, err := run.Report()
	if err != nil {
		return testRun{}, err
	}
	failed := append(report.Names(toolchain.Failed), report.Unbuilt...)
	summary := fmt.Sprintf("exit code %d", ended.ExitCode)
	if ended.TimedOut {
		summary = "they timed out"
	}
	if report.Counted {
		summary += fmt.Sprintf(", %s ran %s", report.Runner, text.Count(report.Ran, "test"))
	}
	if len(failed) > 0 {
		summary += fmt.Sprintf(", %d failed (%s)", len(failed), text.List(failed, 3))
	}
	redactor := redact.New(x.env.Secrets(s.Workspace)...)
	result := testRun{
		passed:  ended.ExitCode == 0 && len(failed) == 0,
		summary: redactor.String(summary),
		output:  redactor.String(log.String()),
	}
	if len(failed) == 0 && result.output != "" {
		result.ending = "Their output ends: " + text.Tail(strings.TrimSpace(result.output), 400)
	}
	return result, nil
}
