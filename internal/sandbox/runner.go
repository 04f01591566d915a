package sandbox

import (
	"cmp"
	"context"

	"github.com/helixcoder/helix/helm/skills/exec"
)

// Runner returns the sandbox in the form that helm's exec and git skills take.
// writable is as in [Command].
func (s *Sandbox) Runner(writable ...string) exec.Runner {
	return func(ctx context.Context, c exec.Command) (exec.Result, error) {
		limit := cmp.Or(c.MaxOutput, maxOutput)
		stdout := NewCapture(limit)
		stderr := NewCapture(limit)
		result, err := s.Run(ctx, Command{
			Argv: c.Argv, Dir: c.Dir, Env: c.Env, Stdin: c.Stdin, Timeout: c.Timeout,
			Stdout: stdout, Stderr: stderr, Writable: writable,
		})
		return exec.Result{
			Stdout: stdout.String(), Stderr: stderr.String(),
			ExitCode: result.ExitCode, TimedOut: result.TimedOut,
			Truncated: stdout.Truncated() || stderr.Truncated(),
		}, err
	}
}
