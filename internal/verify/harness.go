package verify

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/internal/toolchain"
)

// harness is what the test commands run before any test: scripts, package
// scripts and makefiles, as they were before the run.
type harness struct {
	dir         string
	original    func(path string) string
	files       map[string]bool
	scripts     []string        // of package.json
	taskRunners map[string]bool // those in use, by program
}

// taskFiles are the files that a task runner reads without being told.
var taskFiles = [...]struct{ program, names string }{
	{"make", "GNUmakefile makefile Makefile"},
	{"just", "justfile Justfile .justfile"},
	{"task", "Taskfile.yml Taskfile.yaml"},
	{"rake", "Rakefile"},
}

var (
	wrappers       = []string{"env", "exec", "uv", "poetry", "run"}
	interpreter    = text.Pattern(`^((ba|da|z|k)?sh|python[\d.]*|node|tsx|ruby|perl|php|pwsh|lua|bats)$`)
	shellExtension = text.Pattern(`\.(ba|da|z|k)?sh$`)
	scriptRunner   = text.Pattern(`^(npm|pnpm|yarn|run|run-[sp]|npm-run-all|turbo)$`)
	aboutTesting   = text.Pattern(`(?i)(^|/)(run[_-]?)?((self|unit)?tests?|checks?|verify|smoke|e2e|assert|expected|golden|lint|ci)([_.-][^/]*)?$`)
)

func (t *Trial) harness(original func(path string) string) *harness {
	h := &harness{
		dir:         t.suite.config.Workspace,
		original:    original,
		files:       map[string]bool{},
		taskRunners: map[string]bool{},
	}
	h.followCommand(".", t.suite.test)
	h.followCommand(".", t.suite.quick)
	return h
}

// runs reports whether a file is part of the harness.
func (h *harness) runs(name string) bool {
	for _, runner := range taskFiles {
		if h.taskRunners[runner.program] && slices.Contains(strings.Fields(runner.names), path.Base(name)) {
			return true
		}
	}
	return h.files[name] || h.taskRunners["make"] && isMakefile(name)
}

func isMakefile(name string) bool {
	return path.Ext(name) == ".mk" || strings.HasSuffix(strings.ToLower(name), "makefile")
}

// followCommand follows a command that runs in the folder cwd. The script that it
// runs is part of the harness; its other arguments may well be the code under test.
func (h *harness) followCommand(cwd string, argv []string) {
	for len(argv) > 0 && (strings.Contains(argv[0], "=") || slices.Contains(wrappers, argv[0])) {
		argv = argv[1:]
	}
	if len(argv) == 0 {
		return
	}
	if strings.Contains(argv[0], "/") {
		h.followFile(cwd, argv[0])
	}
	h.followPackageScript(toolchain.ScriptName(argv))
	if interpreter().MatchString(path.Base(argv[0])) {
		h.followInterpreter(cwd, argv)
	}
	h.followMentions(cwd, argv)
}

func (h *harness) followInterpreter(cwd string, argv []string) {
	first := 1 + slices.IndexFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if first == 0 {
		return
	}
	flag := argv[first-1]
	isShellLine := strings.HasSuffix(argv[0], "sh") && strings.HasPrefix(flag, "-") && strings.HasSuffix(flag, "c")
	switch {
	case flag == "-m" || flag == "--check":
	case isShellLine:
		h.followLine(cwd, argv[first])
	default:
		h.followFile(cwd, argv[first])
	}
}

// followLine follows a line of shell. A command whose output is piped or
// redirected is under test, and no part of the harness.
func (h *harness) followLine(cwd, line string) {
	for _, c := range shellCommands(line) {
		switch {
		case c.redirected:
			h.followMentions(cwd, c.words)
		case len(c.words) == 2 && c.words[0] == "cd":
			cwd = path.Join(cwd, c.words[1])
		default:
			h.followCommand(cwd, c.words)
		}
	}
}

func (h *harness) followPackageScript(name string) {
	if name == "" || slices.Contains(h.scripts, name) {
		return
	}
	scripts := toolchain.Scripts(h.original("package.json"))
	for _, name := range []string{name, "pre" + name, "post" + name} {
		h.scripts = append(h.scripts, name)
		h.followLine(".", scripts[name])
	}
}

func (h *harness) followFile(cwd, name string) {
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(h.dir, name)
		cwd = "."
	}
	name = path.Join(cwd, filepath.ToSlash(name))
	if !filepath.IsLocal(name) || h.files[name] {
		return
	}
	h.files[name] = true
	// Only in a shell script is a word a command or a path.
	content := h.original(name)
	if !isShellScript(name, content) {
		return
	}
	for _, c := range shellCommands(content) {
		h.followMentions(cwd, c.words)
		h.followMentions(path.Dir(name), c.words)
	}
}

func isShellScript(name, content string) bool {
	first, _, _ := strings.Cut(content, "\n")
	return shellExtension().MatchString(name) || strings.HasPrefix(first, "#!") && strings.Contains(first, "sh")
}

// followMentions follows the task runners in a command, and the files whose names
// speak of testing. A script names the code that it tests too, so the rest do not count.
func (h *harness) followMentions(cwd string, words []string) {
	inScripts := false // in a command that runs package scripts, whose options may come first
	for _, word := range words {
		if strings.ContainsAny(word, " \t\n") {
			h.followQuoted(cwd, word)
			continue
		}
		word = word[strings.LastIndexByte(word, '=')+1:]
		h.followTaskRunner(cwd, path.Base(word))
		if scriptRunner().MatchString(word) {
			inScripts = true
		} else if inScripts {
			h.followPackageScript(word)
		}
		if aboutTesting().MatchString(word) {
			h.followFile(cwd, word)
		}
	}
}

// followQuoted follows a text that may be a command itself, as for sh -c.
func (h *harness) followQuoted(cwd, line string) {
	for _, c := range shellCommands(line) {
		h.followMentions(cwd, slices.DeleteFunc(c.words, func(word string) bool { return word == line }))
	}
}

func (h *harness) followTaskRunner(cwd, program string) {
	for _, runner := range taskFiles {
		if runner.program != program || h.taskRunners[program] {
			continue
		}
		h.taskRunners[program] = true
		for name := range strings.FieldsSeq(runner.names) {
			// The file is no shell script, but most of its lines read as one.
			for line := range strings.Lines(h.original(path.Join(cwd, name))) {
				h.followQuoted(cwd, strings.TrimLeft(line, " \t@+-"))
			}
		}
	}
}
