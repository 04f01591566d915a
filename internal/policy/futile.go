package policy

import (
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/shell"
)

// Futile says why an allow rule that was added changes nothing, or not what it
// seems to. It returns "" if the rule works.
func (p *Policy) Futile(text string) (why string) {
	r, err := p.parse(strings.TrimSpace(text), false)
	if err != nil {
		return ""
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	for _, b := range builtins {
		for _, op := range b.ops {
			if effects := []helm.Effect{b.class}; r.names(op, effects) {
				why = p.obstacle(r, r.sample(op, b.class))
				if why == "" {
					return ""
				}
			}
		}
	}
	return why
}

// sample is the plainest call that a rule covers.
func (r *rule) sample(op string, class helm.Effect) Action {
	a := Action{Op: op, Effects: []helm.Effect{class}}
	_, pattern, _ := strings.Cut(strings.TrimSuffix(r.text, ")"), "(")
	switch {
	case !r.narrowed:
	case class == helm.Exec:
		a.Command = shell.Join(slices.DeleteFunc(slices.Clone(r.command.words), func(word string) bool { return word == "*" }))
	case class == helm.Network:
		a.URL = "https://" + strings.ReplaceAll(pattern, "*", "x")
	default:
		a.Paths = []string{strings.ReplaceAll(pattern, "*", "x")}
	}
	return a
}

// obstacle says, for the user, what stands between a rule and a call that it covers.
func (p *Policy) obstacle(r rule, a Action) string {
	firstClause := func(forModel string) string {
		clause, _, _ := strings.Cut(forModel, ";")
		return clause
	}
	c, err := p.examine(a)
	if err != nil && !r.command.anyProgram {
		return firstClause(err.Error())
	}
	if why := p.notOffered(a.Op, a.Effects); why != "" {
		return firstClause(why)
	}
	if i := slices.IndexFunc(p.deny, func(deny rule) bool { return deny.denies(c) }); i >= 0 {
		return "the deny rule " + p.deny[i].text + " comes first"
	}
	if why := p.pastSandbox(c); why != "" {
		return why
	}
	if p.tooBroad(r, a.Op) {
		return "to run any program unasked needs --allow-exec --sandbox require: name a command, as in exec.run(go test *)"
	}
	return ""
}

// pastSandbox recognises the everyday commands that the full sandbox keeps from working.
func (p *Policy) pastSandbox(c call) (why string) {
	startsWith := func(program, verbs string) bool {
		return len(c.Commands) > 0 && c.Commands[0][0] == program && len(c.Commands[0]) > 1 && slices.Contains(strings.Fields(verbs), c.Commands[0][1])
	}
	switch {
	case !p.lookups: // so the sandbox may be weaker
		return ""
	case startsWith("git", "add commit checkout switch merge rebase reset cherry-pick pull fetch"):
		return "the sandbox keeps .git read-only for commands: allow git.* instead, or type the command after a !"
	case !p.allowNet && (startsWith("git", "push clone") || startsWith("npm", "install ci") || startsWith("pip", "install")):
		return "the network needs --allow-net: add that, or type the command after a !"
	}
	return ""
}
