package toolchain

import (
	"path/filepath"
	"slices"
	"strings"
)

// Place is where a test command runs.
type Place struct {
	Dir string
	// KeepGoing asks that a file which cannot load not stop the tests of the others.
	KeepGoing bool
}

// Instrument returns a command that runs the same tests as argv does, and names
// each of them, with the variables to add to its environment. A command that it
// does not know comes back unchanged.
func Instrument(argv []string, at Place) (instrumented, env []string) {
	for _, r := range allRunners() {
		if r.env != nil {
			env = append(env, r.env(at)...)
		}
	}
	if ScriptName(argv) != "" {
		return instrumentScript(argv, at.Dir), env
	}
	if i, flag := reporter(argv); flag != "" {
		return slices.Insert(slices.Clone(argv), i, flag), env
	}
	return argv, env
}

// reporter returns the flag that argv lacks, and where it goes.
func reporter(argv []string) (at int, flag string) {
	for _, r := range allRunners() {
		if r.reporter == nil {
			continue
		}
		if at, flag := r.reporter(argv); flag != "" {
			return at, flag
		}
	}
	return 0, ""
}

// after returns the index after two words that follow each other in argv, or 0.
func after(argv []string, first, second string) int {
	for i := 1; i < len(argv); i++ {
		if program(argv[i-1]) == first && argv[i] == second {
			return i + 1
		}
	}
	return 0
}

// hasFlag reports whether argv has one of the flags, with or without a value.
func hasFlag(argv []string, flags ...string) bool {
	return slices.ContainsFunc(argv, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

// program returns the name of a program without its folder and its extension.
func program(word string) string {
	name := filepath.Base(word)
	if ext := filepath.Ext(name); slices.Contains([]string{".exe", ".cmd", ".js", ".mjs"}, ext) {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }
