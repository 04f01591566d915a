package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/helixcoder/helix/internal/base/text"
)

func probe() support {
	if err := trySeatbelt(); err != nil {
		return support{Obstacle: fmt.Sprintf("Seatbelt failed its trial, as it does inside another sandbox (%v)", err)}
	}
	return support{Method: seatbelt}
}

// trySeatbelt checks that a real profile both allows and forbids what it should.
func trySeatbelt() error {
	root, err := os.MkdirTemp("", "helix-probe-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	c := Config{Workspace: filepath.Join(root, "workspace")}
	if err := os.MkdirAll(filepath.Join(c.Workspace, ".git"), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(c.Workspace, ".env"), []byte("x\n"), 0o600); err != nil {
		return err
	}
	s := &Sandbox{config: c, support: support{Method: seatbelt}, indexes: []*index{newIndex(c)}}
	const script = `echo >inside && echo >"$TMPDIR/x" && ! (echo >../outside) && ! (echo >.git/x) && ! (read line <.env)`
	result, err := s.Run(context.Background(), Command{Argv: []string{"/bin/sh", "-c", script}, Timeout: probeTimeout})
	if err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("status %d: %s", result.ExitCode, text.Line(result.Output, 200))
	}
	return err
}

func systemState() string {
	boot, _ := unix.Sysctl("kern.bootsessionuuid")
	return fmt.Sprint(os.Geteuid(), boot)
}
