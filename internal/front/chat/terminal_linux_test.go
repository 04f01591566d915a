package chat

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"

	"github.com/helixcoder/helix/internal/model/modeltest"
)

func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		t.Skipf("there are no pseudo-terminals here: %v", err)
	}
	t.Cleanup(func() { keyboard.Close() })
	var number int
	raw, _ := keyboard.SyscallConn() // unlike Fd, this leaves deadlines working
	_ = raw.Control(func(fd uintptr) {
		err = unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0)
		if err == nil {
			number, err = unix.IoctlGetInt(int(fd), unix.TIOCGPTN)
		}
	})
	if err == nil {
		terminal, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { terminal.Close() })
	return keyboard, terminal
}

// A sitting is the chat on a pseudo-terminal.
type sitting struct {
	t                  *testing.T
	keyboard, terminal *os.File
	output             []byte
	done               chan error
}

func sit(t *testing.T, columns, rows uint16) *sitting {
	s := &sitting{t: t, done: make(chan error, 1)}
	s.keyboard, s.terminal = openTerminal(t)
	s.resize(columns, rows)
	return s
}

func (s *sitting) resize(columns, rows uint16) {
	if err := unix.IoctlSetWinsize(int(s.terminal.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: columns, Row: rows}); err != nil {
		s.t.Fatal(err)
	}
	_ = syscall.Kill(os.Getpid(), syscall.SIGWINCH) // the terminal is not this process's own
}

func (s *sitting) start(c Config) {
	c.In, c.Out = s.terminal, s.terminal
	go func() {
		_, err := Run(s.t.Context(), c)
		s.done <- err
	}()
}

// step types keys, and reads until want has appeared.
func (s *sitting) step(keys, want string) {
	s.t.Helper()
	_, _ = s.keyboard.WriteString(keys)
	_ = s.keyboard.SetReadDeadline(time.Now().Add(patience))
	for from, chunk := len(s.output), make([]byte, 4096); !strings.Contains(ansi.Strip(string(s.output[from:])), want); {
		n, err := s.keyboard.Read(chunk)
		s.output = append(s.output, chunk[:n]...)
		if err != nil {
			s.t.Fatalf("waiting for %q: %v\n%q", want, err, s.output)
		}
	}
}

func (s *sitting) leave(keys string) {
	s.t.Helper()
	s.step(keys, "")
	if err := <-s.done; err != nil {
		s.t.Fatal(err)
	}
}

func TestOnARealTerminal(t *testing.T) {
	s := sit(t, 20, 8)
	before, _ := unix.IoctlGetTermios(int(s.terminal.Fd()), unix.TCGETS)
	c, server := open(t, read, fix, hang)
	s.start(c)

	s.step("", "… · $0.00")
	s.step("fix \x1b[200~this\rnow\x1b[201~\r", "[r]eason")
	s.resize(100, 30)
	s.step("", c.Session.Model)
	s.step("y", "Let")
	s.step("\x1b", "cancelled")
	s.leave("\x04")

	if prompts := server.Requests()[0].Prompts; len(prompts) != 1 || !strings.HasSuffix(prompts[0], "\n\nfix this\nnow") {
		t.Errorf("sent %q", prompts)
	}
	if bytes.Contains(s.output, []byte(ansi.SetModeAltScreenSaveCursor)) {
		t.Error("the chat took over the screen")
	}
	if after, _ := unix.IoctlGetTermios(int(s.terminal.Fd()), unix.TCGETS); *after != *before {
		t.Error("the terminal's modes were not restored")
	}
}

func TestADaysWorkOnARealTerminal(t *testing.T) {
	s := sit(t, 120, 30)
	c, server := open(t, hang, modeltest.Say("1. Touch it."), runs("touch a.1"), runs("touch a.2"), read, fix, modeltest.Say("All done."))
	c.Prompt = "DELETE-ALL"
	s.start(c)

	s.step("", "Let")
	s.step("\x1b", "withdrawn")
	s.step("/allow write\r", "is allowed for the rest")
	s.step("/plan fix it\r", "Enter carries")
	s.step("\r", "[Ctrl-S]")
	s.step("BE-BRIEF\r", "queued: BE-BRIEF")
	s.step("\x13", "pass after it")
	s.step("!cat answer.txt | tr 2 X\r", "4X")
	s.step("/rewind\r", "back to before:")
	s.step("\x1b[B\r", "the conversation is back to before: fix it")
	s.step("\x03/clear\r", "new session")
	s.step("/resume\r", "Esc closes")
	s.step("\r", "that run ended: cancelled")
	s.leave("\x04")

	requests := server.Requests()
	if body := requests[len(requests)-1].Body; !strings.Contains(body, "is withdrawn") || !strings.Contains(body, "BE-BRIEF") {
		t.Errorf("the model got %s", body)
	}
	if answer, _ := os.ReadFile(filepath.Join(c.Session.Workspace, "answer.txt")); string(answer) != "41\n" {
		t.Errorf("the rewind left %q", answer)
	}
}
