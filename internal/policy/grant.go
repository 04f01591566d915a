package policy

import (
	"slices"

	"github.com/helixcoder/helix/helm"
)

// Grant sets allow rules that last until the next Grant. They were written for
// another program, so one that means nothing here is left out. So is one that
// would let any command run unasked, which takes the user's own flags.
func (p *Policy) Grant(texts []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.granted = nil
	for _, s := range texts[:min(len(texts), maxRules)] {
		if r, err := p.parse(s, false); err == nil {
			p.granted = append(p.granted, r)
		}
	}
	p.granted = slices.DeleteFunc(p.granted, rule.allowsEveryCommand)
}

func (r rule) allowsEveryCommand() bool {
	return r.names("exec.run", []helm.Effect{helm.Exec}) && (!r.narrowed || r.command.anyProgram)
}
