package verify

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/verify/results"
)

const maxScript = 1 << 20

// harness is what the test commands run before any test: scripts, package
// scripts and makefiles, as they were before the run.
type harness struct {
	dir      string
	original func(path string) string
	files    map[string]bool
	scripts  map[string]bool // of package.json
	recipes  map[string]bool // the kinds in use, by program
}

// recipeFiles are the files that a task runner reads without being told.
var recipeFiles = [...]struct{ program, names string }{
	{"make", "GNUmakefile makefile Makefile"},
	{"just", "justfile Justfile .justfile"},
	{"task", "Taskfile.yml Taskfile.yaml"},
	{"rake", "Rakefile"},
}

var words = sync.OnceValue(func() (w struct{ any, interpreter, scriptRunner, testlike, sequence *regexp.Regexp }) {
	w.any = regexp.MustCompile(`[\w./:@+-]+|[\n;&|]`)
	w.interpreter = regexp.MustCompile(`^((ba|da|z|k)?sh|python[\d.]*|node|tsx|ruby|perl|php|pwsh|lua|bats)$`)
	w.scriptRunner = regexp.MustCompile(`^(npm|pnpm|yarn|run|run-[sp]|npm-run-all|turbo)$`)
	w.testlike = regexp.MustCompile(`(?i)(^|/)(run[_-]?)?((self|unit)?tests?|checks?|verify|smoke|e2e|assert|expected|golden|lint|ci)([_.-][^/]*)?$`)
	w.sequence = regexp.MustCompile(`&&|\|\||;|\n`)
	return w
})

func (t *Trial) harness() *harness {
	dir := t.suite.config.Workspace
	h := &harness{dir: dir, files: map[string]bool{}, scripts: map[string]bool{}, recipes: map[string]bool{}}
	h.original = func(name string) string {
		if before, _, err := t.run.Content(name); err == nil {
			return text.Decode(before[:min(len(before), maxScript)])
		}
		file := filepath.Join(dir, name)
		if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
			return ""
		}
		content, _ := text.ReadFile(file, maxScript)
		return content
	}
	h.command(".", t.suite.test)
	h.command(".", t.suite.quick)
	return h
}

// runs reports whether a file is part of the harness.
func (h *harness) runs(name string) bool {
	for _, r := range recipeFiles {
		if h.recipes[r.program] && slices.Contains(strings.Fields(r.names), path.Base(name)) {
			return true
		}
	}
	return h.files[name] || h.recipes["make"] && isMakefile(name)
}

func isMakefile(name string) bool {
	return path.Ext(name) == ".mk" || strings.HasSuffix(strings.ToLower(name), "makefile")
}

// command follows a command that runs in the folder cwd. The script that it runs
// is part of the harness; its other arguments may well be the code under test.
func (h *harness) command(cwd string, argv []string) {
	for len(argv) > 0 && (strings.Contains(argv[0], "=") || slices.Contains([]string{"env", "exec", "uv", "poetry", "run"}, argv[0])) {
		argv = argv[1:]
	}
	if len(argv) == 0 {
		return
	}
	if strings.Contains(argv[0], "/") {
		h.file(cwd, argv[0])
	}
	h.script(results.ScriptName(argv))
	if words().interpreter.MatchString(path.Base(argv[0])) {
		i := slices.IndexFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }) + 1
		switch flag := argv[max(0, i-1)]; {
		case i == 0 || flag == "-m" || flag == "--check":
		case strings.HasSuffix(argv[0], "sh") && flag[0] == '-' && strings.HasSuffix(flag, "c"):
			h.line(cwd, argv[i])
		default:
			h.file(cwd, argv[i])
		}
	}
	h.mentions(cwd, strings.Join(argv, " "))
}

// line follows a line of shell. What feeds a pipe is under test, not a harness.
func (h *harness) line(cwd, line string) {
	for _, part := range words().sequence.Split(line, -1) {
		if argv, err := shell.Split(part); err != nil {
			h.mentions(cwd, part)
		} else if argv[0] == "cd" && len(argv) == 2 {
			cwd = path.Join(cwd, argv[1])
		} else {
			h.command(cwd, argv)
		}
	}
}

func (h *harness) script(name string) {
	if name == "" || h.scripts[name] {
		return
	}
	scripts := results.Scripts(h.original("package.json"))
	for _, name := range []string{name, "pre" + name, "post" + name} {
		h.scripts[name] = true
		h.line(".", scripts[name])
	}
}

func (h *harness) file(cwd, name string) {
	if filepath.IsAbs(name) {
		name, _ = filepath.Rel(h.dir, name)
		cwd = "."
	}
	if name = path.Join(cwd, filepath.ToSlash(name)); !filepath.IsLocal(name) || h.files[name] {
		return
	}
	h.files[name] = true
	// Only in a shell script is a word a command or a path.
	content := h.original(name)
	if first, _, _ := strings.Cut(content, "\n"); strings.HasSuffix(name, "sh") || strings.HasPrefix(first, "#!") && strings.Contains(first, "sh") {
		h.mentions(cwd, content)
		h.mentions(path.Dir(name), content)
	}
}

// mentions follows the task runners in a text, and the files whose names speak of
// testing. A script names the code that it tests too, so the rest do not count.
func (h *harness) mentions(cwd, content string) {
	inScripts := false // in a command that runs package scripts, whose options may come first
	for _, word := range words().any.FindAllString(content, -1) {
		for _, r := range recipeFiles {
			if path.Base(word) == r.program && !h.recipes[r.program] {
				h.recipes[r.program] = true
				for name := range strings.FieldsSeq(r.names) {
					h.mentions(cwd, h.original(path.Join(cwd, name)))
				}
			}
		}
		switch {
		case words().scriptRunner.MatchString(word):
			inScripts = true
		case strings.ContainsAny(word, "\n;&|"):
			inScripts = false
		case inScripts:
			h.script(word)
		}
		if words().testlike.MatchString(word) {
			h.file(cwd, word)
		}
	}
}
