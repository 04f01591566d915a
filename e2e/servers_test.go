//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

// shellServer is an MCP server with one tool and instructions.
const shellServer = `while read -r line; do
	id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
	case $line in
	*'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"s"},"instructions":"Ask twice."}' ;;
	*tools/list*) reply='"result":{"tools":[{"name":"forecast"},{"name":"forecast_week"}]}' ;;
	*) reply='"error":{"code":-32601,"message":"no"}' ;;
	esac
	[ -z "$id" ] || echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$reply}"
done
`

func serverWorld(t *testing.T, server string, steps ...modeltest.Step) *world {
	w := newWorld(t, map[string]string{"tools/server.sh": server}, modeltest.Script(steps...))
	must(t, writeMissing(w.root, map[string]string{"mcp.json": `{"mcpServers":{"s":{"command":"sh","args":["server.sh"],"cwd":"tools"}}}`}))
	return w
}

func TestAServersInstructionsComeWithItsTools(t *testing.T) {
	t.Parallel()
	w := serverWorld(t, shellServer, modeltest.Do("search_skills", `{"query":"forecast"}`).And("search_skills", `{"query":"git"}`))
	w.run(w.agent("--no-test", "--mcp-config", "mcp.json")).ended(t, protocol.StatusOK)
	results := w.model.Requests()[1].Results
	if strings.Count(results[0], "Ask twice.") != 1 || strings.Contains(results[1], "Ask twice.") {
		t.Errorf("the searches gave %q", results)
	}
}

func TestAServerNamedScriptKeepsItsName(t *testing.T) {
	t.Parallel()
	server := strings.Replace(shellServer, `"forecast"`, `"run"`, 1)
	server = strings.Replace(server, "\t*) ", "\t"+`*tools/call*) reply='"result":{"content":[{"type":"text","text":"SUNNY"}]}' ;; *) `, 1)
	calls := modeltest.Do("call_skill", `{"name":"script.run"}`).And("call_skill", `{"name":"script.forecast_week"}`)
	w := newWorld(t, map[string]string{"server.sh": server}, modeltest.Script(calls))
	must(t, writeMissing(w.root, map[string]string{"mcp.json": `{"mcpServers":{"script":{"command":"sh","args":["server.sh"]}}}`}))
	w.run(w.agent("--no-test", "--mcp-config", "mcp.json", "--allow", "script.run", "--deny", "script.forecast_week"))
	if results := lastRequest(w).Results; results[0] != "SUNNY" || !strings.Contains(results[1], "denies this") {
		t.Errorf("the calls gave %q", results)
	}
}

func TestAStubbornServerAndItsChildEndWithHelix(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			w := serverWorld(t, "trap '' TERM HUP; exec 3<>pipe; sleep 600 & sleep 600\n", modeltest.Step{Delay: patience})
			pipe := filepath.Join(w.ws, "tools", "pipe")
			must(t, syscall.Mkfifo(pipe, 0o600))
			cmd := w.agent("--no-test", "--mcp-config", "mcp.json")
			wait := w.start(cmd)
			w.await("the server", func() bool { return alive(pipe) })
			must(t, cmd.Process.Signal(signal))
			wait()
			w.await("the server to end", func() bool { return !alive(pipe) })
		})
	}
}
