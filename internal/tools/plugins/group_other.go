//go:build !unix

package plugins

import (
	"os"
	"os/exec"
)

func startGroup(cmd *exec.Cmd) error { return cmd.Start() }

func endGroup(p *os.Process, _ bool) { _ = p.Kill() }
