package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// How much is shown. The events themselves hold more.
const (
	maxLine        = 400 // bytes
	maxArgument    = 120 // bytes
	maxSentence    = 1000
	maxListed      = 20
	maxDiffLines   = 30
	maxOutputLines = 12
)

// Event returns the whole lines that stand for p, if any. Text deltas and costs
// have none; for gates and results see [Style.Gate] and [Style.Result].
func (s Style) Event(p protocol.Payload) string {
	switch p := p.(type) {
	case protocol.RunStarted:
		if isVerifyOnly(p) {
			return s.Paint(Bold, "helix verify") + s.Paint(Faint, fmt.Sprintf(" in %s · test: %s · sandbox: %s", Name(p.Workspace), Name(p.Test), Name(p.Sandbox))) + "\n"
		}
		return s.Paint(Bold, "helix") + s.Paint(Faint, fmt.Sprintf(" %s/%s in %s · test: %s · sandbox: %s",
			Name(p.Provider), Name(p.Model), Name(p.Workspace), Name(cmp.Or(p.Test, "none")), Name(p.Sandbox))) + "\n"
	case protocol.RunSteered:
		return s.Said(p.Text)
	case protocol.TurnDiscarded:
		return s.Paint(Yellow, "! that reply was discarded: "+text.Line(p.Reason, maxSentence)) + "\n"
	case protocol.ToolRequested:
		if s.Chat {
			return s.called(p, "")
		}
		args := arguments(p.Args, maxArgument, func(name string) bool { return shownElsewhere(p, name) })
		return fmt.Sprintf("%s %s %s %s\n", s.Paint(Cyan, "→"), s.Paint(Bold, Name(text.Head(p.Tool, maxArgument))), s.Paint(Faint, "["+Name(string(p.Class))+"]"), args)
	case protocol.PermissionResolved:
		return s.resolved(p)
	case protocol.ToolCompleted:
		return s.completed(p)
	case protocol.VerifyBaseline:
		p.Output = ""
		return s.verified(testLabel(0, ""), p.VerifyResult)
	case protocol.VerifyResult:
		return s.verified(testLabel(p.Iteration, ""), p)
	case protocol.VerifyProbe:
		p.Output = ""
		if p.Kind == protocol.ProbeOldCode {
			return s.triedOldCode(p.Passed)
		}
		return s.verified(testLabel(p.Iteration, p.Kind), p.VerifyResult)
	case protocol.Notice:
		if p.Level == protocol.Info {
			return s.Sentence("· ", Faint, text.Line(p.Message, maxSentence))
		}
		return s.Sentence("! ", Yellow, text.Line(p.Message, maxSentence))
	}
	return ""
}

// Said shows the user's words after an empty line. The chat shows only the start and end of many.
func (s Style) Said(words string) string {
	const maxEcho = 2000
	prefix := "> "
	if s.Chat {
		words = text.Clip(words, maxEcho)
		prefix = "  "
	}
	lines := strings.Split(hang("> ", prefix, strings.TrimSpace(text.Clean(words))), "\n")
	for i, line := range lines {
		lines[i] = s.Paint(Bold, line)
	}
	return "\n" + strings.Join(lines, "\n") + "\n"
}

// shownElsewhere reports whether an argument shows in a diff, or as the model's last words.
func shownElsewhere(p protocol.ToolRequested, name string) bool {
	if p.Tool == "finish" {
		return name == "summary"
	}
	return p.Class == protocol.ClassWrite && inDiff(name)
}

// inDiff reports whether a diff shows a write's argument better than its value does.
func inDiff(name string) bool { return name == "content" || name == "old" || name == "new" }

// Gate returns what a person must see to answer: the whole diff, and every
// other argument in full.
func (s Style) Gate(p protocol.PermissionRequested) string {
	args := arguments(p.Args, 0, func(name string) bool { return p.Diff != "" && inDiff(name) })
	return indent(s.Diff(p.Diff)) + s.Paint(Yellow, fmt.Sprintf("⛔ permission: %s (proposed %s, timeout %dms) %s",
		Name(p.Tool), Name(string(p.Proposed)), p.TimeoutMS, args)) + "\n"
}

func (s Style) resolved(p protocol.PermissionResolved) string {
	by := map[string]string{
		"user": "at the gate", "autonomy": "by --autonomy", "always": "as before",
		"no_responder": "since there is no terminal to ask on", "cancel": "since the run was stopped",
	}[p.By]
	verb := "allowed"
	if p.Decision == protocol.Deny {
		verb = "denied"
	}
	return s.Paint(Faint, "  "+verb+" "+cmp.Or(by, "by "+Name(p.By))) + "\n"
}

