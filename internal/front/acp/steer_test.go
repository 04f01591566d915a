package acp

import (
	"context"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func TestSteeringAndAllowingAPrefix(t *testing.T) {
	b := newBench(t, modeltest.Do("run_command", `{"command":"touch a.1"}`), modeltest.Do("run_command", `{"command":"touch a.2"}`))
	e := b.connect(protocol.Options{NoTest: true})
	id := e.open()
	steer := func(want string) {
		answer, err := e.agent.CallExtension(t.Context(), steerMethod, map[string]any{
			"sessionId": id, "prompt": []sdk.ContentBlock{sdk.TextBlock("BE-BRIEF")},
			"_meta": map[string]any{"steering": map[string]string{"idleBehavior": "promptRequired"}},
		})
		if err != nil || !strings.Contains(string(answer), want) {
			t.Errorf("got %s, %v; want %s", answer, err, want)
		}
	}
	steer("promptRequired")
	e.choose = func(context.Context) sdk.PermissionOptionId {
		steer("injected")
		return allowPrefix
	}
	e.prompt(id, "go", sdk.StopReasonEndTurn)
	if !strings.Contains(b.model.Requests()[1].Body, "BE-BRIEF") || strings.Count(e.transcript(), "<may I") != 1 {
		t.Error(e.transcript())
	}
}

func TestTheEditorLearnsTheCommandFiles(t *testing.T) {
	b := newBench(t)
	_ = disk.Replace(filepath.Join(b.cwd, ".claude/commands/ship.md"), []byte("Ship it"), 0o644)
	e := b.connect(protocol.Options{NoTest: true})
	e.open()
	if got := <-e.commands; len(got) != 1 || got[0].Name != "ship" || got[0].Description != "Ship it" {
		t.Errorf("got %+v", got)
	}
}
