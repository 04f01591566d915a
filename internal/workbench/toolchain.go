package workbench

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/tools"
)

// host asks the languages' own tools, in the sandbox.
func (b *Bench) host() toolchain.Host {
	run := func(ctx context.Context, c exec.Command) (exec.Result, error) {
		return b.confined(b.Policy).Runner()(ctx, c)
	}
	return toolchain.Host{Workspace: b.config.Settings.Workspace, Env: b.config.Env.ChildEnv(), Run: run}
}

// dependencies leaves out other versions of the project itself, which may hold the answer to the task.
func (b *Bench) dependencies() tools.Dependencies {
	sources := b.sources()
	return tools.Dependencies{Folders: sources.Folders, Withheld: slices.Concat(sources.Own, b.config.Settings.Hide)}
}

// isAttempt reports whether the bench is for an attempt in an eval.
func (b *Bench) isAttempt() bool { return b.config.Settings.Ephemeral }

// runForModel starts a command of the model's, which can reach those in the background.
func (b *Bench) runForModel(ctx context.Context, c exec.Command) (exec.Result, error) {
	return b.jobs.Beside(b.modelSandbox()).Runner()(ctx, b.withProjectPrograms(c))
}

func (b *Bench) modelSandbox() *sandbox.Sandbox {
	return b.confined(b.Policy).With(func(c *sandbox.Config) {
		if b.isAttempt() {
			c.Hide = slices.Concat(c.Hide, b.sources().Own)
		}
	})
}

// withProjectPrograms puts the project's own programs first on a command's PATH.
func (b *Bench) withProjectPrograms(c exec.Command) exec.Command {
	if own := toolchain.ProgramFolders(b.config.Settings.Workspace); len(own) > 0 {
		path := strings.Join(append(own, b.config.Env.Real("PATH")), string(os.PathListSeparator))
		c.Env = append([]string{"PATH=" + path}, c.Env...)
	}
	return c
}
