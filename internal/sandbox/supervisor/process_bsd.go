//go:build unix && !linux

package supervisor

import (
	"os"
	"os/exec"
	"syscall"
)

// self is this program as a supervisor, in a session with no terminal.
func self(*Jail) (*exec.Cmd, error) {
	path, err := os.Executable()
	return &exec.Cmd{Path: path, Args: []string{processName}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}, err
}

// confine says how to start the command. Seatbelt is part of the command itself.
func confine(*Jail) (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{Setpgid: true}, nil }

// signalAll signals the command's process group.
func signalAll(command int, sig syscall.Signal) { _ = syscall.Kill(-command, sig) }
