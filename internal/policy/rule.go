package policy

import (
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
)

// A rule names operations and may narrow them by one pattern. An allow rule
// is read to the letter. A deny rule also covers other routes to the same end.
type rule struct {
	text    string        // as the user wrote it
	name    string        // a class, "skill.*", an operation, or a tool that has none
	classes []helm.Effect // of the built-in operations that it names
	tools   []Tool        // "call_skill" names every operation but theirs

	narrowed bool
	path     pathPattern
	command  commandPattern
	host     hostPattern
}

// names reports whether r is about an operation.
func (r *rule) names(op string, effects []helm.Effect) bool {
	if skill, ok := strings.CutSuffix(r.name, ".*"); ok {
		return strings.HasPrefix(op, skill+".")
	}
	if r.name == "call_skill" {
		return !slices.ContainsFunc(r.tools, func(t Tool) bool { return t.Op == op || t.Name == op })
	}
	// A patch is only several edits.
	if r.name == "fs.edit" && op == "fs.patch" {
		return true
	}
	return r.name == op || r.name == string(ClassOf(effects))
}

func (r *rule) allows(c call) bool {
	switch {
	case !r.names(c.Op, c.Effects):
		return false
	case !r.narrowed:
		return true
	case r.command.words != nil:
		return r.command.allows(c)
	case r.host != "":
		return r.host.matches(c.URL)
	}
	return len(c.Paths) > 0 && !slices.ContainsFunc(c.touches, func(t touch) bool { return !r.path.covers(t.path) })
}

func (r *rule) denies(c call) bool {
	switch {
	case !r.narrowed:
		namesAnEffect := slices.Contains(c.Effects, helm.Effect(r.name))
		return r.name == c.Tool || r.names(c.Op, c.Effects) || namesAnEffect || r.deniesEquivalent(c)
	case r.command.words != nil:
		verb, isGit := strings.CutPrefix(c.Op, "git.")
		if isGit && classOfBuiltin(c.Op) == helm.Write {
			return r.command.words[0] == "git" && r.command.denies([]string{"git", verb})
		}
		return slices.ContainsFunc(c.Commands, r.command.denies)
	case r.host != "":
		return r.host.matches(c.URL) || slices.ContainsFunc(slices.Concat(c.Commands...), r.host.matches)
	}
	return slices.ContainsFunc(c.touches, func(t touch) bool {
		takesFolder := t.op == "fs.remove" || t.op == "fs.rename"
		movesOutOfReach := takesFolder && r.path.passesThrough(t.path)
		return r.guards(t.op) && (r.path.covers(t.path) || movesOutOfReach)
	})
}

// deniesEquivalent carries a rule on a whole operation over to calls that plainly
// do the same: the git program, rm or a redirection, the other way to fetch.
func (r *rule) deniesEquivalent(c call) bool {
	skill, verb, _ := strings.Cut(r.name, ".")
	switch skill {
	case "git":
		return slices.ContainsFunc(c.Commands, commandPattern{words: []string{"git", verb}}.denies)
	case "http":
		return r.name == "http.fetch" && c.Op == "http.json"
	}
	return slices.ContainsFunc(c.touches, func(t touch) bool {
		return classOfBuiltin(t.op) == helm.Write && !outside(t.path) && r.names(t.op, []helm.Effect{helm.Write})
	})
}

// withholds reports whether r denies reading some paths.
func (r *rule) withholds() bool { return r.narrowed && slices.Contains(r.classes, helm.Read) }

// guards reports whether a deny rule keeps an operation from its paths.
func (r *rule) guards(op string) bool {
	class := classOfBuiltin(op)
	switch {
	case r.withholds(), r.names(op, []helm.Effect{class}):
		return true
	case r.name == "fs.remove":
		return op == "fs.rename"
	case r.name == "fs.mkdir", r.name == "fs.rename":
		return false
	}
	// One way to change a file's content stands for every way to change the file.
	return strings.HasPrefix(r.name, "fs.") && strings.HasPrefix(op, "fs.") && class == helm.Write
}

func (r *rule) allowsEveryCommand() bool {
	return r.names("exec.run", []helm.Effect{helm.Exec}) && (!r.narrowed || r.command.anyProgram)
}
