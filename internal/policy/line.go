package policy

import (
	"slices"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/policy/floor"
)

// allowsLine reports whether the allow rules cover each command of a line for
// `sh -c`, and each file that it redirects into.
func (p *Policy) allowsLine(c call) bool {
	if c.Line == nil || c.Line.UsesVariables || len(c.Env) > 0 {
		return false
	}
	for _, argv := range c.Line.Commands {
		isFree := p.staysInside(argv) || p.isLookup(argv) && !p.readsOutside(c)
		if !isFree && !p.allowsPart(argv) {
			return false
		}
	}
	for _, target := range c.Line.Redirects {
		write := Action{Op: "fs.write", Effects: []helm.Effect{helm.Write}, Paths: []string{target, p.workspace.behindLinks(target)}}
		if target != "/dev/null" && (floor.HasUnknown(target) || !p.allowsAction(write)) {
			return false
		}
	}
	return len(c.Line.Commands) > 0
}

// allowsPart covers no word that the shell would make up, since that could be any option.
func (p *Policy) allowsPart(argv []string) bool {
	if slices.ContainsFunc(argv, floor.HasUnknown) {
		return false
	}
	return p.allowsAction(Action{Op: "exec.run", Effects: []helm.Effect{helm.Exec}, Command: shell.Join(argv)})
}

// staysInside recognises a cd that does no more than a call's cwd, which needs no rule.
func (p *Policy) staysInside(argv []string) bool {
	return len(argv) == 2 && argv[0] == "cd" && !isOption(argv[1]) && !p.mayLeadOutside(argv[1])
}

func (p *Policy) allowsAction(a Action) bool {
	c, err := p.examine(a)
	return err == nil && p.allows(c)
}

func (p *Policy) allows(c call) bool {
	covers := func(r rule) bool { return r.allows(c) && !p.tooBroad(r, c.Op) }
	return slices.ContainsFunc(p.allow, covers) || slices.ContainsFunc(p.granted, covers) || p.allowsLine(c)
}

// tooBroad reports whether a rule would lift the gate from all commands, in a
// session that offers them only behind it.
func (p *Policy) tooBroad(r rule, op string) bool {
	return op == "exec.run" && !p.allowExec && r.allowsEveryCommand()
}
