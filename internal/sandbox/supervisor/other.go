//go:build !unix

package supervisor

import (
	"context"
	"os/exec"
	"time"
)

// Run runs the command unconfined, and ends only the command itself.
func Run(ctx context.Context, spec Spec, streams Streams) (Exit, error) {
	cmd := exec.CommandContext(ctx, spec.Path, spec.Argv[1:]...)
	cmd.Dir = spec.Dir
	cmd.Env = spec.Env
	cmd.WaitDelay = time.Second
	cmd.Stdin = streams.In
	cmd.Stdout = streams.Out
	cmd.Stderr = streams.Err
	err := cmd.Run()
	if cmd.ProcessState == nil {
		return Exit{}, err
	}
	return Exit{Code: cmd.ProcessState.ExitCode(), Stopped: ctx.Err() != nil}, nil
}
