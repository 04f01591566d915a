package policy

import (
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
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

// tooBroad reports whether a rule would lift the gate from all commands, in a
// session that offers them only behind it.
func (p *Policy) tooBroad(r rule, op string) bool {
	return op == "exec.run" && !p.allowExec && (!r.narrowed || r.command.anyProgram)
}
