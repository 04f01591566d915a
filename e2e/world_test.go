package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

// tiny is a project whose test is red until answer.txt holds 42.
var tiny = map[string]string{"answer.txt": "41\n", "check.sh": "grep -qx 42 answer.txt || { echo WANTED-42; exit 1; }\n"}

const (
	readAnswer  = `{"path":"answer.txt"}`
	writeAnswer = `{"path":"answer.txt","content":"42\n"}`
	// patience bounds a wait for something that must happen. No test measures time.
	patience = 2 * time.Minute
)

var fixTiny = []modeltest.Step{modeltest.Do("read_file", readAnswer), modeltest.Do("write_file", writeAnswer)}

// goCaches keeps the Go projects under test from building the standard library anew.
var goCaches = sync.OnceValue(func() []string {
	out, _ := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	dirs := append(strings.Split(string(out), "\n"), "", "")
	return []string{"GOCACHE=" + dirs[0], "GOMODCACHE=" + dirs[1]}
})

func baseEnv(home string) []string {
	return append([]string{
		"HOME=" + home, "GORACE=atexit_sleep_ms=0",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}, goCaches()...)
}

func writeMissing(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); err == nil {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// world is a home, a workspace and a scripted model.
type world struct {
	t        testing.TB
	root, ws string
	model    *modeltest.Server
	env      []string
}

func newWorld(t testing.TB, files map[string]string, script func(modeltest.Request) modeltest.Step) *world {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := &world{t: t, root: root, ws: filepath.Join(root, "my repo")}
	must(t, os.Mkdir(w.ws, 0o755))
	must(t, writeMissing(w.ws, files))
	w.play(script)
	return w
}

// play replaces the model.
func (w *world) play(script func(modeltest.Request) modeltest.Step) {
	w.model = modeltest.New(w.t, script)
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), "helix", args...)
	cmd.Dir = w.root
	cmd.Env = slices.Concat(baseEnv(filepath.Join(w.root, "home")), []string{"PATH=" + os.Getenv("PATH")}, w.model.Env(), w.env)
	return cmd
}

// agent is an unattended `helix run --json` on the workspace.
func (w *world) agent(flags ...string) *exec.Cmd {
	return w.command(slices.Concat([]string{"run", "--workspace", w.ws, "--json", "--autonomy"}, flags, []string{"do the task"})...)
}

func (w *world) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(w.ws, name))
	return string(content)
}

// await returns once ready holds.
func (w *world) await(what string, ready func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(patience); !ready(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

type outcome struct {
	code     int
	out, err string
}

func (w *world) run(cmd *exec.Cmd) outcome { return w.start(cmd)() }

// start returns what waits for the command.
func (w *world) start(cmd *exec.Cmd) func() outcome {
	var out, errs bytes.Buffer
	if cmd.Stdout == nil {
		cmd.Stdout = &out
	}
	cmd.Stderr = &errs
	must(w.t, cmd.Start())
	return func() outcome {
		_ = cmd.Wait()
		if s := errs.String(); strings.Contains(s, "panic:") || strings.Contains(s, "DATA RACE") {
			w.t.Errorf("helix crashed:\n%s", s)
		}
		return outcome{cmd.ProcessState.ExitCode(), out.String(), errs.String()}
	}
}

func (o outcome) events(t testing.TB) (events []protocol.Event) {
	t.Helper()
	for line := range strings.Lines(o.out) {
		var event protocol.Event
		must(t, json.Unmarshal([]byte(line), &event))
		events = append(events, event)
	}
	return events
}

func payloads[P protocol.Payload](events []protocol.Event) (found []P) {
	for _, event := range events {
		if p, ok := event.Payload().(P); ok {
			found = append(found, p)
		}
	}
	return found
}

// ended checks the status and the exit code, and returns the result.
func (o outcome) ended(t testing.TB, status protocol.Status) protocol.RunCompleted {
	t.Helper()
	events := o.events(t)
	results := payloads[protocol.RunCompleted](events[max(len(events)-1, 0):])
	if len(results) != 1 || results[0].Status != status || (o.code == 0) != (status == protocol.StatusOK) {
		t.Fatalf("want %s, got exit code %d and %+v\n%s", status, o.code, results, o.err)
	}
	return results[0]
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
