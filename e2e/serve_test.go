//go:build unix

package e2e

import (
	"bufio"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func (w *world) serve(flags ...string) (url string, server *os.Process, wait func() outcome) {
	cmd := w.command(append([]string{"serve"}, flags...)...)
	stdout, err := cmd.StdoutPipe()
	must(w.t, err)
	wait = w.start(cmd)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(w.t, err)
	return strings.TrimSpace(line), cmd.Process, wait
}

func TestAServedDemoAnswersItsOwnGates(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil, modeltest.Script())
	w.env = []string{"HELIX_TOKEN=short\r"}
	url, server, wait := w.serve()
	w.run(w.command("run", "--engine", url, "--json", "x")).ended(t, protocol.StatusOK)
	must(t, server.Signal(syscall.SIGTERM))
	if served := wait(); !strings.Contains(served.err, "easy to guess") {
		t.Errorf("no warning of the short token: %+v", served)
	}
	if run := w.run(w.command("run", "--engine", url, "x")); run.code != 1 || !strings.Contains(run.err, "helix serve") {
		t.Errorf("with the engine gone: %+v", run)
	}
}

func TestServe(t *testing.T) {
	t.Parallel()
	const token = "a-token-for-this-test"
	w := newWorld(t, tiny, modeltest.Script(append(fixTiny, modeltest.Say("Done."), modeltest.Say("Still done."), modeltest.Step{Text: "Thinking.", Hang: true})...))
	w.env = []string{"HELIX_TOKEN=" + token}
	url, server, wait := w.serve("--workspace", w.ws, "--test", "sh check.sh", "--allow", "write")

	w.run(w.command("run", "--engine", url, "--json", "fix it")).ended(t, protocol.StatusOK)
	w.run(w.command("run", "--engine", url, "--json", "--continue", "go on")).ended(t, protocol.StatusOK)
	if run := w.run(w.command("run", "--engine", url, "--autonomy", "x")); run.code != 2 || !strings.Contains(run.err, "operator") {
		t.Errorf("beyond the ceiling: %+v", run)
	}
	for want, header := range map[int]http.Header{
		http.StatusUnauthorized:          {"Authorization": {"Bearer wrong"}},
		http.StatusForbidden:             {"Authorization": {"Bearer " + token}, "Origin": {"http://page.example"}},
		http.StatusRequestEntityTooLarge: {"Authorization": {"Bearer " + token}},
	} {
		body := "{}"
		if want == http.StatusRequestEntityTooLarge {
			body = strings.Repeat(" ", 7*protocol.MaxPromptBytes)
		}
		request, err := http.NewRequest(http.MethodPost, url+protocol.RPCPath, strings.NewReader(body))
		must(t, err)
		request.Header = header
		reply, err := http.DefaultClient.Do(request)
		must(t, err)
		if _ = reply.Body.Close(); reply.StatusCode != want {
			t.Errorf("status %d, want %d", reply.StatusCode, want)
		}
	}

	// SIGTERM ends a run, and its reader sees how.
	c := client.New(url, token)
	session, err := c.Create(t.Context(), protocol.Options{})
	must(t, err)
	result, err := c.Run(t.Context(), session.Session, "think", func(event protocol.Event) error {
		if _, first := event.Payload().(protocol.RunStarted); first {
			return server.Signal(syscall.SIGTERM)
		}
		return nil
	})
	if code := wait().code; err != nil || result.Status != protocol.StatusCancelled || code != 0 {
		t.Errorf("%v, %s, exit code %d", err, result.Status, code)
	}
}
