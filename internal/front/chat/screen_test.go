package chat

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func event(p protocol.Payload) protocol.Event {
	data, _ := json.Marshal(p)
	return protocol.Event{Type: p.EventType(), Data: data}
}

func (d *driver) save(name, content string) {
	if err := disk.Replace(filepath.Join(d.session.Workspace, name), []byte(content), 0o644); err != nil {
		d.t.Fatal(err)
	}
}

func TestACommandFileIsCompletedAndSent(t *testing.T) {
	d := drive(t, modeltest.Say("Fine."))
	d.save(".claude/commands/git/review.md", "---\ndescription: Look hard\nargument-hint: FILE\n---\nLOOK-AT $0")
	d.input("/rev")
	d.until("the menu", func() bool { return strings.Contains(d.screen(), "FILE  Look hard") })
	d.input(tab)
	d.holds("/git:review ")
	d.say("a.go")
	d.shows("> /git:review a.go", "Fine.")
	if sent := d.lastRequest().Body; !strings.Contains(sent, "LOOK-AT a.go") {
		t.Errorf("sent %s", sent)
	}
}

func TestAReadOrASearchHasOneLine(t *testing.T) {
	d := drive(t, modeltest.Do("read_file", `{"path":"answer.txt"}`), modeltest.Do("search_files", `{"pattern":"41","glob":"*.txt"}`))
	d.say("look")
	d.shows("→ read_file answer.txt · 1 line\n", "→ search_files 41 in *.txt · 1 line in 1 file\n")
}

func TestARunningSuiteShowsItsLastLines(t *testing.T) {
	t.Parallel()
	c, _ := open(t, modeltest.Do("write_file", `{"path":"new.txt","content":"x"}`))
	script := `seq 101 109; echo sk-ant-api03-` + strings.Repeat("Ab1", 30) + `; echo '{"Time":"","Output":"--- PASS: TestA"}'; until [ -e go ]; do sleep 0.1; done`
	var err error
	c.Session, err = c.Client.Create(t.Context(), protocol.Options{Workspace: c.Session.Workspace, Interactive: true, Autonomy: true, Test: "sh wait.sh"})
	if err != nil {
		t.Fatal(err)
	}
	d := newDriver(t, c)
	d.save("wait.sh", script)
	d.input("write", enter)
	d.until("the live lines", func() bool { return strings.Contains(d.screen(), "    109\n    [REDACTED]\n    --- PASS: TestA\n") })
	d.lacks("    106")
	d.save("go", "")
	d.settle()
	d.lacks("    109")
}

func TestHelpFitsANarrowTerminal(t *testing.T) {
	d := drive(t)
	d.resize(60, 24)
	d.say("/help")
	_, help, _ := strings.Cut(d.printed, "> /help")
	for line := range strings.Lines(help) {
		if ansi.StringWidth(line) > 60 {
			t.Errorf("too wide: %s", line)
		}
	}
}

func TestAScriptShowsItsCommandsLiveAndNothingElse(t *testing.T) {
	d := drive(t, modeltest.Do("call_skill", `{"name":"script.run","args":{"code":"await agent.exec.run({command: 'sh wait.sh'})"}}`))
	d.save("wait.sh", "echo LIVE; until [ -e go ]; do sleep 0.1; done")
	d.say("go")
	d.input("y")
	d.until("the live line", func() bool { return strings.Contains(d.screen(), "    LIVE\n") })
	d.save("go", "")
	d.settle()
	for event := range d.client.Events(t.Context(), d.session.Session, 0) {
		switch p := event.Payload().(type) {
		case protocol.CommandOutput:
			if lines := strings.Join(p.Lines, ""); lines != "" && lines != "LIVE" {
				t.Errorf("shown: %s", lines)
			}
		case protocol.RunCompleted:
			return
		}
	}
}