func (s Style) completed(p protocol.ToolCompleted) string {
	severalLines := strings.Contains(strings.TrimSpace(p.Output), "\n")
	switch {
	case p.Class == protocol.ClassExec && (p.OK || severalLines):
		return indent(excerpt(p.Output, maxOutputLines))
	case !p.OK:
		return s.Sentence("  ✗ ", Red, Name(text.Head(p.Tool, maxArgument))+": "+text.Line(p.Error, maxLine))
	case s.Chat:
		return indent(ends(slices.Collect(strings.Lines(s.change(p.Tool, p.Diff))), maxDiffLines))
	}
	return indent(s.Diff(excerpt(p.Diff, maxDiffLines)))
}

func testLabel(iteration int, kind protocol.ProbeKind) string {
	switch {
	case kind == protocol.ProbeQuick:
		return "quick test"
	case kind == protocol.ProbeOriginalTests:
		return "original tests on the new code"
	case kind == protocol.ProbeOldCode:
		return "new tests on the old code"
	case kind == protocol.ProbeRetry:
		return "second try"
	case kind == protocol.ProbeControl:
		return "check of the copy"
	case kind != "":
		return Name(string(kind))
	case iteration == 0:
		return "baseline"
	}
	return fmt.Sprintf("verify %d", iteration)
}

// isVerifyOnly reports whether a run judges a change that was made without it.
func isVerifyOnly(p protocol.RunStarted) bool { return p.Prompt == "" && p.Model == "" }

// triedOldCode shows a failure as the good news that it is.
func (s Style) triedOldCode(passed bool) string {
	if passed {
		return s.Paint(Faint, "· the new tests pass on the old code too") + "\n"
	}
	return s.Paint(Green, "✓ the new tests fail on the old code, as they should") + "\n"
}

func (s Style) verified(label string, r protocol.VerifyResult) string {
	took := seconds(time.Duration(r.DurationMS) * time.Millisecond)
	if r.Reused {
		took = "nothing changed, so not run again"
	}
	if r.Passed {
		return s.Paint(Green, "✓ "+label+" passed") + s.Paint(Faint, " ("+took+")") + "\n"
	}
	return s.Paint(Red, "✗ "+label+" failed") + s.Paint(Faint, fmt.Sprintf(" (exit %d, %s)", r.ExitCode, took)) + "\n" +
		indent(excerpt(r.Output, maxOutputLines))
}

// Result returns the block that ends a run. An empty cost is left out.
func (s Style) Result(r protocol.RunCompleted, cost string) string {
	ink, mark := Red, "✗ "
	switch r.Status {
	case protocol.StatusOK:
		ink, mark = Green, "✓ "
	case protocol.StatusNeedsReview, protocol.StatusCancelled:
		ink, mark = Yellow, "! "
	}
	var out strings.Builder
	out.WriteString(s.Sentence(s.Paint(Bold.and(ink), mark+Name(string(r.Status)))+" ", "", text.Line(r.Reason, maxSentence)))
	row := func(label, value string) {
		if value != "" {
			out.WriteString(s.Sentence("  "+s.Paint(Faint, fmt.Sprintf("%-14s", label))+" ", "", value))
		}
	}
	row("proof", Name(string(r.Proof)))
	row("summary", text.Line(r.Summary, maxLine))
	row("cost", cost)
	row("retrieved", names(r.RetrievedFiles))
	row("changed", cmp.Or(names(r.ChangedFiles), "nothing"))
	for _, list := range testLists(r.Tests) {
		row(list.label, names(list.names))
	}
	for _, risk := range r.OpenRisks {
		row("open risk", s.Paint(Yellow, text.Line(risk, maxSentence)))
	}
	return out.String()
}

type testList struct {
	label string
	names []string
}

func testLists(t protocol.TestChanges) []testList {
	return []testList{
		{"fixed", t.Fixed},
		{"newly broken", t.Broken},
		{"still failing", t.StillFailing},
		{"no longer run", t.NoLongerRun},
		{"originals fail", t.OriginalsFailing},
	}
}

// Cost is the money and the tokens of a run so far.
func Cost(c protocol.CostUpdated) string {
	if c == (protocol.CostUpdated{}) {
		return "$0.00 (no tokens were reported)"
	}
	cached := ""
	if c.CacheReadTokens > 0 {
		cached = fmt.Sprintf(" (%d cached)", c.CacheReadTokens)
	}
	return fmt.Sprintf("%s · %d tokens in%s, %d out", text.USD(c.USD, c.Priced), c.InputTokens+c.CacheReadTokens+c.CacheWriteTokens, cached, c.OutputTokens)
}
