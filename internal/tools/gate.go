package tools

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/helm/skills/git"
	"github.com/helixcoder/helix/helm/skills/http"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/policy"
)

// An invocation is one call on its way through helm's gate, whose callbacks find it in the context.
type invocation struct {
	call model.Call
	op   helm.Info

	// Set by the first pass of the floor:
	input      any
	permission helm.Permission
	targets    []string
	change     *fs.Change // nil unless a file's content changes
	diff       string

	partial exec.Result // of a command that was interrupted
}

type invocationKey struct{}

func current(ctx context.Context) *invocation { return ctx.Value(invocationKey{}).(*invocation) }

// A refusal comes from the user's rules or answer, not from a mistake in the call.
type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

func (b *Box) denial(a policy.Action) error {
	if d := b.config.Policy.Decide(a, helm.Ask); d.Permission == helm.Deny {
		return refusal{errors.New(d.Reason)}
	}
	return nil
}

// floor applies the policy and the guards, so that nobody is asked about a call
// that would fail. Each later pass checks that the call still does what the first saw.
func (b *Box) floor(ctx context.Context, req helm.Request) error {
	c := current(ctx)
	if run, ok := req.Input.(exec.RunInput); ok && b.config.Policy.Offers(req.Op, req.Effects) {
		// The policy would refuse it too, but a slip of syntax is no denial.
		if _, err := shell.Split(run.Command); err != nil {
			return err
		}
	}
	given, targets, pathErr := b.files.Paths(req)
	action := b.describe(req)
	action.Tool, action.Paths = c.call.Name, slices.Concat(action.Paths, given, targets)
	decision := b.config.Policy.Decide(action, c.op.Default)
	switch {
	case decision.Permission == helm.Deny:
		return refusal{errors.New(decision.Reason)}
	case errors.Is(pathErr, fs.ErrOutside):
		return refusal{pathErr}
	case pathErr != nil:
		return pathErr
	}
	change, err := b.files.Preview(req)
	if c.input != nil {
		if err != nil || !slices.Equal(targets, c.targets) || !reflect.DeepEqual(change, c.change) {
			return fmt.Errorf("%s changed while this call waited, so nothing was done: read it again", text.List(c.targets, 2))
		}
		return nil
	}
	c.input, c.permission, c.targets, c.change = req.Input, decision.Permission, targets, change
	if err == nil {
		err = b.memory.guard(req.Input, change)
	}
	if err == nil && change != nil {
		c.diff = b.diff(change)
	}
	return err
}

// describe says what a call reaches, in the policy's terms, apart from the paths of file operations.
func (b *Box) describe(req helm.Request) policy.Action {
	a := policy.Action{Op: req.Op, Effects: req.Effects}
	switch in := req.Input.(type) {
	case searchInput:
		a.Op = "search_skills"
	case exec.RunInput:
		a.Command, a.Env = in.Command, in.Env
		if in.Cwd != "" {
			a.Dir = b.realFolder(in.Cwd)
		}
	case http.FetchInput:
		a.URL = in.URL
	case git.AddInput:
		a.Paths = in.Paths
	}
	return a
}

func (b *Box) realFolder(dir string) string {
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(b.config.Workspace, dir)
	}
	rel, _ := filepath.Rel(disk.Resolve(b.config.Workspace), disk.Resolve(dir))
	return filepath.ToSlash(rel)
}

func (b *Box) ask(ctx context.Context, _ helm.Request) (bool, error) {
	c := current(ctx)
	switch {
	case c.permission == helm.Allow:
		return true, nil
	case b.config.Ask == nil:
		return false, refusal{errors.New("this needs approval, and there is nobody to ask")}
	}
	if err := b.config.Ask(ctx, c.call, c.diff); err != nil {
		return false, refusal{err}
	}
	return true, nil
}

// around runs what may change the workspace inside Config.Change. That can wait a
// long time, so the floor has one more look at the last moment.
func (b *Box) around(ctx context.Context, req helm.Request, run func() error) error {
	if b.config.Change == nil || !slices.Contains(req.Effects, helm.Write) && !slices.Contains(req.Effects, helm.Exec) {
		return run()
	}
	paths := current(ctx).targets
	if _, moves := req.Input.(fs.RenameInput); moves {
		if info, err := b.root.Lstat(paths[0]); err == nil && info.IsDir() {
			paths = nil
		}
	}
	return b.config.Change(ctx, paths, func() error {
		if err := errors.Join(ctx.Err(), b.floor(ctx, req)); err != nil {
			return err
		}
		return run()
	})
}

// diff compares redacted texts: a hunk alone may not show that a line is part of a key.
func (b *Box) diff(c *fs.Change) string {
	from, to := "a/"+c.Path, "b/"+c.Path
	if c.Version == "" {
		from = "/dev/null"
	}
	if c.Removed {
		to = "/dev/null"
	}
	diff := udiff.Unified(from, to, b.config.Redactor.String(c.Before), b.config.Redactor.String(c.After))
	if diff == "" {
		diff = fmt.Sprintf("--- %s\n+++ %s\n(no line to show: the content is empty, binary or redacted)\n", from, to)
	}
	return text.Clip(b.safe(diff), maxDiff)
}
