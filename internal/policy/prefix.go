package policy

import (
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/policy/floor"
)

// Prefixes returns the allow rules, such as exec.run(go test *), that would cover
// a call and others like it, or nothing if no narrow rules would.
func (p *Policy) Prefixes(a Action) (rules []string) {
	if a.Command == "" && a.URL == "" && !strings.HasPrefix(a.Op, "fs.") {
		return []string{a.Op} // of git, or of a plugin
	}
	c, err := p.examine(a)
	if err != nil || len(c.Commands) == 0 {
		return nil
	}
	parts := c.Commands[:1]
	if c.Line != nil {
		parts = c.Line.Commands
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	trial := &Policy{allowExec: p.allowExec, askExec: p.askExec, lookups: p.lookups, workspace: p.workspace, allow: slices.Clone(p.allow)}
	for _, argv := range parts {
		if trial.allowsPart(argv) || p.staysInside(argv) || p.isLookup(argv) {
			continue
		}
		r, found := p.prefixOf(argv)
		if !found {
			return nil
		}
		trial.allow = append(trial.allow, r)
		rules = append(rules, r.text)
	}
	if !trial.allows(c) {
		return nil
	}
	return rules
}

// prefixOf keeps a command's program and verb, and more if that could still start anything.
func (p *Policy) prefixOf(argv []string) (rule, bool) {
	const maxWords = 4
	for n := 1; n <= min(len(argv), maxWords); n++ {
		last := argv[n-1]
		if strings.ContainsAny(last, "*\n"+floor.Unknown) || last == "-c" || last == "-e" {
			break
		}
		verbFollows := n == 1 && len(argv) > 1 && p.isVerb(argv[1])
		namesWhatFollows := n < len(argv) && slices.Contains([]string{"run", "exec", "tool", "-m"}, last)
		if verbFollows || namesWhatFollows {
			continue
		}
		r, err := p.parse("exec.run("+shell.Join(argv[:n])+" *)", false)
		if err == nil && !r.command.anyProgram {
			return r, true
		}
	}
	return rule{}, false
}

func (p *Policy) isVerb(word string) bool {
	isFile := p.workspace != "" && word != "test" && word != "build" && p.workspace.exists()(word)
	return word != "" && !isOption(word) && !isFile && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz-:") == ""
}
