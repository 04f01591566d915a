// Package git is the skill that reads and changes a git repository, with
// structured results. It needs the git program, version 2.31 or later.
//
// It is built for callers and repositories that are not trusted. An argument
// never becomes an option or a pattern. The repository's configuration runs no
// code: hooks, file monitors, external diffs, text conversion, signing and its
// own filters are off, submodules are not entered, and nothing is fetched.
// Filters in the user's global configuration, such as Git LFS, still run. So do
// the installed git-lfs and git-crypt, in their standard settings, to read a file.
//
// Paths are relative to the directory given to [New]. When that is a subfolder
// of a repository, files outside it are not reported.
package git

import (
	"cmp"
	"context"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
)

// Options adjust the operations. The zero value is ready to use.
type Options struct {
	// Withhold reports whether a file is off limits, given its clean, relative,
	// slash-separated path. Such a file is left out of every result, and is
	// neither staged nor changed by a checkout.
	Withhold func(path string) bool
	// Runner starts git. The default is [exec.Local].
	Runner exec.Runner
	// WriteRunner starts the commands that change the repository, for a host
	// whose Runner may not. The default is Runner.
	WriteRunner exec.Runner
}

// Ops are the skill's operations. Those that read default to Allow, the others to Ask.
type Ops struct {
	Status   *helm.Op[StatusInput, Status]
	Diff     *helm.Op[DiffInput, Diff]
	Show     *helm.Op[ShowInput, Shown]
	Log      *helm.Op[LogInput, Log]
	Branches *helm.Op[BranchesInput, Branches]
	Add      *helm.Op[AddInput, Added]
	Commit   *helm.Op[CommitInput, Commit]
	Branch   *helm.Op[BranchInput, Head]
	Checkout *helm.Op[CheckoutInput, Head]
}

// New returns the operations on the repository that holds dir.
func New(dir string, o Options) *Ops {
	if o.Runner == nil {
		o.Runner = exec.Local
	}
	if o.WriteRunner == nil {
		o.WriteRunner = o.Runner
	}
	if o.Withhold == nil {
		o.Withhold = func(string) bool { return false }
	}
	r := repo{dir: cmp.Or(dir, "."), Options: o}
	return &Ops{
		Status:   op(r, repo.status, helm.Read, "status", "Show the branch and what is staged, unstaged, untracked or in conflict", "changes", "modified"),
		Diff:     op(r, repo.diff, helm.Read, "diff", "Show changes as a patch: unstaged, staged, or since a commit", "compare"),
		Show:     op(r, repo.show, helm.Read, "show", "Show a commit with its patch, or a file as it was in a commit", "revision", "history"),
		Log:      op(r, repo.log, helm.Read, "log", "List commits, newest first", "history", "author"),
		Branches: op(r, repo.branches, helm.Read, "branches", "List local and remote branches"),
		Add:      op(r, repo.add, helm.Write, "add", "Stage new, changed and deleted files", "index"),
		Commit:   op(r, repo.commit, helm.Write, "commit", "Commit what is staged, without running hooks", "save"),
		Branch:   op(r, repo.branch, helm.Write, "branch", "Create a branch, without switching to it", "new"),
		Checkout: op(r, repo.checkout, helm.Write, "checkout", "Switch to a branch or commit; refuses rather than discard work"),
	}
}

// Skill returns the operations as the skill "git".
func (o *Ops) Skill() helm.Skill {
	return helm.Skill{Name: "git", Description: "Version control of the repository", Ops: []helm.AnyOp{
		o.Status, o.Diff, o.Show, o.Log, o.Branches, o.Add, o.Commit, o.Branch, o.Checkout,
	}}
}

func op[In, Out any](r repo, method func(repo, context.Context, In) (Out, error), effect helm.Effect, name, description string, tags ...string) *helm.Op[In, Out] {
	spec := helm.Spec{Name: name, Description: description, Tags: tags, Effects: []helm.Effect{effect}, Default: helm.Ask}
	if effect == helm.Read {
		spec.Default = helm.Allow
	}
	return helm.NewOp(spec, func(ctx context.Context, in In) (out Out, err error) {
		opened, err := r.open(ctx)
		if err != nil {
			return out, err
		}
		return method(opened, ctx, in)
	})
}
