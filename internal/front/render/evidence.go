package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// maxQuotedOutput keeps the Markdown within what a comment on a pull request may hold.
const maxQuotedOutput = 6 << 10

// Evidence collects a run's events, to write its verdict as Markdown. The zero value is ready.
type Evidence struct {
	started   protocol.RunStarted
	baseline  []testRun
	iteration []testRun // of the latest
	result    *protocol.RunCompleted
}

type testRun struct {
	protocol.VerifyResult
	kind protocol.ProbeKind
}

// Add takes the run's next event.
func (e *Evidence) Add(event protocol.Event) {
	switch p := event.Payload().(type) {
	case protocol.RunStarted:
		e.started = p
	case protocol.VerifyBaseline:
		e.baseline = []testRun{{VerifyResult: p.VerifyResult}}
	case protocol.VerifyResult:
		e.addRun(testRun{VerifyResult: p})
	case protocol.VerifyProbe:
		e.addRun(testRun{p.VerifyResult, p.Kind})
	case protocol.RunCompleted:
		e.result = &p
	}
}

func (e *Evidence) addRun(run testRun) {
	if len(e.iteration) > 0 && e.iteration[0].Iteration != run.Iteration {
		e.iteration = nil
	}
	// A second try speaks for the first.
	e.iteration = slices.DeleteFunc(e.iteration, func(earlier testRun) bool { return earlier.kind == run.kind })
	e.iteration = append(e.iteration, run)
}

// Markdown returns the verdict and its evidence, or "" if the run has not ended.
// No text from the repository can become markup in it.
func (e *Evidence) Markdown() string {
	r := e.result
	if r == nil {
		return ""
	}
	mark := "❌"
	switch r.Status {
	case protocol.StatusOK:
		mark = "✅"
	case protocol.StatusNeedsReview:
		mark = "⚠️"
	}
	var out strings.Builder
	fmt.Fprintf(&out, "## %s Helix: %s, proof %s\n\n%s\n", mark, codeSpan(string(r.Status)), codeSpan(string(r.Proof)), prose(r.Reason))
	if len(r.OpenRisks) > 0 {
		out.WriteString("\n### Open risks\n\n")
	}
	for _, risk := range r.OpenRisks[:min(len(r.OpenRisks), maxListed)] {
		fmt.Fprintf(&out, "- %s\n", prose(risk))
	}
	out.WriteString("\n### Evidence\n\n")
	item := func(label, value string) {
		if value != "" {
			fmt.Fprintf(&out, "- **%s:** %s\n", strings.ToUpper(label[:1])+label[1:], value)
		}
	}
	item("test command", codeSpan(e.started.Test))
	for _, run := range append(e.baseline, e.iteration...) {
		item(run.label(), run.ending())
	}
	for _, list := range testLists(r.Tests) {
		item(list.label, codeSpans(list.names))
	}
	item("changed files", codeSpans(r.ChangedFiles))
	if failed, ok := e.cause(); ok && r.Status != protocol.StatusOK {
		fmt.Fprintf(&out, "\n<details><summary>Output of the %s</summary>\n\n%s\n</details>\n", prose(failed.label()), codeBlock(failed.Output))
	}
	return out.String()
}

// cause returns the last run whose failure counts against the change.
func (e *Evidence) cause() (failed testRun, ok bool) {
	for _, run := range e.iteration {
		if !run.Passed && (run.kind == "" || run.kind == protocol.ProbeOriginalTests) {
			failed = run
			ok = true
		}
	}
	return failed, ok
}

func (r testRun) label() string {
	switch {
	case r.kind != "":
		return testLabel(r.Iteration, r.kind)
	case r.Iteration == 0:
		return "tests before the change"
	}
	return "tests after the change"
}

func (r testRun) ending() string {
	switch {
	case r.Passed:
		return "passed"
	case r.kind == protocol.ProbeOldCode:
		return "failed, as they should"
	}
	return fmt.Sprintf("failed (exit %d)", r.ExitCode)
}

// prose escapes a sentence, but for what it has between backticks.
func prose(sentence string) string {
	var out strings.Builder
	for i, part := range strings.Split(text.Line(sentence, maxSentence), "`") {
		if i%2 == 1 {
			out.WriteString(codeSpan(part))
			continue
		}
		if part == "" && strings.HasSuffix(out.String(), "`") {
			out.WriteByte(' ') // or two spans would join
		}
		for _, r := range part {
			if strings.ContainsRune(`\*_[]<>&~$|#!`, r) {
				out.WriteByte('\\')
			}
			out.WriteRune(r)
			if r == '@' {
				out.WriteRune('\u200b') // so that nobody is notified
			}
		}
	}
	return strings.TrimSpace(out.String())
}

func codeSpan(s string) string {
	s = text.Line(s, maxLine)
	if s == "" {
		return ""
	}
	fence := fenceFor(s, 1)
	if fence != "`" {
		s = " " + s + " "
	}
	return fence + s + fence
}

func codeSpans(names []string) string {
	var spans []string
	for _, name := range names {
		spans = append(spans, codeSpan(text.Head(name, maxArgument)))
	}
	return text.List(spans, maxListed)
}

func codeBlock(output string) string {
	output = strings.TrimRight(text.Clean(text.Clip(output, maxQuotedOutput)), "\n")
	return Fenced("text", output) + "\n"
}
