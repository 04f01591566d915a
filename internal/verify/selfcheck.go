package verify

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
)

// maxNews is how much of a red baseline's output the model is given unasked.
const maxNews = 2500

// RunTests runs the test command for the model, narrowed to some tests or files
// where the runner allows, and says how that went. It is no iteration, and has no
// result event. [Trial.Verify] reuses a whole run if the tree stays as it is.
// Only the end of ctx is an error.
func (t *Trial) RunTests(ctx context.Context, tests []string) (report string, passed bool, err error) {
	release, err := t.takeTurn(ctx)
	if err != nil {
		return "", false, err
	}
	defer release()
	var b strings.Builder
	_, canNarrow := toolchain.Narrow(t.suite.test, t.suite.config.Workspace, tests)
	if len(tests) > 0 && !canNarrow {
		tests = nil
		b.WriteString("The test command cannot be narrowed to those, so all tests ran.\n")
	}
	o, _, err := t.testSettled(ctx, job{argv: t.suite.test, tests: tests})
	switch {
	case err != nil:
		return "", false, err
	case o.narrowed && o.empty():
		return "No test ran. Give names as the runner prints them, or test files, or none to run all.", false, nil
	case o.green() && o.Counted:
		fmt.Fprintf(&b, "%s passed.", text.Count(o.Ran, "test"))
	case o.green():
		b.WriteString("The test command passed.")
	default:
		fmt.Fprintf(&b, "%s\n%s\n%s%s", whyRed(o), oldAndNew(t.baseline, o), o.output, o.cause.Hint)
	}
	return t.suite.config.Redactor.String(b.String()), o.green(), nil
}

// BaselineNews tells the model of a red baseline. It does not wait: it is empty
// if the baseline is green, or has not ended.
func (t *Trial) BaselineNews() string {
	baseline := t.finishedBaseline()
	if !baseline.red() {
		return ""
	}
	advice := "If the task is about these, make them pass. If not, leave them and say so."
	if t.suite.config.KnownFailures {
		advice = "These may keep failing, unless the task is about them."
	}
	output := cmp.Or(text.Clip(baseline.output, maxNews), "(no output)\n")
	return fmt.Sprintf("Before any change, Helix ran `%s`. %s %s\n%s%s",
		t.suite.tidy(t.suite.config.Test), t.suite.tidy(whyRed(baseline)), advice, output, baseline.cause.Hint)
}

// oldAndNew says, in lines, which failures the baseline had too.
func oldAndNew(baseline, now *outcome) string {
	var b strings.Builder
	tests := compare(baseline, now)
	if len(tests.Broken) > 0 {
		fmt.Fprintf(&b, "Newly failing: %s.\n", text.List(tests.Broken, 10))
	}
	if len(tests.StillFailing) > 0 {
		fmt.Fprintf(&b, "Failing before your change too: %s.\n", text.List(tests.StillFailing, 10))
	}
	if baseline.red() && len(now.failures()) == 0 {
		b.WriteString("The command failed before your change too.\n")
	}
	return b.String()
}
