package chat

import (
	"bytes"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model/modeltest"
)

var done = modeltest.Say("Done.")

func runs(command string) modeltest.Step {
	return modeltest.Do("run_command", `{"command":"`+command+`"}`)
}

func (d *driver) told(want string) {
	d.t.Helper()
	if body := d.lastRequest().Body; !strings.Contains(body, want) {
		d.t.Errorf("the model was not told %q: %s", want, body)
	}
}

func TestAPrefixIsAllowedForTheSessionOrSaved(t *testing.T) {
	d := drive(t, runs("touch a.1"), runs("touch a.2"), done, runs("touch a.3"), done, runs("touch a.4"))
	d.say("go")
	d.shows("→ run_command touch a.1\n\nRun this", "[*] always touch *")
	d.input("*")
	d.settle()
	d.say("/clear")
	d.say("go")
	d.shows("touch a.3\n\nRun this")
	d.input(ctrlS)
	d.settle()
	d.say("/clear")
	d.say("go")
	if asked := strings.Count(d.printed, "allowed at the gate"); asked != 2 {
		t.Errorf("asked %d times:\n%s", asked, d.printed)
	}
	d.say("!ls a.*")
	d.shows("a.1\n    a.2\n    a.3\n    a.4")
}

func TestUndoWalksBackAndRedoForward(t *testing.T) {
	d := drive(t, read, fix, done, add)
	for _, input := range []string{"/allow write", "fix it", "add it"} {
		d.say(input)
	}
	d.printed = ""
	d.say("/diff all")
	d.shows("42", "new.txt")
	for _, c := range [][2]string{{"/undo", "42\n"}, {"/undo", "41\n"}, {"/undo", "41\n"}, {"/redo", "42\n"}, {"/redo", "42\nnew\n"}, {"/undo all", "41\n"}} {
		d.say(c[0])
		if got := d.file("answer.txt") + d.file("new.txt"); got != c[1] {
			t.Fatalf("the files hold %q after:\n%s", got, d.printed)
		}
	}
}

func TestRewindGivesTheMessageBack(t *testing.T) {
	d := drive(t, done, read, fix, done, add)
	for _, input := range []string{"/allow write", "KEPT", "FIX-IT", "ADD-IT"} {
		d.say(input)
	}
	d.input(esc, esc)
	d.settle()
	d.shows("▸ ADD-IT\n  FIX-IT\n  KEPT")
	d.input(down, enter)
	d.settle()
	d.holds("FIX-IT")
	d.say(" AGAIN")
	if body := d.lastRequest().Body; d.file("answer.txt")+d.file("new.txt") != "41\n" || !strings.Contains(body, "KEPT") || strings.Contains(body, "ADD-IT") {
		t.Errorf("the model got %s after:\n%s", body, d.printed)
	}
}

func TestClearAndResume(t *testing.T) {
	d := drive(t, modeltest.Say("THE-ANSWER"))
	for _, input := range []string{"THE-QUESTION", "/clear", "another"} {
		d.say(input)
	}
	if strings.Contains(d.lastRequest().Body, "THE-QUESTION") {
		t.Error("the conversation was not cleared")
	}
	d.say("/resume")
	d.printed = ""
	d.say("")
	d.shows("> THE-QUESTION", "THE-ANSWER")
	d.say("go on")
	d.told("THE-ANSWER")
}

func TestAPlanIsReadOnlyUntilAccepted(t *testing.T) {
	d := drive(t, modeltest.Say("1. Add it."), modeltest.Say("1. Add it well."), add)
	d.say("/plan add a file")
	d.shows("Enter carries out", "planning")
	d.say("yes, but better")
	d.told("wants a plan")
	if slices.Contains(d.lastRequest().Tools, "write_file") {
		t.Error("a message ended the planning")
	}
	d.say("")
	d.shows("Write new.txt?")
}

func TestTheModelSeesWhatTheUserRan(t *testing.T) {
	d := drive(t)
	d.say("!cat answer.txt; exit 3")
	d.shows("    41", "exit code 3")
	d.say("/test")
	d.shows("failed with exit code 1")
	d.input("!exec sleep 600", enter, esc)
	d.settle()
	d.shows("interrupted")
	d.say("why?")
	d.told(`(exit code 3), which printed:]\n41`)
	d.told("The user ran the tests")
}

func TestOldFailuresAreNotChased(t *testing.T) {
	d := drive(t, add)
	d.say("/allow write")
	d.say("add it")
	d.shows("failed before the change too")
	if n := len(d.server.Requests()); n != 2 {
		t.Errorf("the model was asked %d times", n)
	}
}

func TestAPlanDoesNotLiftReadOnly(t *testing.T) {
	d := drive(t)
	for _, input := range []string{"/read-only", "/plan add a file", ""} {
		d.say(input)
	}
	d.told(acceptPrompt)
	if slices.Contains(d.lastRequest().Tools, "write_file") {
		t.Error("the model could write")
	}
}

func TestAPlanOutlastsARefusedWriteAndAChore(t *testing.T) {
	d := drive(t, add, modeltest.Say("1. Add it."))
	d.say("/plan add a file")
	d.say("/test")
	d.shows("Enter carries out")
}

func TestAMessageWithAnImageWaitsForTheRun(t *testing.T) {
	d := drive(t, add, done)
	var picture bytes.Buffer
	_ = png.Encode(&picture, image.NewGray(image.Rect(0, 0, 20, 20)))
	d.save("shot.png", picture.String())
	d.say("add it")
	d.say("like @shot.png")
	d.shows("queued: like @shot.png")
	d.input("no")
	d.until("the second run", func() bool { return len(d.server.Requests()) == 3 && !d.busy() })
	d.holds("")
	d.told("image/png")
	if strings.Contains(d.server.Requests()[1].Body, "like @shot.png") {
		t.Error("its words went ahead of it")
	}
}
