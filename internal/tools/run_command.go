package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/sandbox"
)

// maxCaptured is far more of a stream than is shown, so that a secret is redacted
// whole before the text is cut.
const maxCaptured = 256 << 10

var runCommand = define(spec{
	name: "run_command", op: "exec.run", fields: "command cwd timeout_s background", bare: "command cwd",
	description: "Run a shell command in the workspace, with no input.",
}, touchesForCommand, execute)

type commandInput struct {
	exec.RunInput
	Background bool `json:"background,omitempty"`
}

// execSkill only declares exec.run, which takes more here than in helm. See [Box.commandFor].
func execSkill() helm.Skill {
	run := helm.NewOp(helm.Spec{
		Name: "run", Description: "Run a command and get its output and exit code, or start it in the background",
		Tags: []string{"shell", "process", "program", "execute", "terminal", "server"}, Effects: []helm.Effect{helm.Exec}, Default: helm.Ask,
	}, func(context.Context, commandInput) (exec.Result, error) { return exec.Result{}, errors.ErrUnsupported })
	return helm.Skill{Name: "exec", Description: "Run programs", Ops: []helm.AnyOp{run}}
}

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

func touchesForCommand(c *call, in commandInput) (reach, error) {
	// The policy would refuse what does not parse, but a slip of syntax is no denial.
	command, err := withShell("sh", in.Command)
	if err != nil {
		return reach{}, err
	}
	r := reach{Action: policy.Action{Command: command, Env: in.Env}}
	if in.Cwd != "" {
		r.Dir = c.Box.realFolder(in.Cwd)
	}
	r.preview = func() (*fs.Change, error) { return nil, c.Box.masks.refuseInCommand(in.Command + in.Stdin) }
	return r, nil
}

func (b *Box) realFolder(dir string) string {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(b.config.Workspace, dir)
	}
	rel, _ := filepath.Rel(disk.Resolve(b.config.Workspace), disk.Resolve(dir))
	return filepath.ToSlash(rel)
}

func execute(ctx context.Context, c *call, in commandInput) (Outcome, error) {
	command, err := c.Box.commandFor(ctx, in.RunInput)
	if err != nil {
		return Outcome{}, err
	}
	if in.Background {
		return c.startJob(ctx, command)
	}
	run := c.Box.config.Run
	if c.lookup {
		run = c.Box.runner(func(c *sandbox.Config) { c.ReadOnly = true })
	}
	command.MaxOutput = maxCaptured
	result, err := run(ctx, command)
	result.Stdout = hideBinary(result.Stdout, result.Truncated)
	result.Stderr = hideBinary(result.Stderr, result.Truncated)
	if err != nil {
		return Outcome{Output: strings.Join(c.Box.showStreams(result), "\n")}, err
	}
	return c.Box.showResult(result), nil
}

// commandFor has helm's exec skill check an input and make its command, but start nothing.
func (b *Box) commandFor(ctx context.Context, in exec.RunInput) (exec.Command, error) {
	in.Command, _ = withShell(b.config.Shell(), in.Command) // it parsed when it was judged
	var command exec.Command
	keep := func(_ context.Context, c exec.Command) (exec.Result, error) {
		command = c
		return exec.Result{}, nil
	}
	ops := exec.New(b.config.Workspace, exec.Options{Runner: keep})
	_, err := ops.Run.Call(ctx, helm.New(helm.Config{Ask: approve}).Use(ops.Skill()), in)
	return command, err
}

func (b *Box) showResult(r exec.Result) Outcome {
	parts := b.showStreams(r)
	switch {
	case r.TimedOut:
		parts = append(parts, "[timed out and stopped: raise timeout_s if it only needs longer; a server or watcher needs background:true]")
	case r.ExitCode != 0:
		parts = append(parts, fmt.Sprintf("[exit code %d]", r.ExitCode))
	}
	failed := r.TimedOut || r.ExitCode != 0
	if failed {
		parts = append(parts, b.config.Sandbox().Explain(r.Stdout+"\n"+r.Stderr).Hint)
	}
	output := strings.TrimRight(strings.Join(parts, "\n"), "\n")
	return Outcome{Output: cmp.Or(output, "[exit code 0, no output]"), Failed: failed, value: r}
}

// showStreams returns what a command printed, as paragraphs.
func (b *Box) showStreams(r exec.Result) (parts []string) {
	cut := r.Truncated
	maxStream := maxPage // since models read files with cat too
	if r.Stdout != "" && r.Stderr != "" {
		maxStream /= 2
	}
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
