//go:build unix && !linux

package supervisor

import (
	"os"
	"syscall"
)

// spawn starts this program as a supervisor, in a session with no terminal.
func spawn(_ *Jail, _ *Network, files []*os.File) (*os.Process, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.StartProcess(path, []string{processName}, &os.ProcAttr{Env: helperEnv, Files: files, Sys: &syscall.SysProcAttr{Setsid: true}})
}

// confine says how to start the command. Seatbelt is part of the command itself.
func confine(*Jail) (*syscall.SysProcAttr, error) { return &syscall.SysProcAttr{Setpgid: true}, nil }

// signalAll signals the command's process group.
func signalAll(command int, sig syscall.Signal) { _ = syscall.Kill(-command, sig) }
