package engine_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func TestAutonomyAloneRunsNoCommand(t *testing.T) {
	model := modeltest.New(t, modeltest.Script(
		modeltest.Do("run_command", `{"command":"touch a"}`).And("call_skill", `{"name":"exec.run","args":{"command":"touch b"}}`)))
	c := enginetest.New(t, model.Env()...)
	session := open(t, c, protocol.Options{Workspace: t.TempDir(), NoTest: true, Interactive: true, Autonomy: true, Allow: []string{"exec"}})
	asked := 0
	result := run(t, c, session, "go", func(p protocol.Payload) error {
		gate, asks := p.(protocol.PermissionRequested)
		if !asks {
			return nil
		}
		asked++
		return c.Answer(t.Context(), protocol.GateAnswer{Session: session, Gate: gate.Gate, Decision: protocol.Deny})
	})
	if asked != 2 || len(result.ChangedFiles) > 0 {
		t.Errorf("asked %d times: %+v", asked, result)
	}
}

func TestAServedClientGainsNothingByBeingInteractive(t *testing.T) {
	model, dir := modeltest.New(t, modeltest.Script()), disk.Resolve(t.TempDir())
	served := engine.New(engine.Config{Env: enginetest.Env(t, model.Env()...), Operator: &protocol.Options{Workspace: dir, NoTest: true, Allow: []string{"write"}}})
	defer served.Close()
	c := client.InProcess(served)
	session := open(t, c, protocol.Options{Interactive: true})
	run(t, c, session, "go", nil)
	if slices.Contains(model.Requests()[0].Tools, "run_command") {
		t.Error("commands were offered")
	}
	if _, err := c.Configure(t.Context(), protocol.Configure{Session: session, Allow: []string{"write"}, Save: true}); code(err) != protocol.CodeForbidden {
		t.Errorf("saving a rule: %v", err)
	}
}

func TestALookupNeedsNoGateAndNoBaseline(t *testing.T) {
	model := modeltest.New(t, modeltest.Script(modeltest.Do("run_command", `{"command":"echo SEEN | tr E O"}`)))
	c := enginetest.New(t, model.Env()...)
	info, err := c.Create(t.Context(), protocol.Options{Workspace: t.TempDir(), Test: "true", Interactive: true, Sandbox: "require"})
	if err != nil {
		t.Skip(err)
	}
	run(t, c, info.Session, "go", func(p protocol.Payload) error {
		switch p.(type) {
		case protocol.PermissionRequested, protocol.VerifyStarted:
			t.Errorf("%+v", p)
			return c.Cancel(t.Context(), info.Session)
		}
		return nil
	})
	if !strings.Contains(lastBody(model), "SOON") {
		t.Error(lastBody(model))
	}
}

func TestAChangedExpectationIsAQuestion(t *testing.T) {
	for decision, want := range map[protocol.Decision]protocol.Status{protocol.Allow: protocol.StatusOK, protocol.Deny: protocol.StatusNeedsReview} {
		dir := t.TempDir()
		_ = os.WriteFile(filepath.Join(dir, "answer.txt"), []byte("41\n"), 0o644)
		_ = os.WriteFile(filepath.Join(dir, "test_answer.sh"), []byte("grep -q 41 answer.txt\n"), 0o644)
		model := modeltest.New(t, modeltest.Script(modeltest.Do("edit_file", `{"path":"answer.txt","old":"41","new":"42"}`).
			And("edit_file", `{"path":"test_answer.sh","old":"41","new":"42"}`)))
		c := enginetest.New(t, model.Env()...)
		session := open(t, c, protocol.Options{Workspace: dir, Test: "sh test_answer.sh", Interactive: true, Autonomy: true})
		var review protocol.Review
		result := run(t, c, session, "go", func(p protocol.Payload) error {
			gate, asks := p.(protocol.PermissionRequested)
			if !asks {
				return nil
			}
			_ = json.Unmarshal(gate.Args, &review)
			return c.Answer(t.Context(), protocol.GateAnswer{Session: session, Gate: gate.Gate, Decision: decision, Reason: "KEEP-41"})
		})
		findings := strings.Join(review.Findings, " ")
		if result.Status != want || !strings.Contains(findings, "-q 41") || !strings.Contains(findings, "-q 42") {
			t.Errorf("%s, on %q: %+v", decision, findings, result)
		}
		if told := strings.Contains(lastBody(model), "KEEP-41"); told != (decision == protocol.Deny) {
			t.Errorf("%s: the model got %s", decision, lastBody(model))
		}
	}
}

func TestSavedRulesHaveAVersion(t *testing.T) {
	state, options := t.TempDir(), protocol.Options{Workspace: t.TempDir(), NoTest: true, Interactive: true}
	c := enginetest.New(t, append(modeltest.New(t, modeltest.Script()).Env(), "XDG_STATE_HOME="+state)...)
	if _, err := c.Configure(t.Context(), protocol.Configure{Session: open(t, c, options), Allow: []string{"write"}, Save: true}); err != nil {
		t.Fatal(err)
	}
	files, _ := filepath.Glob(filepath.Join(state, "helix/rules/*"))
	if len(files) != 1 {
		t.Fatal(files)
	}
	const stored = "{\n  \"version\": 1,\n  \"allow\": [\n    \"write\"\n  ]\n}\n"
	if got, _ := os.ReadFile(files[0]); string(got) != stored {
		t.Errorf("saved %s", got)
	}
	open(t, c, options)
	_ = os.WriteFile(files[0], []byte(`{"version": 2}`), 0o600)
	if _, err := c.Create(t.Context(), options); err == nil || !strings.Contains(err.Error(), files[0]) {
		t.Errorf("a later version: %v", err)
	}
}
