package workbench

import (
	"errors"
	"os"
	"slices"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/tools/plugins"
	"github.com/helixcoder/helix/protocol"
)

// NewSandbox returns the sandbox of a workspace, which hides Helix's own files too.
func NewSandbox(env *config.Env, o protocol.Options, stateDir string) (*sandbox.Sandbox, error) {
	return sandbox.New(sandbox.Config{
		Mode:      o.Sandbox,
		Workspace: o.Workspace,
		AllowNet:  o.AllowNet,
		StateDir:  stateDir,
		Hide:      slices.Concat(o.Hide, env.Private()),
		Expose:    slices.Concat(o.Expose, personalSkills(env, o.Hide)),
		Env:       env.ChildEnv(),
	})
}

// personalSkills is the part of ~/.claude, which the sandbox hides, that holds
// scripts for the model to run. What the user hides stays hidden.
func personalSkills(env *config.Env, hide []string) []string {
	dir := env.Abs("~/.claude/skills")
	covers := func(hidden string) bool { return disk.Within(disk.Resolve(hidden), disk.Resolve(dir)) }
	if _, err := os.Stat(dir); err != nil || env.Home() == "" || slices.ContainsFunc(hide, covers) {
		return nil
	}
	return []string{dir}
}

// NewPolicy builds the rules of s. It refuses to run any command unasked, unless the
// operator has said that the machine is disposable or the sandbox is sure to hold.
func NewPolicy(env *config.Env, s config.Settings) (p *policy.Policy, warnings []string, err error) {
	p, err = parseRules(s)
	if err != nil {
		return nil, nil, err
	}
	unasked := s.AllowExec && (s.Autonomy || p.AllowsEveryCommand())
	sealed := s.Sandbox == "require" && !s.AllowNet
	switch {
	case !unasked, sealed, env.Real("HELIX_SANDBOX") == "1":
		return p, nil, nil
	case env.Get("HELIX_SANDBOX") == "1":
		return p, []string{"HELIX_SANDBOX=1 comes from .env: commands run unasked, on its word that this machine is disposable"}, nil
	}
	return nil, nil, errors.New("--allow-exec would run any command unasked: add --sandbox require (without --allow-net), or set HELIX_SANDBOX=1 on a disposable machine")
}

func parseRules(s config.Settings) (*policy.Policy, error) {
	return policy.New(policy.Config{
		ReadOnly:  s.ReadOnly,
		AllowExec: s.AllowExec,
		AskExec:   s.Attended,
		AllowNet:  s.AllowNet,
		Allow:     s.Allow,
		Deny:      s.Deny,
		Tools:     tools.Names(),
		Plugins:   plugins.Names(s.Servers),
		Workspace: s.Workspace,
	})
}

// confined is the sandbox, hiding what the rules withhold.
func (b *Bench) confined(rules *policy.Policy) *sandbox.Sandbox {
	return b.Sandbox.With(func(c *sandbox.Config) { c.HideGlobs = rules.WithheldGlobs() })
}

// hidesFiles reports whether deny rules keep some files from the tests.
func (b *Bench) hidesFiles(rules *policy.Policy) bool {
	return b.Sandbox.Level() == sandbox.Full && len(rules.WithheldGlobs()) > 0
}
