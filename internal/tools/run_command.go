package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/policy"
)

const (
	maxStream = 12 << 10 // bytes shown of each of a command's streams
	// maxCaptured is far more, so that a secret is redacted whole before the text is cut.
	maxCaptured = 256 << 10
)

var runCommand = define(spec{
	name: "run_command", op: "exec.run", fields: "command cwd timeout_s", bare: "command",
	description: "Run a shell command in the workspace, with no input.",
}, touchesForCommand, command)

// withShell makes a command that needs a shell one that starts it.
func withShell(program, command string) (string, error) {
	needed, err := shell.Needed(command)
	if needed {
		return shell.Join([]string{program, "-c", command}), nil
	}
	if err == nil {
		_, err = shell.Split(command)
	}
	return command, err
}

func touchesForCommand(c *call, in exec.RunInput) (reach, error) {
	// The policy would refuse what does not parse, but a slip of syntax is no denial.
	command, err := withShell("sh", in.Command)
	if err != nil {
		return reach{}, err
	}
	r := reach{Action: policy.Action{Command: command, Env: in.Env}}
	if in.Cwd != "" {
		r.Dir = c.Box.realFolder(in.Cwd)
	}
	r.preview = func() (*fs.Change, error) { return nil, c.Box.masks.notIn(in.Command + in.Stdin) }
	return r, nil
}

func (b *Box) realFolder(dir string) string {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(b.config.Workspace, dir)
	}
	rel, _ := filepath.Rel(disk.Resolve(b.config.Workspace), disk.Resolve(dir))
	return filepath.ToSlash(rel)
}

func command(ctx context.Context, c *call, in exec.RunInput) (Outcome, error) {
	in.Command, _ = withShell(c.Box.config.Shell(), in.Command) // it parsed when it was judged
	result, err := c.Box.commands.Run.Call(context.WithValue(ctx, lookupKey{}, c.lookup), c.helm, in)
	if stopped, ok := errors.AsType[stoppedCommand](err); ok {
		return Outcome{Output: strings.Join(c.Box.showStreams(stopped.soFar), "\n")}, err
	}
	if err != nil {
		return Outcome{}, err
	}
	return c.Box.showResult(result), nil
}

// stoppedCommand carries a command's output past helm, which drops a result that comes with an error.
type stoppedCommand struct {
	error
	soFar exec.Result
}

func (s stoppedCommand) Unwrap() error { return s.error }

// lookupKey tells the runner, past helm, whether a command is a lookup.
type lookupKey struct{}

// start is the exec skill's runner.
func (b *Box) start(ctx context.Context, c exec.Command) (exec.Result, error) {
	c.MaxOutput = maxCaptured
	run := b.config.Run
	if lookup, _ := ctx.Value(lookupKey{}).(bool); lookup {
		run = b.config.Look
	}
	r, err := run(ctx, c)
	r.Stdout = hideBinary(r.Stdout, r.Truncated)
	r.Stderr = hideBinary(r.Stderr, r.Truncated)
	if err != nil {
		return r, stoppedCommand{err, r}
	}
	return r, nil
}

func (b *Box) showResult(r exec.Result) Outcome {
	parts := b.showStreams(r)
	switch {
	case r.TimedOut:
		parts = append(parts, "[timed out and stopped: raise timeout_s if it only needs longer; a server or watcher never ends]")
	case r.ExitCode != 0:
		parts = append(parts, fmt.Sprintf("[exit code %d]", r.ExitCode))
	}
	failed := r.TimedOut || r.ExitCode != 0
	if failed {
		parts = append(parts, b.config.Explain(r.Stdout+"\n"+r.Stderr))
	}
	output := strings.TrimRight(strings.Join(parts, "\n"), "\n")
	return Outcome{Output: cmp.Or(output, "[exit code 0, no output]"), Failed: failed}
}

// showStreams returns what a command printed, as paragraphs.
func (b *Box) showStreams(r exec.Result) (parts []string) {
	cut := r.Truncated
	for _, stream := range []string{r.Stdout, r.Stderr} {
		shown := strings.TrimRight(b.masks.apply(readable(stream)), "\n")
		if shown != "" {
			parts = append(parts, text.Clip(shown, maxStream))
		}
		cut = cut || len(shown) > maxStream
	}
	if cut {
		parts = append(parts, "[the output was cut: ask for less, or send it to a file and search that]")
	}
	return parts
}
