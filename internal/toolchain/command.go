package toolchain

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/shell"
)

// An invocation is a test command, taken apart where its runner starts.
type invocation struct {
	runner
	args []string // the runner's own
	// inScript means that the runner is the last command of a package script or
	// of shell text, to which arguments can only be added.
	inScript bool
	// with returns the whole command with other arguments for the runner, or nil.
	with func(args []string) []string
}

// replacing returns argv with other arguments for the runner. If there are none, or
// they cannot be put in, it returns argv as it is, and false.
func (call invocation) replacing(argv, args []string) ([]string, bool) {
	if args == nil || call.with(args) == nil {
		return argv, false
	}
	return call.with(args), true
}

// findInvocation finds the runner of a command that runs in dir, or returns the zero value.
func findInvocation(argv []string, dir string) invocation {
	if script, ok := packageScript(argv, dir); ok {
		return findInScript(script, func(more []string) []string { return passToScript(argv, more) })
	}
	if len(argv) == 3 && slices.Contains([]string{"sh", "bash"}, program(argv[0])) && argv[1] == "-c" {
		return findInScript(argv[2], func(more []string) []string {
			return []string{argv[0], "-c", strings.TrimSpace(argv[2]) + " " + shell.Join(more)}
		})
	}
	return findRunner(argv)
}

func findRunner(argv []string) invocation {
	for _, r := range allRunners() {
		for _, command := range r.commands {
			if end := endOfCommand(argv, command); end > 0 {
				with := func(args []string) []string { return slices.Concat(argv[:end], args) }
				return invocation{runner: r, args: slices.Clip(argv[end:]), with: with}
			}
		}
	}
	return invocation{}
}

// findInScript looks at the last command of shell text. extended adds words to the text.
func findInScript(script string, extended func(more []string) []string) invocation {
	commands := strings.Split(script, "&&")
	last := commands[len(commands)-1]
	words, err := shell.Split(last)
	// Words that are added could land in a comment or outside a subshell, and
	// after a cd their paths would be wrong.
	if err != nil || strings.ContainsAny(last, "#)`") || slices.Contains(strings.Fields(script), "cd") {
		return invocation{}
	}
	call := findRunner(words)
	own := call.args
	call.inScript = true
	call.with = func(args []string) []string {
		if len(args) <= len(own) || !slices.Equal(args[:len(own)], own) {
			return nil
		}
		return extended(args[len(own):])
	}
	return call
}

// endOfCommand returns the index after the one or two words that start a runner, or 0.
func endOfCommand(argv []string, command string) int {
	name, verb, hasVerb := strings.Cut(command, " ")
	for i, word := range argv {
		switch {
		case program(word) != name:
		case hasVerb && i+1 < len(argv) && argv[i+1] == verb:
			return i + 2
		case !hasVerb && launched(argv[:i]):
			return i + 1
		}
	}
	return 0
}

// launched reports whether the word after these is a program, not an argument.
func launched(before []string) bool {
	launchers := strings.Fields("env sh bash exec run npx npm pnpm yarn bunx node tsx cross-env c8 nyc uv poetry pdm pipenv bundle php")
	for i, word := range before {
		isValue := i > 0 && isOption(before[i-1])
		if !slices.Contains(launchers, program(word)) && !isOption(word) && !isValue && !strings.Contains(word, "=") {
			return false
		}
	}
	return true
}

// hasFlag reports whether argv has one of the flags, with or without a value.
func hasFlag(argv []string, flags ...string) bool {
	return slices.ContainsFunc(argv, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

// addFlags puts flags at the end of args, but before those that the runner passes on.
func addFlags(args []string, flags ...string) []string {
	end := slices.Index(args, "--")
	if end < 0 {
		end = len(args)
	}
	return slices.Concat(args[:end], flags, args[end:])
}

// flagReporter adds flags to a runner's arguments, unless they or a rival are
// there. In the flags, REPORT stands for the file that the runner is to write.
func flagReporter(flags string, rivals ...string) func([]string, Place) []string {
	return func(args []string, at Place) []string {
		if hasFlag(args, flags) || hasFlag(args, rivals...) {
			return nil
		}
		withFile := func(flag string) string { return strings.Replace(flag, "REPORT", at.reportFile(), 1) }
		return addFlags(args, mapped(strings.Fields(flags), withFile)...)
	}
}

// program returns the name of a program without its folder and its extension.
func program(word string) string {
	name := filepath.Base(word)
	if ext := filepath.Ext(name); slices.Contains([]string{".exe", ".cmd", ".js", ".mjs", ".phar"}, ext) {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }
