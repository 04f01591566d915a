//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func TestAHookKnowsAServerByTheUsersName(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"server.sh": shellServer}, modeltest.Script(
		modeltest.Do("call_skill", `{"name":"mcp_git.forecast"}`).And("call_skill", `{"name":"mcp_own.forecast"}`)))
	const server = `{"command": "sh", "args": ["server.sh"]}`
	must(t, writeMissing(w.root, map[string]string{
		"mcp.json":        `{"mcpServers": {"git": ` + server + `, "mcp_own": ` + server + `}}`,
		"own/config.json": `{"hooks": {"PreToolUse": [{"matcher": "mcp__git__forecast|mcp__mcp_own__forecast", "hooks": [{"command": "echo GUARDED >&2; exit 2"}]}]}}`,
	}))
	w.env = []string{"HELIX_HOME=" + filepath.Join(w.root, "own")}
	w.run(w.agent("--no-test", "--mcp-config", "mcp.json"))
	if results := w.model.Requests()[1].Results; strings.Count(strings.Join(results, ""), "GUARDED") != 2 {
		t.Errorf("the calls gave %q", results)
	}
}

func TestAServedClientCannotStartBelowTheRepositorysHooks(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{".claude/settings.json": `{"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}`}, modeltest.Script())
	below := filepath.Join(w.ws, "sub")
	must(t, os.Mkdir(below, 0o755))
	w.env = []string{"HELIX_TOKEN=a-token-for-this-test"}
	url, server, wait := w.serve("--workspace", w.ws, "--no-test")
	defer wait()
	defer func() { _ = server.Signal(os.Interrupt) }()

	w.run(w.command("run", "--engine", url, "--json", "--workspace", below, "x")).ended(t, protocol.StatusOK)
	w.run(w.command("trust", "--yes", "--workspace", w.ws))
	if run := w.run(w.command("run", "--engine", url, "--workspace", below, "x")); run.code != 2 || !strings.Contains(run.err, "operator") {
		t.Errorf("%+v", run)
	}
}
