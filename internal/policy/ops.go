package policy

import (
	"slices"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/protocol"
)

// A Tool is a name under which a model calls, and so one that a rule may use.
// Op is empty for a tool that is no operation of a skill.
type Tool struct{ Name, Op string }

// builtins are the operations of the built-in skills, by class. Building the
// skills to ask them would slow start-up, so a test keeps the two in step.
var builtins = []struct {
	class helm.Effect
	ops   []string
}{
	{helm.Read, []string{"fs.read", "fs.list", "fs.search", "fs.stat", "git.status", "git.diff", "git.show", "git.log", "git.branches", "script.run"}},
	{helm.Write, []string{"fs.write", "fs.edit", "fs.patch", "fs.remove", "fs.mkdir", "fs.rename", "git.add", "git.commit", "git.branch", "git.checkout"}},
	{helm.Exec, []string{"exec.run"}},
	{helm.Network, []string{"http.fetch", "http.json"}},
}

// classOfBuiltin returns "" for an operation that is not built in.
func classOfBuiltin(op string) helm.Effect {
	for _, b := range builtins {
		if slices.Contains(b.ops, op) {
			return b.class
		}
	}
	return ""
}

// ClassOf returns the class of the furthest-reaching effect.
func ClassOf(effects []helm.Effect) protocol.Class {
	for _, effect := range []helm.Effect{helm.Exec, helm.Network, helm.Write, helm.Read} {
		if slices.Contains(effects, effect) {
			return protocol.Class(effect)
		}
	}
	return protocol.ClassUnknown
}
