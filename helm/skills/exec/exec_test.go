//go:build unix

package exec

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/helixcoder/helix/helm"
)

func TestRun(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "sub"), 0o755), os.WriteFile(filepath.Join(dir, "sub/f"), []byte("in sub"), 0o644), os.Symlink("..", filepath.Join(dir, "up"))); err != nil {
		t.Fatal(err)
	}
	ops := New(dir, Options{})
	h := helm.New(helm.Config{Permissions: map[string]helm.Permission{"exec.run": helm.Allow}}).Use(ops.Skill())
	for _, c := range []struct {
		in    RunInput
		want  Result
		fails string
	}{
		{in: RunInput{Command: `printf %s- "a b" $HOME *`}, want: Result{Stdout: "a b-$HOME-*-"}},
		{in: RunInput{Command: `sh -c 'echo $A >&2; exit 3'`, Env: map[string]string{"A": "b"}}, want: Result{Stderr: "b\n", ExitCode: 3}},
		{in: RunInput{Command: "cat", Stdin: "given"}, want: Result{Stdout: "given"}},
		{in: RunInput{Command: "cat"}},
		{in: RunInput{Command: "cat f", Cwd: "sub"}, want: Result{Stdout: "in sub"}},
		{in: RunInput{Command: "cat f", Cwd: filepath.Join(dir, "sub")}, want: Result{Stdout: "in sub"}},
		{in: RunInput{Command: "sh -c 'echo early; sleep 60'", TimeoutS: 1}, want: Result{Stdout: "early\n", ExitCode: -1, TimedOut: true}},
		{in: RunInput{Command: "true", Cwd: ".."}, fails: "inside the working directory"},
		{in: RunInput{Command: "true", Cwd: "up"}, fails: "inside the working directory"},
		{in: RunInput{Command: "true", Cwd: "sub/f"}, fails: "is a file"},
		{in: RunInput{Command: "true && true"}, fails: "sh -c"},
		{in: RunInput{Command: "true", TimeoutS: 9999}, fails: "timeout_s"},
		{in: RunInput{Command: "true", Env: map[string]string{"A=B": ""}}, fails: "variable's name"},
		{in: RunInput{Command: "./no-such-program"}, fails: "no-such-program"},
	} {
		got, err := ops.Run.Call(t.Context(), h, c.in)
		if got != c.want || (err != nil) != (c.fails != "") || err != nil && !strings.Contains(err.Error(), c.fails) {
			t.Errorf("%+v = %+v, %v", c.in, got, err)
		}
	}
}

func TestLocalKeepsTheEndsOfLongOutput(t *testing.T) {
	r, err := Local(t.Context(), Command{Argv: []string{"sh", "-c", "echo first; yes | head -n 500000; echo last"}, MaxOutput: 100})
	if err != nil || !r.Truncated || len(r.Stdout) > 150 || !strings.HasPrefix(r.Stdout, "first\n") || !strings.HasSuffix(r.Stdout, "last\n") {
		t.Errorf("%+v, %v", r, err)
	}
}

func TestLocalLeavesNoChildBehind(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	closed := make(chan error, 1)
	go func() { // the pipe ends when the last process that holds it does
		f, err := os.Open(pipe)
		if err == nil {
			defer f.Close()
			_, err = io.ReadAll(f)
		}
		closed <- err
	}()
	if r, err := Local(t.Context(), Command{Argv: []string{"sh", "-c", `exec 3>"$0"; sleep 60 & echo done`, pipe}}); err != nil || r.Stdout != "done\n" {
		t.Errorf("%+v, %v", r, err)
	}
	select {
	case err := <-closed:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(20 * time.Second):
		t.Error("the background child is still alive")
	}
}

func TestLocalTellsCancellationFromATimeout(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if r, err := Local(ctx, Command{Argv: []string{"sleep", "60"}, Timeout: time.Minute}); !errors.Is(err, context.DeadlineExceeded) || r.TimedOut {
		t.Errorf("%+v, %v", r, err)
	}
}
