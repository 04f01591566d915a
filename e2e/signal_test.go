//go:build unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

// alive reports whether some process holds the named pipe open for reading.
func alive(pipe string) bool {
	file, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0)
	if err == nil {
		_ = file.Close()
	}
	return err == nil
}

func TestASessionSurvivesEverySignal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, map[string]string{"slow.sh": "exec 3<>pipe; touch began; sleep 600\n"}, modeltest.Script(
				modeltest.Do("write_file", `{"path":"early","content":""}`), modeltest.Do("run_command", `{"command":"sh slow.sh"}`),
			))
			pipe := filepath.Join(w.ws, "pipe")
			must(t, syscall.Mkfifo(pipe, 0o600))
			w.env = []string{"HELIX_SANDBOX=1"}
			cmd := w.agent("--no-test", "--allow-exec")
			wait := w.start(cmd)
			w.await("the command", func() bool { return alive(pipe) })

			if second := w.run(w.agent("--no-test")); second.code != 1 || !strings.Contains(second.err, "another run is changing") {
				t.Errorf("a second run on the workspace: %+v", second)
			}
			if second := w.run(w.agent("--read-only", "--continue")); second.code != 1 || !strings.Contains(second.err, "open in another Helix") {
				t.Errorf("a second writer of the session: %+v", second)
			}
			must(t, cmd.Process.Signal(signal))
			if run := wait(); signal != syscall.SIGKILL {
				run.ended(t, protocol.StatusCancelled)
			}
			w.await("the command to end", func() bool { return !alive(pipe) })

			events := w.run(w.agent("--no-test", "--continue")).events(t)
			requests := w.model.Requests()
			if last := requests[len(requests)-1]; len(last.Results) != 2 || !strings.Contains(strings.ToLower(last.Results[1]), "interrupted") {
				t.Errorf("the interrupted call has the results %q", last.Results)
			}
			events = w.run(w.command("sessions", "show", "--json", events[0].Session)).events(t)
			checkWellFormed(t, events)
			if changed := payloads[protocol.RunCompleted](events)[0].ChangedFiles; !slices.Contains(changed, "early") {
				t.Errorf("the interrupted run is said to have changed %q", changed)
			}
		})
	}
}

func TestAClosedStdoutStopsTheSpending(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, func(modeltest.Request) modeltest.Step { return modeltest.Step{Text: "Thinking.", Hang: true} })
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.Close())
	defer writer.Close()
	for _, cmd := range []*exec.Cmd{w.agent("--no-test"), w.command("sessions", "--json")} {
		cmd.Stdout = writer
		if run := w.run(cmd); run.code != 1 || run.err != "" || len(w.model.Requests()) > 1 {
			t.Errorf("%+v after %d requests", run, len(w.model.Requests()))
		}
	}
}

func TestNeitherAnIdleStdinNorADotenvPipeIsWaitedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, modeltest.Script(fixTiny...))
	dotenv := filepath.Join(w.root, ".env")
	must(t, syscall.Mkfifo(dotenv, 0o600))
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	defer writer.Close()
	cmd := w.agent("--test", "sh check.sh")
	cmd.Stdin = reader
	w.run(cmd).ended(t, protocol.StatusOK)

	// For want of a key, the pipe is read.
	w.env = []string{"ANTHROPIC_API_KEY="}
	wait := w.start(w.agent("--no-test"))
	must(t, os.WriteFile(dotenv, []byte("ANTHROPIC_API_KEY="+modeltest.Key), 0o600))
	wait().ended(t, protocol.StatusOK)
}

func TestAFullDiskCostsTheSessionNotTheRun(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tiny, modeltest.Script(modeltest.Say(strings.Repeat("many words ", 2000))))
	cmd := w.agent("--no-test")
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `trap '' XFSZ; ulimit -f 8; exec "$@"`, "sh"}, cmd.Args...)
	if result := w.run(cmd).ended(t, protocol.StatusOK); !strings.Contains(strings.Join(result.OpenRisks, ""), "could not be stored") {
		t.Errorf("open risks: %q", result.OpenRisks)
	}
	run := w.run(w.agent("--no-test", "--continue"))
	run.ended(t, protocol.StatusOK)
	checkWellFormed(t, w.run(w.command("sessions", "show", "--json", run.events(t)[0].Session)).events(t))
}

func TestAPatchThatFindsNoRoomLeavesTheOldFile(t *testing.T) {
	t.Parallel()
	content := strings.Repeat("x", 3000) // fits the limit, as the patch of two does not
	w := newWorld(t, tiny, modeltest.Script(
		modeltest.Do("write_file", `{"path":"a","content":"`+content+`"}`),
		modeltest.Do("write_file", `{"path":"b","content":"`+content+`"}`),
	))
	patch := filepath.Join(t.TempDir(), "fix.patch")
	must(t, os.WriteFile(patch, []byte("old"), 0o644))
	cmd := w.agent("--no-test", "--patch", patch)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `trap '' XFSZ; ulimit -f 8; exec "$@"`, "sh"}, cmd.Args...)
	run := w.run(cmd)
	if left, _ := os.ReadFile(patch); string(left) != "old" || !strings.Contains(run.err, "the patch was not written") {
		t.Errorf("the file has %d bytes, and Helix said %q", len(left), run.err)
	}
}
