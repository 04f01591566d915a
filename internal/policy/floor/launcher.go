package floor

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs the rest of its arguments.
type wrapper struct {
	valued      string // its options that take a value
	ownOperands int    // how many come before the command
}

func wrapperNamed(name string) (w wrapper, ok bool) {
	switch name {
	case "nohup", "setsid", "busybox", "toybox", "builtin", "unbuffer", "caffeinate", "chronic", "cross-env":
	case "sudo", "doas":
		w.valued = "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir --chroot --role --type"
	case "nice", "ionice":
		w.valued = "-n -c --adjustment --class --classdata"
	case "timeout", "gtimeout":
		w = wrapper{valued: "-k -s --kill-after --signal", ownOperands: 1}
	case "time":
		w.valued = "-f -o --format --output"
	case "strace", "ltrace":
		w.valued = "-o -e -s -p -u --output"
	case "exec":
		w.valued = "-a"
	case "stdbuf":
		w.valued = "-i -o -e --input --output --error"
	case "chroot", "taskset", "chrt":
		w.ownOperands = 1
	case "xvfb-run":
		w.valued = "-e -f -n -p -s -w --server-args --server-num"
	case "npx", "bunx", "pnpx", "npm exec", "pnpm exec", "pnpm dlx", "yarn exec", "yarn dlx":
		w.valued = "-p -c -w --package --call --workspace"
	case "uv run", "poetry run", "pipenv run", "pdm run", "bundle exec":
		w.valued = "-p --python --with --extra --group --package --project --directory"
	default:
		return w, false
	}
	return w, true
}

// launcher follows a program that starts other commands.
func (in *inspector) launcher(name string, args []string) {
	switch name {
	case "sh", "bash", "dash", "ash", "zsh", "ksh", "mksh", "fish", "csh", "tcsh":
		in.shell(args)
	case "source", ".":
		in.scriptFile(args)
	case "eval":
		in.script(strings.Join(parseLeading(args, "").operands, " "))
	case "watch":
		in.script(strings.Join(parseLeading(args, "-n --interval").operands, " "))
	case "trap":
		in.script(parseLeading(args, "").verb())
	case "su", "runuser", "script":
		scripts := optionValues(args, "-c --command")
		if len(scripts) == 0 {
			in.fail(ErrOpaque)
		}
		in.scripts(scripts)
	case "flock":
		a := parseLeading(parseLeading(args, "-w -E --timeout").after(1), "-c --command")
		in.scripts(a.values("-c --command"))
		in.command(a.operands)
	case "alias", "parallel":
		if len(args) > 0 {
			in.fail(ErrOpaque)
		}
	case "cd", "pushd":
		in.dir = in.resolve(parse(args, "").verb())
		in.Folders = append(in.Folders, in.dir)
	case "command":
		a := parseLeading(args, "")
		if !a.has("-v -V") {
			in.command(a.operands)
		}
	case "env":
		in.env(args)
	case "xargs":
		in.xargs(args)
	case "find":
		in.find(args)
	case "fd", "fdfind":
		i := slices.IndexFunc(args, func(arg string) bool { return oneOf(arg, "-x -X --exec --exec-batch") })
		if i >= 0 {
			in.command(append(slices.Clone(args[i+1:]), Unknown))
		}
	case "go":
		in.goTool(args)
	default:
		in.wrapped(name, args)
	}
}

func (in *inspector) scripts(texts []string) {
	for _, text := range texts {
		in.script(text)
	}
}

func (in *inspector) wrapped(name string, args []string) {
	w, ok := wrapperNamed(name)
	if !ok && len(args) > 0 {
		w, ok = wrapperNamed(name + " " + args[0])
		args = args[1:]
	}
	if !ok {
		return
	}
	a := parseLeading(args, w.valued)
	if oneOf("--call", w.valued) {
		in.scripts(a.values("-c --call"))
	}
	in.assigned(a.after(w.ownOperands))
}

