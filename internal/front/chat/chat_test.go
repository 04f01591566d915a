package chat

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

var (
	read = modeltest.Do("read_file", `{"path":"answer.txt"}`)
	fix  = modeltest.Do("write_file", `{"path":"answer.txt","content":"42\n"}`)
	add  = modeltest.Do("write_file", `{"path":"new.txt","content":"new\n"}`)
	hang = modeltest.Step{Text: "Let me think", Hang: true}
)

func TestAQuestionRunsNoTests(t *testing.T) {
	d := drive(t, read, modeltest.Say("It is\n\n\x1b]0;title\x0741."), modeltest.Say("Yes."))
	d.say("what is it?")
	d.shows("> what is it?\n→ read_file", "  It is\n \n  41.\n", d.session.Model+" · context 1.1k (")
	d.lacks("\x1b")
	d.lacks("verify")
	d.lacks("baseline")
	twoReplies := d.totals().USD
	d.say("sure?")
	if got := d.totals().USD; twoReplies == 0 || got < 1.49*twoReplies || got > 1.51*twoReplies {
		t.Errorf("two replies cost %v, and three %v", twoReplies, got)
	}
}

func TestEditDiffAndUndo(t *testing.T) {
	d := drive(t, read, fix)
	d.style.Color = true
	d.say("fix it")
	d.shows("\x1b[31m- 41", "\x1b[32m+ 42", "all [e]dits")
	d.input(enter, "y")
	d.settle()
	d.shows("verify 1 passed", "fixed")
	if strings.Count(d.printed, "+ 42") != 1 || d.file("answer.txt") != "42\n" {
		t.Fatalf("the file holds %q after:\n%s", d.file("answer.txt"), d.printed)
	}
	d.printed = ""
	d.say("/diff")
	d.shows("+ 42")
	d.say("/undo")
	if d.file("answer.txt") != "41\n" {
		t.Errorf("not undone:\n%s", d.printed)
	}
}

func TestOneKeyAllowsAllEdits(t *testing.T) {
	d := drive(t, read, fix, add, modeltest.Say("Done."), modeltest.Do("delete_file", `{"path":"new.txt"}`))
	d.say("fix it")
	d.input("e")
	d.settle()
	if d.file("new.txt") == "" {
		t.Errorf("the second edit was not made:\n%s", d.screen())
	}
	d.say("tidy up")
	if d.file("new.txt") != "" || d.busy() {
		t.Errorf("asked again:\n%s", d.screen())
	}
}

func TestARefusalCarriesItsReason(t *testing.T) {
	d := drive(t, add)
	d.say("add it")
	d.input("r", "never mind", esc)
	d.shows("[y]es")
	d.input("r")
	d.say("you already have one")
	if results := d.lastRequest().Results; d.file("new.txt") != "" || !strings.Contains(results[0], "you already have one") {
		t.Errorf("the model was told %q", results)
	}
}

func TestTypingAheadAnswersNoGate(t *testing.T) {
	d := drive(t, add)
	d.input("add it", enter, "th")
	d.settle()
	d.input("ey are")
	d.holds("they are")
	d.shows("A call waits")
	d.input(enter)
	d.settle()
	d.shows("queued: they are", "[y]es")
	d.input("n")
	d.settle()
	if prompts := d.lastRequest().Prompts; d.file("new.txt") != "" || !strings.HasSuffix(prompts[len(prompts)-1], "while you work:]\nthey are") {
		t.Errorf("the prompts were %q", prompts)
	}
}

func TestEscapeInterruptsAndGivesTheQueueBack(t *testing.T) {
	d := drive(t, hang)
	d.input("one", enter)
	d.until("the first words", func() bool { return strings.Contains(d.screen(), "  Let") })
	d.input("two", enter, "thr", esc)
	d.settle()
	d.shows("cancelled")
	d.holds("two\nthr")
}

func TestEscapeBeforeTheRunHasBegun(t *testing.T) {
	d := drive(t, hang)
	d.input("one", enter, esc)
	d.settle()
	d.shows("cancelled")
}

func TestControlC(t *testing.T) {
	d := drive(t, add)
	d.say("add it")
	d.input(ctrlC)
	d.until("the end of the run", func() bool { return !d.busy() })
	d.input("draft", ctrlC)
	if d.leaving {
		t.Fatal("left at the first press")
	}
	d.holds("")
	d.input(up)
	d.holds("draft")
	d.input(ctrlC, ctrlC)
	d.until("the exit", func() bool { return d.quit })
}

func TestCommands(t *testing.T) {
	d := drive(t)
	for _, c := range [][2]string{
		{"/help", "/read-only"}, {"/diff", "no run of this session"}, {"/undo", "nothing to undo"}, {"/undo 2", "only the argument all"},
		{"/clear x", "takes no argument"}, {"/redo", "nothing to redo"}, {"/rewind", "no message"}, {"/resume", "no other session"}, {"!", "put a command"},
		{"/allow exec", "any program unasked"}, {"/allow network", "--allow-net"}, {"/effort huge", "! "}, {"/effort high", "effort is high"}, {"/cost", "$0.00"},
		{"/dif x", "no command /dif"}, {"/allow", "name a rule"}, {"/allow nonsense", "! "}, {"/allow write", "write is allowed"},
		{"/model", d.session.Model}, {"/model nobody m", "! "}, {"/model openai m", "the model is m, from openai"},
		{"/read-only", "m · read-only"}, {"/etc/hosts is what?", "Done."}, {"/compact", "compact."},
	} {
		d.printed = ""
		d.say(c[0])
		d.shows(c[1])
		if strings.Contains(d.printed, "no effect") {
			d.lacks("is allowed")
		}
	}
	if request := d.server.Requests()[0]; request.Model != "m" || slices.Contains(request.Tools, "write_file") {
		t.Errorf("model %s got the tools %v", request.Model, request.Tools)
	}
	d.say("/read-only")
	d.say("again")
	if !slices.Contains(d.lastRequest().Tools, "write_file") {
		t.Error("still read-only")
	}
}

