//go:build unix

package sandbox

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
)

func TestResults(t *testing.T) {
	each(t, allMethods, func(t *testing.T, s *site) {
		for script, want := range map[string]Result{
			"echo out; echo err >&2; exit 3":         {ExitCode: 3, Output: "out\nerr\n"},
			"kill -KILL $$":                          {ExitCode: 137, Signal: "SIGKILL"},
			"read line || echo end of input":         {Output: "end of input\n"},
			"echo $CI $PAGER $GIT_EDITOR":            {Output: "1 cat true\n"},
			"echo $PYTHONDONTWRITEBYTECODE":          {Output: "1\n"},
			"(echo >/dev/tty) 2>/dev/null || echo -": {Output: "-\n"},
			"(echo >&3 || echo >&4 || : <&5) 2>/dev/null || echo no descriptor leaks": {Output: "no descriptor leaks\n"},
		} {
			got := s.sh(script)
			if got.Duration = 0; got != want {
				t.Errorf("%s: got %+v, want %+v", script, got, want)
			}
		}
		result, err := s.Run(t.Context(), Command{Argv: []string{"cat"}, Stdin: "given"})
		if err != nil || result.Output != "given" {
			t.Errorf("stdin: %+v, %v", result, err)
		}
	})
}

func TestWorksWithNoPrograms(t *testing.T) {
	each(t, allMethods, func(_ *testing.T, s *site) {
		s.configure(func(c *Config) { c.Env = []string{"PATH=/nonexistent"} })
		s.allows("echo x >made && read line <made")
	})
}

func TestCannotStart(t *testing.T) {
	each(t, []method{unconfined, namespaces, landlock}, func(t *testing.T, s *site) {
		s.write("my repo/bare=echo\n", "my repo/crlf=#!/bin/sh\r\n")
		for program, want := range map[string]string{
			"": "empty", "no-such-program": "not found on the PATH", "bare": `write "./bare"`, "./bare": "#! line", "./crlf": "CRLF", "./": "a folder",
		} {
			if _, err := s.Run(t.Context(), Command{Argv: []string{program}}); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%q: got %v, want %q", program, err, want)
			}
		}
	})
}

func TestTimeoutKeepsCappedOutput(t *testing.T) {
	each(t, allMethods, func(t *testing.T, s *site) {
		result, err := s.Run(t.Context(), Command{Argv: []string{"sh", "-c", "echo first; trap '' TERM; yes | head -c 900000; sleep 600"}, Timeout: time.Second})
		if err != nil || !result.TimedOut || result.ExitCode != timeoutCode {
			t.Fatalf("got exit %d, %v", result.ExitCode, err)
		}
		if out := result.Output; len(out) > maxOutput || !strings.HasPrefix(out, "first\n") || !strings.Contains(out, "left out") {
			t.Errorf("got %d bytes that start %.20q", len(out), out)
		}
	})
}

// slowWriter takes its time over the first write.
type slowWriter struct{ got []byte }

func (w *slowWriter) Write(p []byte) (int, error) {
	if w.got == nil {
		time.Sleep(1500 * time.Millisecond)
	}
	w.got = append(w.got, p...)
	return len(p), nil
}

func TestASlowReaderGetsAllOutput(t *testing.T) {
	each(t, []method{unconfined}, func(t *testing.T, s *site) {
		var w slowWriter
		_, err := s.Run(t.Context(), Command{Argv: []string{"sh", "-c", "echo first; sleep 0.1; echo summary"}, Stdout: &w})
		if err != nil || string(w.got) != "first\nsummary\n" {
			t.Errorf("got %q, %v", w.got, err)
		}
	})
}

// survivor is a script whose child leaves its session where it can, and holds
// the FIFO "alive" open for as long as it lives.
const survivor = `exec 9>alive; if command -v setsid >/dev/null; then setsid sleep 600 & else sleep 600 & fi; echo started >&9; `

// watchSurvivor returns a channel that gets a value when the script has started, and is closed when all of it has ended.
func watchSurvivor(s *site) <-chan struct{} {
	fifo, events := filepath.Join(s.dir, "alive"), make(chan struct{}, 1)
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		s.t.Fatal(err)
	}
	go func() {
		defer close(events)
		if f, err := os.Open(fifo); err == nil {
			defer f.Close()
			_, _ = bufio.NewReader(f).ReadString('\n')
			events <- struct{}{}
			_, _ = io.Copy(io.Discard, f)
		}
	}()
	return events
}

func awaitEnd(t *testing.T, events <-chan struct{}) {
	select {
	case <-events:
	case <-time.After(time.Minute):
		t.Error("a descendant outlived its command")
	}
}

func TestDescendantsEndWithTheCommand(t *testing.T) {
	each(t, allMethods, func(t *testing.T, s *site) {
		events := watchSurvivor(s)
		s.allows(survivor)
		<-events
		awaitEnd(t, events)
	})
}

func TestDescendantsEndOnCancel(t *testing.T) {
	each(t, allMethods, func(t *testing.T, s *site) {
		events := watchSurvivor(s)
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-events; cancel() }()
		if _, err := s.Run(ctx, Command{Argv: []string{"sh", "-c", survivor + "wait"}}); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		awaitEnd(t, events)
	})
}

func actAsHelix(m method, workspace, script string) error {
	s, err := New(Config{Mode: "off", Workspace: workspace, Env: []string{"PATH=" + defaultPath}})
	if err == nil {
		s.support, _ = supportFor(m)
		_, err = s.Run(context.Background(), Command{Argv: []string{"sh", "-c", script}})
	}
	return err
}

func TestDescendantsEndWhenHelixIsKilled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux lets a supervisor adopt detached processes")
	}
	each(t, []method{unconfined, namespaces, landlock}, func(t *testing.T, s *site) {
		events := watchSurvivor(s)
		helix := exec.Command("/proc/self/exe", "helix", filepath.Base(t.Name()), s.dir, survivor+"wait")
		helix.Env = []string{"TMPDIR=" + s.home}
		if err := helix.Start(); err != nil {
			t.Fatal(err)
		}
		<-events
		_ = helix.Process.Kill()
		_ = helix.Wait()
		awaitEnd(t, events)
	})
}

func TestCaptureKeepsHeadAndTail(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(markRoom, 200).Draw(t, "limit")
		pieces := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("aé€😀")))).Draw(t, "pieces")
		c := NewCapture(limit)
		for _, piece := range pieces {
			_, _ = io.WriteString(c, piece)
		}
		all, got := strings.Join(pieces, ""), c.String()
		head, rest, cut := strings.Cut(got, "\n")
		_, tail, _ := strings.Cut(rest, "\n")
		if len(got) > limit || !utf8.ValidString(got) || cut != c.Truncated() || !cut && got != all || !strings.HasPrefix(all, head) || !strings.HasSuffix(all, tail) {
			t.Fatalf("kept %q of %q", got, all)
		}
	})
}