// assigned inspects a command that may follow NAME=value words.
func (in *inspector) assigned(argv []string) {
	for ; len(argv) > 0; argv = argv[1:] {
		name, value, isAssignment := strings.Cut(argv[0], "=")
		if !isAssignment && name != "-" {
			break
		}
		in.variable(name, value)
	}
	in.command(argv)
}

func (in *inspector) env(args []string) {
	a := parseLeading(args, "-u -C -S -P -a --unset --chdir --split-string --argv0")
	if a.has("-S --split-string") {
		in.fail(ErrOpaque)
	}
	dir := in.dir
	for _, to := range a.values("-C --chdir") {
		in.dir = in.resolve(to)
	}
	in.assigned(a.operands)
	in.dir = dir
}

func (in *inspector) shell(args []string) {
	// A shell's options may also start with a plus.
	dashed := slices.Clone(args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "+") {
			dashed[i] = "-" + arg[1:]
		}
	}
	a := parseLeading(dashed, "--rcfile --init-file")
	// Each -o takes the next word, even from inside a cluster such as -oc.
	for named := len(a.values("-o -O")); named > 0 && len(a.operands) > 0; named-- {
		rest := parseLeading(a.after(1), "")
		named += len(rest.values("-o -O"))
		a.options = append(a.options, rest.options...)
		a.operands = rest.operands
	}
	switch {
	case a.has("-c --command"):
		in.script(a.verb())
	case a.has("--version --help -n"):
	case a.has("-s"):
		in.fail(ErrOpaque)
	default:
		in.scriptFile(a.operands)
	}
}

// scriptFile lets a shell run a file, but not its standard input, nor a word
// that could turn out to be -c.
func (in *inspector) scriptFile(args []string) {
	readsInput := len(args) == 0 || args[0] == "-" || strings.HasPrefix(args[0], "/dev/")
	couldBeOption := len(args) > 1 && args[0] == Unknown
	if readsInput || couldBeOption {
		in.fail(ErrOpaque)
		return
	}
	in.read(args[0])
}

func (in *inspector) xargs(args []string) {
	a := parseLeading(args, "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars")
	if len(a.operands) == 0 {
		return
	}
	if marks := a.values("-I -J -i --replace"); len(marks) > 0 {
		in.command(fill(a.operands, marks[0]))
	} else {
		in.command(append(slices.Clone(a.operands), Unknown, Unknown))
	}
}

func (in *inspector) find(args []string) {
	for len(args) > 0 {
		arg := args[0]
		args = args[1:]
		in.refuseIf(arg == "-delete", recursiveDelete)
		if oneOf(arg, "-exec -execdir -ok -okdir") {
			end := endOfExec(args)
			in.command(fill(args[:end], ""))
			args = args[end:]
		}
	}
}

// endOfExec returns the place of the ";" or the "+" of "{} +" that ends find's -exec.
func endOfExec(args []string) int {
	for i, arg := range args {
		followsMark := i > 0 && args[i-1] == "{}"
		if arg == ";" || (arg == "+" && followsMark) {
			return i
		}
	}
	return len(args)
}

// fill puts Unknown for each mark in argv, by default {}.
func fill(argv []string, mark string) []string {
	if mark == "" {
		mark = "{}"
	}
	filled := make([]string, len(argv))
	for i, word := range argv {
		filled[i] = strings.ReplaceAll(word, mark, Unknown)
	}
	return filled
}

// goTool follows the flags with which go starts a program of the caller's choice.
func (in *inspector) goTool(args []string) {
	for i, arg := range args {
		name, value, attached := strings.Cut(arg, "=")
		if !oneOf(name, "-exec --exec -toolexec --toolexec -vettool --vettool") {
			continue
		}
		if !attached && i+1 < len(args) {
			value = args[i+1]
		}
		if strings.Contains(value, Unknown) {
			in.command([]string{value})
		} else {
			in.script(value)
		}
	}
}
