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
	cmd.Dir, cmd.Env, cmd.WaitDelay = spec.Dir, spec.Env, time.Second
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams.In, streams.Out, streams.Err
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Exit{}, err
	}
	return Exit{Code: cmd.ProcessState.ExitCode(), Stopped: ctx.Err() != nil}, nil
}
