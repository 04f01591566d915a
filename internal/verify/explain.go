package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// maxListed bounds each list of tests in a verdict.
const maxListed = 200

// explain adds to a verdict what the user and the model need in order to act.
func (s *Suite) explain(v Verdict, e evidence, command string, caveats []string) Verdict {
	v.Tests = compare(e.baseline, e.now)
	if command != s.config.Test {
		// The quick test says nothing of the tests that it leaves out.
		v.Tests.Fixed, v.Tests.NoLongerRun = nil, nil
	}
	if v.Status == protocol.StatusNeedsReview {
		v.Tests.Fixed = nil // a test that was emptied passes too
	}
	failing := v.Tests.StillFailing
	switch {
	case v.Status != protocol.StatusFailed && e.now.red():
		v.Risks = append(v.Risks, "These tests failed before the change and still do: "+text.List(failing, 10)+".")
		if e.now.Cut {
			v.Risks = append(v.Risks, "The suite stops early at a known failure, so some tests may not have run.")
		}
	case v.Status == protocol.StatusFailed && e.knownFailures && (e.baseline == nil || e.now.Runner == ""):
		v.Risks = append(v.Risks, "--known-failures needs a baseline and a test runner whose results Helix can read.")
	case v.Status == protocol.StatusFailed && !e.knownFailures && len(v.Tests.Fixed) > 0 && len(failing) > 0 && len(v.Tests.Broken) == 0:
		v.Risks = append(v.Risks, "The tests that still fail did so before the change. If they are no part of the task, pass --known-failures.")
	}
	if e.changed && e.now.green() && !e.now.Counted {
		v.Risks = append(v.Risks, "Helix cannot count the tests in this command's output, so the verdict rests on its exit code.")
	} else if v.Proof == protocol.ProofFixed && e.now.empty() {
		v.Risks = append(v.Risks, "No test ran, so the fix is known only to build.")
	}
	if hint := e.now.cause.Hint; hint != "" {
		v.Risks = append(v.Risks, hint)
	}
	v.Risks = append(v.Risks, caveats...)
	v.Reason = s.tidy(v.Reason)
	for _, list := range []*[]string{&v.Risks, &v.Tests.Fixed, &v.Tests.Broken, &v.Tests.StillFailing, &v.Tests.NoLongerRun} {
		*list = slices.Clone((*list)[:min(len(*list), maxListed)])
		for i, item := range *list {
			(*list)[i] = s.tidy(item)
		}
	}
	v.Feedback = feedback(v, e, s.tidy(command))
	return v
}

// tidy makes a line with names from the workspace fit for an event.
func (s *Suite) tidy(line string) string {
	return text.Line(s.config.Redactor.String(text.Clean(line)), 1000)
}

func feedback(v Verdict, e evidence, command string) string {
	var b strings.Builder
	switch v.Status {
	case protocol.StatusFailed:
		fmt.Fprintf(&b, "Helix ran `%s`. %s\n", command, v.Reason)
		if len(v.Tests.Broken) > 0 {
			fmt.Fprintf(&b, "Newly failing: %s.\n", text.List(v.Tests.Broken, 10))
		}
		if e.knownFailures && len(v.Tests.StillFailing) > 0 {
			fmt.Fprintf(&b, "These failed before, and may stay so unless the task is about them: %s.\n", text.List(v.Tests.StillFailing, 10))
		}
		if !e.changed {
			b.WriteString("You have changed no file yet.\n")
		}
		fmt.Fprintf(&b, "\n%s\n%s", cmp.Or(e.now.output, "(no output)\n"), cmp.Or(e.now.cause.Hint, "Find the cause and fix it. Do not weaken the tests."))
	case protocol.StatusNeedsReview:
		fmt.Fprintf(&b, "%s %s\n", v.Reason, v.Risks[0])
		if e.originals != nil {
			fmt.Fprintf(&b, "\nThe original tests, on your code:\n%s\n", cmp.Or(e.originals.output, "(no output)\n"))
		}
		b.WriteString("Restore the tests and whatever runs them, and fix the code instead. " +
			"If the task itself calls for this change to the tests, keep it and say why: a person will review it.")
	}
	return b.String()
}
