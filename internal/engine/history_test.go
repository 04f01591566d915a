package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

// run follows a prompt, and passes each of its payloads to each, which may be nil.
func run(t *testing.T, c *client.Client, session, prompt string, each func(protocol.Payload) error) protocol.RunCompleted {
	t.Helper()
	result, err := c.Run(t.Context(), session, prompt, func(event protocol.Event) error {
		if each == nil {
			return nil
		}
		return each(event.Payload())
	})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func lastBody(model *modeltest.Server) string {
	requests := model.Requests()
	return requests[len(requests)-1].Body
}

func TestAPromptThatWasCutShortIsWithdrawn(t *testing.T) {
	for name, step := range map[string]modeltest.Step{"cancel": {Text: "On it now", Hang: true}, "fault": modeltest.Fail(400, "no")} {
		t.Run(name, func(t *testing.T) {
			model := modeltest.New(t, modeltest.Script(step, modeltest.Say(strings.Repeat("long ", 500))))
			c, dir := enginetest.New(t, model.Env()...), t.TempDir()
			session := open(t, c, protocol.Options{Workspace: dir, NoTest: true})
			run(t, c, session, "DELETE-ALL", func(p protocol.Payload) error {
				if _, speaks := p.(protocol.TextDelta); speaks {
					return c.Cancel(t.Context(), session)
				}
				return nil
			})
			check := func(when string) {
				t.Helper()
				run(t, c, session, "A-QUESTION", nil)
				_, rest, _ := strings.Cut(lastBody(model), "DELETE-ALL")
				between, _, _ := strings.Cut(rest, "A-QUESTION")
				if !strings.Contains(between, "withdrawn") || strings.Count(rest, "withdrawn") != 1 {
					t.Errorf("%s, the model got: %s", when, rest)
				}
			}
			_ = c.Close(t.Context(), session)
			open(t, c, protocol.Options{Workspace: dir, NoTest: true, Continue: true})
			check("on going on")
			compaction, _ := c.Compact(t.Context(), session)
			if result, err := c.Follow(t.Context(), session, compaction, nil); err != nil || result.Reason != "The conversation was compacted." {
				t.Fatal(result, err)
			}
			check("after a compaction")
		})
	}
}

func TestSteering(t *testing.T) {
	write := modeltest.Do("write_file", `{"path":"a","content":""}`)
	model := modeltest.New(t, modeltest.Script(write, modeltest.Say("Written."), modeltest.Do("write_file", `{"path":"b","content":""}`)))
	c := enginetest.New(t, model.Env()...)
	// Once a is written, the tests never end unless b is there too.
	test := `sh -c "test ! -e a || test -e b || sleep 600"`
	session := open(t, c, protocol.Options{Workspace: t.TempDir(), Test: test, Interactive: true})
	if err := c.Steer(t.Context(), session, "too early"); code(err) != protocol.CodeNotFound {
		t.Errorf("with no run going: %v", err)
	}
	var read []string
	result := run(t, c, session, "go", func(p protocol.Payload) error {
		switch p := p.(type) {
		case protocol.PermissionRequested:
			if read == nil {
				_ = c.Steer(t.Context(), session, "AT-THE-GATE")
			}
			return c.Answer(t.Context(), protocol.GateAnswer{Session: session, Gate: p.Gate, Decision: protocol.Allow})
		case protocol.VerifyStarted:
			if p.Iteration == 1 && len(read) == 1 {
				return c.Steer(t.Context(), session, "IN-THE-TESTS")
			}
		case protocol.RunSteered:
			read = append(read, p.Text)
		}
		return nil
	})
	requests := model.Requests()
	if !strings.Contains(requests[1].Body, "AT-THE-GATE") || !strings.Contains(requests[2].Body, "IN-THE-TESTS") || len(read) != 2 {
		t.Errorf("read %q in %+v", read, requests)
	}
	if result.Proof != protocol.ProofHeld || result.Iterations != 1 || result.Unread != nil {
		t.Errorf("%+v", result)
	}
	if strings.Contains(requests[0].Body, "nobody can answer") {
		t.Error("the model was told that it is unattended")
	}
}

func TestTextThatComesTooLateIsHandedBack(t *testing.T) {
	c := enginetest.New(t, modeltest.New(t, modeltest.Script(modeltest.Step{Text: "On it now", Hang: true})).Env()...)
	session := open(t, c, protocol.Options{Workspace: t.TempDir(), NoTest: true})
	steered := false
	result := run(t, c, session, "go", func(p protocol.Payload) error {
		if _, speaks := p.(protocol.TextDelta); !speaks || steered {
			return nil
		}
		steered = true
		_ = c.Steer(t.Context(), session, "LATE")
		return c.Cancel(t.Context(), session)
	})
	if !slices.Equal(result.Unread, []string{"LATE"}) {
		t.Errorf("%+v", result)
	}
}

func TestRewind(t *testing.T) {
	write := func(content string) modeltest.Step {
		return modeltest.Do("write_file", `{"path":"`+content+`","content":"x"}`).And("finish", `{"summary":"Done."}`)
	}
	model := modeltest.New(t, modeltest.Script(write("one"), write("two"), write("three")))
	c, dir := enginetest.New(t, model.Env()...), t.TempDir()
	options := protocol.Options{Workspace: dir, NoTest: true, Autonomy: true}
	session := open(t, c, options)
	for _, prompt := range []string{"FIRST", "SECOND", "THIRD"} {
		run(t, c, session, prompt, nil)
	}
	options.Session = session
	for _, kept := range []int{1, 0} {
		history, _ := c.History(t.Context(), session)
		rewinding, err := c.Rewind(t.Context(), session, history.Exchanges[kept].Run)
		if err == nil {
			_, err = c.Follow(t.Context(), session, rewinding, nil)
		}
		if files, _ := filepath.Glob(filepath.Join(dir, "*")); err != nil || len(files) != kept {
			t.Fatalf("%v: the files are %q", err, files)
		}
		_ = c.Close(t.Context(), session)
		open(t, c, options)
		run(t, c, session, "NEXT", nil)
		body := lastBody(model)
		if strings.Contains(body, "FIRST") != (kept == 1) || strings.Contains(body, "SECOND") || strings.Contains(body, "undone") {
			t.Errorf("with %d kept, the model got %s", kept, body)
		}
		if history, _ = c.History(t.Context(), session); len(history.Exchanges) != kept+1 {
			t.Errorf("%+v", history)
		}
	}
	if _, err := c.Redo(t.Context(), protocol.Target{Session: session, All: true}); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(filepath.Join(dir, "three")); err != nil {
		t.Errorf("a rewind lost work: %v", err)
	}
}

func TestAStoppedRunHandsBackWhatItHasNotRead(t *testing.T) {
	home := t.TempDir()
	_ = disk.Replace(filepath.Join(home, ".claude/commands/slow.md"), []byte("!`sleep 600`"), 0o644)
	c := enginetest.New(t, append(modeltest.New(t, modeltest.Script()).Env(), "HOME="+home)...)
	session := open(t, c, protocol.Options{Workspace: t.TempDir(), NoTest: true})
	result := run(t, c, session, "/slow", func(p protocol.Payload) error {
		if _, started := p.(protocol.RunStarted); !started {
			return nil
		}
		return errors.Join(c.Steer(t.Context(), session, "more"), c.Cancel(t.Context(), session))
	})
	if len(result.Unread) != 1 {
		t.Errorf("%+v", result)
	}
}
