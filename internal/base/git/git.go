// Package git runs the git program for Helix's own needs, outside the sandbox,
// in a way that keeps a repository's hooks and monitors from running.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// Repo is where and how git runs.
type Repo struct {
	Dir    string
	Env    []string          // added to the environment, such as GIT_INDEX_FILE
	Config map[string]string // settings that outrank all files
	Stdin  io.Reader
}

var hardening = []string{
	"--no-pager", "--no-optional-locks", "-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false",
	"-c", "core.quotePath=false", "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "commit.gpgSign=false",
	"-c", "log.showSignature=false", "-c", "user.name=helix", "-c", "user.email=helix@localhost",
}

// Command prepares a git command, for callers that stream its output.
func (r Repo) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(hardening, args)...)
	cmd.Dir = r.Dir
	cmd.Stdin = r.Stdin
	// Inside a hook these point at another repository than Dir.
	inherited := slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR"}, name)
	})
	cmd.Env = slices.Concat(inherited, []string{"GIT_TERMINAL_PROMPT=0", "LC_ALL=C"}, r.Env, r.configVariables())
	return cmd
}

// configVariables adds Config to the settings that the environment holds. Unlike
// the option -c, variables can carry a key with "=" in it.
func (r Repo) configVariables() (env []string) {
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for key, value := range r.Config {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
		n++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", n))
}

// Output runs git and returns its stdout untouched. An error carries its stderr.
func (r Repo) Output(ctx context.Context, args ...string) ([]byte, error) {
	out, err := r.Command(ctx, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return out, fmt.Errorf("git %s: %s", args[0], bytes.TrimSpace(exit.Stderr))
	}
	if err != nil {
		return out, fmt.Errorf("git %s: %w", args[0], err)
	}
	return out, nil
}

// Run is [Repo.Output] as text, without the final newline.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	out, err := r.Output(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Split returns the entries of git's -z output.
func Split(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
