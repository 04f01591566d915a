// Package exec is the skill that runs a program, without a shell.
//
// A program can do whatever its user can. To confine it, set [Options.Runner]
// to one that starts it in a sandbox.
package exec

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/shell"
)

const (
	defaultTimeoutS = 120
	maxTimeoutS     = 3600
)

// Options adjust the operations. The zero value is ready to use.
type Options struct {
	// Runner starts the commands. The default is [Local].
	Runner Runner
}

// RunInput is the input of exec.run.
type RunInput struct {
	Command  string            `json:"command" jsonschema:"program and arguments; quotes work, but pipes and && need sh -c"`
	TimeoutS int               `json:"timeout_s,omitempty" jsonschema:"seconds, 120 by default"`
	Cwd      string            `json:"cwd,omitempty" jsonschema:"folder to run in, inside the working directory"`
	Env      map[string]string `json:"env,omitempty" jsonschema:"variables to add"`
	Stdin    string            `json:"stdin,omitempty"`
}

// Ops are the skill's operations.
type Ops struct {
	// Run runs a command. A non-zero exit or a timeout is a result, not an error.
	Run *helm.Op[RunInput, Result]
}

// New returns the operations for commands that start in dir.
func New(dir string, o Options) *Ops {
	if o.Runner == nil {
		o.Runner = Local
	}
	return &Ops{Run: helm.NewOp(helm.Spec{
		Name: "run", Description: "Run a command, without a shell, and get its output and exit code",
		Tags: []string{"shell", "process", "program", "execute", "terminal"}, Effects: []helm.Effect{helm.Exec}, Default: helm.Ask,
	}, func(ctx context.Context, in RunInput) (Result, error) {
		c, err := in.command(cmp.Or(dir, "."))
		if err != nil {
			return Result{}, err
		}
		return o.Runner(ctx, c)
	})}
}

// Skill returns the operations as the skill "exec".
func (o *Ops) Skill() helm.Skill {
	return helm.Skill{Name: "exec", Description: "Run programs", Ops: []helm.AnyOp{o.Run}}
}

func (in RunInput) command(dir string) (Command, error) {
	argv, err := shell.Split(in.Command)
	if err != nil {
		return Command{}, err
	}
	if in.TimeoutS < 0 || in.TimeoutS > maxTimeoutS {
		return Command{}, fmt.Errorf("timeout_s must be between 1 and %d", maxTimeoutS)
	}
	c := Command{Argv: argv, Dir: dir, Stdin: in.Stdin, Timeout: time.Duration(cmp.Or(in.TimeoutS, defaultTimeoutS)) * time.Second}
	for _, name := range slices.Sorted(maps.Keys(in.Env)) {
		if name == "" || strings.ContainsAny(name, "=\x00") {
			return Command{}, fmt.Errorf("env: %q is not a variable's name", name)
		}
		c.Env = append(c.Env, name+"="+in.Env[name])
	}
	if in.Cwd != "" {
		c.Dir, err = subfolder(dir, in.Cwd)
		if err != nil {
			return Command{}, fmt.Errorf("cwd must be a folder inside the working directory: %w", err)
		}
	}
	return c, nil
}

func subfolder(dir, path string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if rel, err := filepath.Rel(dir, path); err == nil {
		path = rel
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	info, err := root.Stat(filepath.Clean(path))
	if err == nil && !info.IsDir() {
		err = fmt.Errorf("%s is a file", path)
	}
	return filepath.Join(dir, path), err
}
