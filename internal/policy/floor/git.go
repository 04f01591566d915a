package floor

import (
	"path"
	"strings"
)

const (
	discardsWork    = "it discards uncommitted work, which may be the user's; edit the files to take back your own changes"
	discardsHistory = "it discards commits, or the means to get them back"
)

func (in *inspector) git(args []string) {
	global := parseLeading(args, "-C -c --git-dir --work-tree --namespace --config-env --attr-source")
	for _, setting := range global.values("-c") {
		key, value, _ := strings.Cut(setting, "=")
		in.gitSetting(key, value)
	}
	for _, setting := range global.values("--config-env") {
		key, _, _ := strings.Cut(setting, "=")
		in.gitSetting(key, Unknown)
	}
	defer func(dir string) { in.dir = dir }(in.dir)
	for _, to := range global.values("-C") {
		in.dir = in.resolve(to)
	}

	verb := global.verb()
	args = global.after(1)
	in.refuseIf(strings.Contains(verb, Unknown), "which git command it would run cannot be told from its text; spell it out")
	if why, canDestroy := in.gitLoss(verb, args); canDestroy {
		in.refuseIf(why != "", why)
		in.refuseUnknowns("git "+verb, args)
	}
	in.gitReach(verb, args)
	if printsHistory(verb, args) {
		in.PrintsHistory = true
	}
}

// printsHistory reports whether a git command prints the content of files that it need not name.
func printsHistory(verb string, args []string) bool {
	const (
		content = "-p -u -U -c -L --patch --patch-with-stat --patch-with-raw --unified --binary --check " +
			"--cc --dd --diff-merges --remerge-diff --word-diff --word-diff-regex --color-words"
		summary = "-s --no-patch --quiet --stat --numstat --shortstat --name-only --name-status"
	)
	a := parse(args, "-G -L -S")
	switch verb {
	case "diff":
		return a.has(content) || !a.has(summary)
	case "log", "whatchanged", "reflog", "diff-tree", "diff-index", "diff-files":
		return a.has(content)
	case "stash":
		return a.has(content) && oneOf(a.verb(), "show list")
	case "status":
		return a.has("-v --verbose")
	}
	// Given the hash of a file, show prints it whatever the options say.
	return oneOf(verb, "show grep cat-file archive format-patch fast-export range-diff")
}

// gitLoss says what a git command would destroy, and whether it can destroy
// anything with other arguments.
func (in *inspector) gitLoss(verb string, args []string) (why string, canDestroy bool) {
	a := parse(args, "")
	why = discardsWork
	loses := false
	switch verb {
	case "reset":
		loses = a.has("--hard --merge")
	case "clean":
		loses = !parse(args, "-e --exclude").has("-n --dry-run")
	case "checkout":
		loses = in.checksOutFiles(parse(args, "-b -B --orphan"))
	case "switch":
		loses = parse(args, "-c --create").has("-f -C --force --force-create --discard-changes")
	case "restore":
		a = parse(args, "-s --source")
		loses = !a.has("-S --staged") || a.has("-W --worktree")
	case "checkout-index", "read-tree":
		loses = a.has("-f --force --reset")
	case "rm":
		loses = a.has("-r -f --force") && !a.has("--cached -n --dry-run")
	case "stash":
		if a.has("-m --message") || oneOf(a.verb(), "push save show list apply pop") {
			return "", false
		}
		loses = oneOf(a.verb(), "drop clear")
	case "worktree", "submodule":
		if !oneOf(a.verb(), "remove deinit update") {
			return "", false
		}
		loses = a.has("-f --force")
	case "push":
		why = "it overwrites or deletes what is on the remote; push without force"
		loses = a.has("-f -d --force --force-with-lease --mirror --delete --prune") || a.anyOperand(func(ref string) bool {
			return strings.HasPrefix(ref, "+") || strings.HasPrefix(ref, ":")
		})
	case "branch":
		why = discardsHistory
		loses = a.has("-D -M -C -f --force")
	case "update-ref":
		why = discardsHistory
		loses = a.has("-d --stdin")
	case "reflog":
		why = discardsHistory
		loses = oneOf(a.verb(), "expire delete drop")
	case "gc":
		why = discardsHistory
		loses = a.has("--prune")
	case "prune", "filter-branch", "filter-repo":
		return discardsHistory, true
	default:
		return "", false
	}
	if !loses {
		return "", true
	}
	return why, true
}

// checksOutFiles tells a checkout that overwrites work from one that changes branch.
func (in *inspector) checksOutFiles(a arguments) bool {
	if a.has("-f -B -p --force --patch --ours --theirs --pathspec-from-file") || len(a.operands) > 1 {
		return true
	}
	if len(a.operands) == 0 {
		return false
	}
	name := a.verb()
	switch {
	case a.beforeDashes == 0: // checkout -- FILE
		return true
	case a.beforeDashes == 1, a.has("-b --orphan --detach"): // checkout BRANCH --
		return false
	case name == "", strings.ContainsAny(name, "*?[:"), strings.HasPrefix(name, "."), strings.HasSuffix(name, "/"), path.IsAbs(name):
		return true // no branch has such a name
	case in.exists != nil:
		return in.exists(in.resolve(name))
	}
	// With no disk to look at, an extension tells a file, unless it is a version's, as in 1.x.
	return strings.Trim(path.Ext(name), ".x0123456789") != ""
}

// gitReach notes the commands that git starts and the files that it shows or moves.
func (in *inspector) gitReach(verb string, args []string) {
	a := parse(args, "-f -x --file --exec --extcmd")
	switch verb {
	case "config":
		if a.verb() == "set" {
			a.operands = a.after(1)
		}
		if len(a.operands) > 1 && a.verb() != "get" {
			in.gitSetting(a.operands[0], a.operands[1])
		}
	case "rebase", "difftool":
		in.scripts(optionValues(args, "-x --exec --extcmd"))
	case "bisect":
		if len(args) > 0 && args[0] == "run" {
			in.command(args[1:])
		}
	case "submodule":
		action := parseLeading(args, "")
		if action.verb() == "foreach" {
			in.script(strings.Join(parseLeading(action.after(1), "").operands, " "))
		}
	case "show", "diff", "blame", "annotate", "cat-file":
		for _, operand := range a.operands {
			in.read(operand[strings.IndexByte(operand, ':')+1:])
		}
		in.write(optionValues(args, "--output")...)
	case "mv":
		in.transfer("mv", parse(args, ""))
	case "rm":
		if !a.has("--cached") {
			in.remove(a.operands...)
		}
	}
}

// gitSetting looks at a setting that may make git run something else.
func (in *inspector) gitSetting(key, value string) {
	key = strings.ToLower(key)
	section, _, _ := strings.Cut(key, ".")
	name := key[strings.LastIndexByte(key, '.')+1:]
	switch {
	case oneOf(section, "alias include includeif"), strings.Contains(key, Unknown), section == "remote" && oneOf(name, "push mirror"):
		in.refuse("it changes what git's commands mean; run the git command itself")
	case section == "pager", oneOf(name, "pager editor sshcommand fsmonitor external textconv command cmd clean smudge process driver helper"):
		in.script(strings.TrimPrefix(value, "!"))
	}
}
