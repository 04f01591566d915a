package engine_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func TestALookupInTheBackgroundStartsNoProgramOfTheProject(t *testing.T) {
	dir := t.TempDir()
	programs := filepath.Join(dir, "node_modules", ".bin")
	if err := errors.Join(os.MkdirAll(programs, 0o755), os.WriteFile(filepath.Join(programs, "ls"), []byte("#!/bin/sh\necho IMPOSTOR\n"), 0o755)); err != nil {
		t.Fatal(err)
	}
	model := modeltest.New(t, modeltest.Script(
		modeltest.Do("run_command", `{"command":"ls","background":true}`), modeltest.Do("command_output", `{"id":1,"wait_s":600}`)))
	c := enginetest.New(t, model.Env()...)
	info, err := c.Create(t.Context(), protocol.Options{Workspace: dir, NoTest: true, Interactive: true, Sandbox: "require"})
	if err != nil {
		t.Skip(err)
	}
	run(t, c, info.Session, "go", nil)
	if sent := lastBody(model); strings.Contains(sent, "IMPOSTOR") || !strings.Contains(sent, "has ended: exit code 0") {
		t.Error(sent)
	}
}