func TestARefusedPromptIsKept(t *testing.T) {
	d := drive(t)
	d.input(tea.PasteMsg{Content: strings.Repeat("x", protocol.MaxPromptBytes+1)}, enter)
	d.settle()
	d.shows("larger than the limit", "> [paste 1: 1 line]")
}

func TestLinesAndPastesArriveWhole(t *testing.T) {
	d := drive(t)
	d.input("a", ctrlJ, `b\`, enter, tea.PasteMsg{Content: "c\r\nd\r"}, tea.PasteMsg{Content: "all:\n\tmake\x1b[2J"})
	d.shows("> a\n  b\n  c\n  d\n  [paste 1: 2 lines]")
	const want = "a\nb\nc\nd\nall:\n\tmake"
	d.say("")
	if !strings.HasSuffix(d.lastRequest().Prompts[0], "\n\n"+want) {
		t.Errorf("sent %q", d.lastRequest().Prompts)
	}
	d.input(up)
	d.holds(want)
}

func TestHistoryOutlivesTheSession(t *testing.T) {
	d := drive(t)
	d.say("first")
	d.say("second")
	if err := d.client.Close(t.Context(), d.session.Session); err != nil {
		t.Fatal(err)
	}
	d.until("the exit", func() bool { return d.quit && d.err != nil })
	// Each stays open, and must not hold up the history of the next.
	for _, resume := range []bool{false, true, false} {
		session, err := d.client.Create(t.Context(), protocol.Options{Workspace: d.session.Workspace, Interactive: true, Continue: resume})
		if err != nil {
			t.Fatal(err)
		}
		next := newDriver(t, Config{Client: d.client, Session: session})
		next.until("the history", func() bool { return len(next.editor.history) == 2 })
		next.input("draft", up, up, up)
		next.holds("first")
		next.input(down, down, down)
		next.holds("draft")
	}
}

func TestCompletion(t *testing.T) {
	d := drive(t)
	d.input("see @MAIN")
	d.until("the menu", func() bool { return len(d.editor.choices) > 0 })
	d.lacks("domain.log")
	d.input(tab, "and @sr", tab, down, down, enter)
	d.holds(`see @src/deep/main.go and @"src/my notes.md" `)
	d.input(ctrlC, "/rea", tab)
	d.holds("/read-only ")
}

func TestTheViewFitsAnyTerminal(t *testing.T) {
	keys := []tea.Msg{enter, ctrlJ, up, down, tab, "@", "/", "r", " ", "日本語 é", strings.Repeat("word ", 12), `\`,
		tea.KeyPressMsg{Code: tea.KeyLeft}, tea.KeyPressMsg{Code: tea.KeyBackspace}}
	property.Check(t, func(r *rapid.T) {
		m := newModel(t.Context(), Config{Color: true, Session: protocol.SessionInfo{Model: "a-model-with-a-long-name"}})
		m.editor.paths = []string{"日本語/a/long/path/to/a/file.go", "b", "c", "d", "e", "f"}
		m.run = &run{}
		m.apply(event(protocol.TextDelta{Text: strings.Repeat("語\tx", rapid.IntRange(0, 200).Draw(r, "words"))}))
		if rapid.Bool().Draw(r, "gate") {
			m.apply(event(protocol.PermissionRequested{Tool: "write_file"}))
		}
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(keys), 0, 12).Draw(r, "keys") {
			size := tea.WindowSizeMsg{Width: rapid.IntRange(1, 60).Draw(r, "width"), Height: rapid.IntRange(1, 30).Draw(r, "height")}
			for _, msg := range messages(key, size) {
				m.Update(msg)
			}
			view := m.View()
			rows := strings.Split(view.Content, "\n")
			tooWide := slices.ContainsFunc(rows, func(row string) bool { return ansi.StringWidth(row) > size.Width })
			if tooWide || len(rows) > size.Height || view.Cursor.Y >= len(rows) {
				r.Fatalf("cursor at %v in:\n%s", view.Cursor.Position, view.Content)
			}
		}
	})
}

func TestAMessageBegunAtAGateIsNoAnswer(t *testing.T) {
	d := drive(t, add)
	d.input("add it", enter)
	d.settle()
	d.input("please stop")
	d.settle()
	d.holds("please stop")
	if d.file("new.txt") != "" {
		t.Error("a letter of the message allowed the call")
	}
}

func TestYesTypedOutIsOneAnswer(t *testing.T) {
	d := drive(t, add)
	d.input("add it", enter)
	d.settle()
	d.input("yes")
	d.settle()
	d.holds("")
	if d.file("new.txt") == "" {
		t.Error("the call was not allowed")
	}
}
