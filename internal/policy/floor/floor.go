// Package floor reads a command, without running it, to refuse the destructive
// ones and to tell what the others start and touch. It sees through wrappers
// and shell text, and refuses what it cannot resolve. It does not read script
// files or other languages: it catches mistakes, and the sandbox is the boundary.
package floor

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

const (
	// MaxCommand is the size of the longest command, in bytes.
	MaxCommand = 64 << 10
	// MaxDepth is how many wrappers and shells may surround a command.
	MaxDepth = 16

	// Unknown stands in a word for text that only running the command would give.
	Unknown = "\x00"
)

// ErrOpaque is the refusal of a command that could start any program.
var ErrOpaque = errors.New("what it would run cannot be told from its text; name the program and its arguments directly")

// A Command is a program with its arguments, as it is started without a shell.
type Command struct {
	Argv []string
	Dir  string            // where it starts, relative to the workspace
	Env  map[string]string // added to its environment
	// Exists tells a file from a branch of the same name. It may be nil.
	Exists func(path string) bool
}

// Reach is what a command plainly starts and touches. Paths are clean, and
// absolute or relative to the workspace. Any word may hold [Unknown].
type Reach struct {
	Commands               [][]string // the command itself, then each that it starts
	Reads, Writes, Removes []string
	Folders                []string // those that a shell changes into
	// PrintsHistory says that it may print any file from git's own copies, which no sandbox hides.
	PrintsHistory bool
	// Line is set if the command is just `sh -c` of some text.
	Line *Line
}

// A Line is shell text, as far as allow rules need to know it.
type Line struct {
	Commands  [][]string // those that the shell itself starts
	Redirects []string   // the files that it writes
	// UsesVariables says that a command may not be what it seems, as after PATH=.
	UsesVariables bool
}

// HasUnknown reports whether only running a command would give all of a word.
func HasUnknown(word string) bool { return strings.Contains(word, Unknown) }

// Inspect returns the reach of c, and an error that says why if c must not run.
func Inspect(c Command) (Reach, error) {
	size := 0
	for _, word := range c.Argv {
		size += len(word) + 1
	}
	if size > MaxCommand {
		return Reach{}, fmt.Errorf("it is longer than %d KiB; put the text in a file", MaxCommand>>10)
	}
	in := inspector{dir: c.Dir, exists: c.Exists}
	for name, value := range c.Env {
		in.variable(name, value)
	}
	in.command(c.Argv)
	if len(c.Argv) == 3 && slices.Contains([]string{"sh", "bash"}, c.Argv[0]) && c.Argv[1] == "-c" {
		in.Line = &in.line
	}
	return in.Reach, in.err
}

// An inspector gathers the reach of a command, up to the first refusal.
type inspector struct {
	Reach
	err    error
	dir    string
	depth  int
	line   Line
	exists func(string) bool
}

func (in *inspector) fail(err error) {
	if in.err == nil {
		in.err = err
	}
}

func (in *inspector) refuse(why string) { in.fail(errors.New(why)) }

func (in *inspector) refuseIf(condition bool, why string) {
	if condition {
		in.refuse(why)
	}
}

// Program returns the name by which a command's first word is known, whatever
// its folder, and its case on a file system that ignores case.
func Program(word string) string {
	return strings.TrimSuffix(strings.ToLower(path.Base(word)), ".exe")
}

func (in *inspector) command(argv []string) {
	if len(argv) == 0 || in.err != nil {
		return
	}
	if in.depth > MaxDepth {
		in.fail(fmt.Errorf("it is wrapped more than %d deep; run the inner command directly", MaxDepth))
		return
	}
	if in.depth == 1 {
		in.line.Commands = append(in.line.Commands, argv)
	}
	in.depth++
	defer func() { in.depth-- }()
	in.Commands = append(in.Commands, argv)

	name := Program(argv[0])
	args := argv[1:]
	isGlob := name != "[" && strings.ContainsAny(name, "*?[")
	switch {
	case strings.Contains(name, Unknown), isGlob:
		in.fail(ErrOpaque)
	case name == "git":
		in.git(args)
	case strings.HasPrefix(name, "git-"):
		in.git(append([]string{name[len("git-"):]}, args...))
	default:
		in.destructive(name, args)
		in.files(name, args)
		in.launcher(name, args)
	}
}

// variable looks at a setting of the environment.
func (in *inspector) variable(name, value string) {
	switch {
	case oneOf(name, "PAGER EDITOR VISUAL GIT_PAGER GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_SSH_COMMAND GIT_EXTERNAL_DIFF"):
		in.script(value)
	case name == "GIT_CONFIG_PARAMETERS":
		in.fail(ErrOpaque)
	case strings.HasPrefix(name, "GIT_CONFIG_KEY_"):
		in.gitSetting(value, Unknown)
	}
}

// resolve returns name as seen from the workspace.
func (in *inspector) resolve(name string) string {
	if strings.HasPrefix(name, "/") || strings.HasPrefix(name, "~") || strings.HasPrefix(name, Unknown) {
		return path.Clean(name)
	}
	return path.Join(in.dir, name)
}

// refuseUnknowns refuses arguments that could turn out to be any option or file.
func (in *inspector) refuseUnknowns(program string, args []string) {
	for _, arg := range args {
		in.refuseIf(strings.HasPrefix(strings.TrimLeft(arg, "-"), Unknown),
			"what "+program+" would be given cannot be told from its text; spell out its arguments")
	}
}
