//go:build unix

package exec

import (
	"os/exec"
	"syscall"
)

// runGroup runs cmd in a session of its own, away from the terminal, and leaves
// nothing of its process group behind.
func runGroup(cmd *exec.Cmd) error {
	kill := func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	cmd.SysProcAttr, cmd.Cancel = &syscall.SysProcAttr{Setsid: true}, kill
	if err := cmd.Start(); err != nil {
		return err
	}
	err := cmd.Wait()
	_ = kill() // usually nothing is left
	return err
}
