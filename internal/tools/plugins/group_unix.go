//go:build unix

package plugins

import (
	"os"
	"os/exec"
	"syscall"
)

// startGroup starts cmd in a session of its own, so that a Ctrl-C meant for one
// run does not reach it, and so that the children of a launcher such as npx can be ended.
func startGroup(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd.Start()
}

func endGroup(p *os.Process, force bool) {
	signal := syscall.SIGTERM
	if force {
		signal = syscall.SIGKILL
	}
	_ = syscall.Kill(-p.Pid, signal) // it may be gone already
}
