//go:build !unix

package exec

import "os/exec"

func runGroup(cmd *exec.Cmd) error { return cmd.Run() }
