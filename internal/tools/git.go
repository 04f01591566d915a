package tools

import (
	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/git"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/sandbox"
)

// gitOperations leave withheld files out by themselves: see [Box.gitSkill].
var gitOperations = []*tool{
	define(spec{op: "git.status"}, touchesNoPath[git.StatusInput], runAsJSON),
	define(spec{op: "git.diff"}, touchesNoPath[git.DiffInput], runAsJSON),
	define(spec{op: "git.show"}, touchesNoPath[git.ShowInput], runAsJSON),
	define(spec{op: "git.log"}, touchesNoPath[git.LogInput], runAsJSON),
	define(spec{op: "git.branches"}, touchesNoPath[git.BranchesInput], runAsJSON),
	define(spec{op: "git.add"}, touchesForAdd, runAsJSON),
	define(spec{op: "git.commit"}, touchesNoPath[git.CommitInput], runAsJSON),
	define(spec{op: "git.branch"}, touchesNoPath[git.BranchInput], runAsJSON),
	define(spec{op: "git.checkout"}, touchesNoPath[git.CheckoutInput], runAsJSON),
}

func touchesForAdd(_ *call, in git.AddInput) (reach, error) {
	return reach{Action: policy.Action{Paths: in.Paths}}, nil
}

func (b *Box) gitSkill() helm.Skill {
	c := b.config
	o := git.Options{
		Withhold:    c.Policy.Withheld,
		Runner:      b.runner(func(*sandbox.Config) {}),
		WriteRunner: b.runner(func(c *sandbox.Config) { c.WritableGit = true }),
	}
	ops := git.New(c.Workspace, o)
	// A checkout rewrites files, so it must also keep off those that may be read but not written.
	o.Withhold = func(path string) bool {
		return b.denies(policy.Action{Op: "fs.write", Effects: []helm.Effect{helm.Write}, Paths: []string{path}}) != nil
	}
	ops.Checkout = git.New(c.Workspace, o).Checkout
	return ops.Skill()
}
