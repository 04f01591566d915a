package chat

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/sys/unix"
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

func TestOnARealTerminal(t *testing.T) {
	keyboard, terminal := openTerminal(t)
	fd := int(terminal.Fd())
	resize := func(columns, rows uint16) {
		if err := unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Col: columns, Row: rows}); err != nil {
			t.Fatal(err)
		}
		_ = syscall.Kill(os.Getpid(), syscall.SIGWINCH) // the terminal is not this process's own
	}
	var output []byte
	// step types keys, and reads until want has appeared.
	step := func(keys, want string) {
		t.Helper()
		_, _ = keyboard.WriteString(keys)
		_ = keyboard.SetReadDeadline(time.Now().Add(patience))
		for from, chunk := len(output), make([]byte, 4096); !strings.Contains(ansi.Strip(string(output[from:])), want); {
			n, err := keyboard.Read(chunk)
			output = append(output, chunk[:n]...)
			if err != nil {
				t.Fatalf("waiting for %q: %v\n%q", want, err, output)
			}
		}
	}

	resize(20, 8)
	before, _ := unix.IoctlGetTermios(fd, unix.TCGETS)
	c, server := open(t, read, fix, hang)
	c.In, c.Out = terminal, terminal
	done := make(chan error, 1)
	go func() {
		_, err := Run(t.Context(), c)
		done <- err
	}()

	step("", "… · $0.00")
	step("fix \x1b[200~this\rnow\x1b[201~\r", "[r]eason")
	resize(100, 30)
	step("", c.Session.Model)
	step("y", "allowed")
	step("\x1b", "cancelled")
	step("\x04", "")
	if err := <-done; err != nil {
		t.Fatal(err)
	}

	if prompts := server.Requests()[0].Prompts; len(prompts) != 1 || !strings.HasSuffix(prompts[0], "\n\nfix this\nnow") {
		t.Errorf("sent %q", prompts)
	}
	if bytes.Contains(output, []byte(ansi.SetModeAltScreenSaveCursor)) {
		t.Error("the chat took over the screen")
	}
	if after, _ := unix.IoctlGetTermios(fd, unix.TCGETS); *after != *before {
		t.Error("the terminal's modes were not restored")
	}
}
