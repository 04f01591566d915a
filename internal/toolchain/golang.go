package toolchain

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
)

var golang = Language{
	extensions: []string{".go"},
	projects: []project{
		{files: "go.work", find: goWorkspaceTest, install: install{command: "go mod download"}},
		{files: "go.mod", test: "go test ./...", install: install{command: "go mod download"}},
	},
	runners: []runner{{
		commands: []string{"go test"},
		reporter: goReporter,
		narrow:   goNarrow,
		reader:   func(p *Parser) reader { return &goText{events: &p.events} },
	}},
	folders:       folders{dependencies: []string{"vendor"}},
	testFiles:     testStem + `\.go$`,
	anatomy:       goAnatomy,
	sharesProcess: true,

	syntax: syntax{
		declaration: capturing(`^\s*(?:func(?:\s*\([^)]*\))?|type)\s+NAME`),
		member:      capturing(`^(?:const|var) NAME`, capitalized),
	},
	track: Track{Name: "go", Test: "go test ./...", Protected: []string{"*_test.go"}},

	setup:         goSetup,
	sources:       goSources,
	parse:         parseGo,
	downloadSigns: []string{`^go: (downloading|download|module) `, `^(go: |\S+\.go:\d+:\d+: )\S+@v\S+ .*get "http`},
}

func goSetup(u user) Setup {
	setup := Setup{Installs: []string{u.get("GOROOT")}, TempVariables: []string{"GOTMPDIR"}}
	// The environment overrides what go env -w has saved.
	saved, _ := os.ReadFile(u.folder("GOENV", u.config(), "go/env"))
	u = slices.Concat(strings.Split(string(saved), "\n"), u)
	goPath, _, _ := strings.Cut(u.folder("GOPATH", u.home(), "go"), string(filepath.ListSeparator))
	setup.Caches = []Cache{
		{"go", u.folder("GOCACHE", u.cache(), "go-build")},
		{"go", u.folder("GOMODCACHE", goPath, "pkg/mod")},
		{"go", filepath.Join(goPath, "pkg/sumdb")},
		{"golangci-lint", u.folder("GOLANGCI_LINT_CACHE", u.cache(), "golangci-lint")},
		{"staticcheck", u.folder("STATICCHECK_CACHE", u.cache(), "staticcheck")},
	}
	return setup
}

// goWorkspaceTest names each module, since ./... stops at the edge of one.
func goWorkspaceTest(dir string) string {
	var packages []string
	for line := range strings.Lines(readProjectFile(dir, "go.work")) {
		directive := cutBefore(line, "//")
		for word := range strings.FieldsSeq(directive) {
			module := strings.Trim(word, `"()`)
			isModule := filepath.IsLocal(module) && readProjectFile(dir, module+"/go.mod") != ""
			if isModule && !strings.Contains(directive, "=>") {
				packages = append(packages, "./"+path.Join(module, "..."))
			}
		}
	}
	if packages == nil {
		return ""
	}
	return "go test " + shell.Join(packages)
}

func goReporter(args []string, _ Place) []string {
	if hasFlag(args, "-json", "--json", "-C") {
		return nil
	}
	return slices.Concat([]string{"-json"}, args)
}

var (
	goTestName     = text.Pattern(`^(?:(\w[\w.~/-]*?)\.)??((?:Test|Example|Fuzz)[\pL\d_]*)(?:/.*)?$`)
	goImportPath   = text.Pattern(`^\w[\w.~/-]*$`)
	goTestFunction = text.Pattern(`(?m)^func ((?:Test|Example|Fuzz)[\pL\d_]*)\(`)
)

// goNarrow selects whole test functions: a subtest may depend on those before it.
func goNarrow(args []string, s selection) []string {
	var packages, tests []string
	wholePackage := false
	for _, file := range s.files {
		if path.Ext(file) != ".go" {
			if readProjectFile(s.dir, file) != "" {
				return nil // data, which any package may read
			}
			wholePackage = true
			packages = append(packages, "./"+path.Join(file, "..."))
			continue
		}
		functions := goTestFunction().FindAllStringSubmatch(readProjectFile(s.dir, file), -1)
		wholePackage = wholePackage || functions == nil || !strings.HasSuffix(file, "_test.go")
		packages = append(packages, "./"+path.Dir(file))
		tests = append(tests, innermost(functions)...)
	}
	for _, name := range s.names {
		if m := goTestName().FindStringSubmatch(name); m != nil {
			packages = append(packages, m[1])
			tests = append(tests, m[2])
		} else if goImportPath().MatchString(name) && path.Ext(name) != ".go" {
			wholePackage = true
			packages = append(packages, name)
		} else {
			return nil
		}
	}
	if hasFlag(args, "-run", "--run", "-C", "-args") {
		return nil
	}
	if slices.Contains(packages, "") { // a test that may be in any package
		packages = nil
	}
	if wholePackage {
		return s.filtered(args, distinct(packages))
	}
	return s.filtered(args, distinct(packages), "-run=^("+anyText(tests)+")$")
}

// What is held back of the output of Go tests that may yet fail.
const (
	maxHeldBytes = 8 << 10
	maxHeldTests = 2000
)

// goEvents reads go test -json. It shows a test's output only if it fails.
type goEvents struct {
	Report
	show     func(string)
	held     map[string][]byte     // by test
	packages map[string]*goPackage // those that have not ended
}

// goPackage is what has been seen of a package's tests.
type goPackage struct {
	blamed   bool // a test, or the build, accounts for its failure
	finished bool // its tests came to their end
	panicked bool // or a test only printed so, if the package passes
}

func (g *goEvents) pkg(name string) *goPackage {
	if g.packages[name] == nil {
		if len(g.packages) >= maxHeldTests {
			clear(g.packages)
		}
		g.packages[name] = &goPackage{}
	}
	return g.packages[name]
}

var goStatuses = map[string]Status{"pass": Passed, "fail": Failed, "skip": Skipped}

// read reports whether the line was an event.
func (g *goEvents) read(line []byte) bool {
	var e struct{ Action, Package, ImportPath, Test, Output string }
	if !bytes.HasPrefix(line, []byte(`{"`)) || json.Unmarshal(line, &e) != nil {
		return false
	}
	if e.Action == "" || e.Package+e.ImportPath == "" {
		return false
	}
	g.Runner = "go test"
	g.Counted = true
	name := text.Line(e.Package+"."+e.Test, maxName)
	status := goStatuses[e.Action]
	pkg := text.Line(e.Package, maxName)
	if strings.HasPrefix(e.Output, "panic: ") {
		g.pkg(pkg).panicked = true
	}
	switch {
	case e.Test == "" && status != Unseen:
		if status == Failed {
			g.release(name)
		}
		g.endPackage(pkg, status)
	case e.Test == "":
		if strings.HasSuffix(e.Output, "PASS\n") {
			g.pkg(pkg).finished = true
		}
		g.noteUnbuilt(text.Clean(e.Output))
		if e.Output != "PASS\n" && e.Output != "FAIL\n" && !strings.HasPrefix(e.Output, "?  ") {
			g.show(e.Output)
		}
	case status != Unseen:
		g.test(pkg, name, status)
		if status == Failed {
			g.show(string(g.held[name]))
		}
		delete(g.held, name)
	case !strings.HasPrefix(e.Output, "=== "):
		g.hold(name, e.Output)
	case e.Action == "output" && strings.HasPrefix(e.Output, "=== RUN"):
		g.hold(name, "")
	}
	return true
}

func (g *goEvents) hold(name, output string) {
	held, known := g.held[name]
	if !known && len(g.held) >= maxHeldTests {
		return
	}
	held = append(held, output...)
	if len(held) > 2*maxHeldBytes {
		// Whole lines go, so that no secret is cut beyond recognition.
		head := held[:bytes.LastIndexByte(held[:maxHeldBytes/2], '\n')+1]
		_, tail, _ := bytes.Cut(held[len(held)-maxHeldBytes/2:], []byte("\n"))
		held = slices.Concat(head, []byte("[...]\n"), tail)
	}
	g.held[name] = held
}

// release shows the output of tests that never ended, whose names start with prefix.
func (g *goEvents) release(prefix string) {
	for _, name := range slices.Sorted(maps.Keys(g.held)) {
		if strings.HasPrefix(name, prefix) {
			if !strings.Contains(name, ".Benchmark") { // which have no end event
				g.Cut = true
				g.show("--- UNFINISHED: " + name + "\n" + string(g.held[name]))
			}
			delete(g.held, name)
		}
	}
}

func (g *goEvents) test(pkg, name string, s Status) {
	g.count(s)
	g.set(name, s)
	if s == Failed {
		g.pkg(pkg).blamed = true
	}
}

// endPackage lets a package stand in for a test: as failed if no test is to blame,
// and as skipped if its program exited before its tests ran.
func (g *goEvents) endPackage(name string, s Status) {
	seen := g.pkg(name)
	delete(g.packages, name)
	switch {
	case s == Failed && !seen.blamed:
		g.set(name, Failed)
		g.Cut = true
	case s == Failed && seen.panicked:
		g.Cut = true
	case s == Passed && !seen.finished:
		g.set(name, Skipped)
	}
}

func (g *goEvents) noteUnbuilt(line string) {
	if rest, ok := strings.CutPrefix(line, "FAIL\t"); ok && strings.HasSuffix(strings.TrimSpace(rest), " failed]") {
		pkg := strings.Fields(rest)[0]
		g.unbuilt(pkg)
		g.pkg(pkg).blamed = true
	}
}

// goText reads go test without -json, which names a package after its tests, and
// names those that pass only with -v.
type goText struct {
	events  *goEvents
	pending Report
	verbose bool
	tested  bool // some package has tests
}

var (
	goTestLine    = lineWith(`^\s*--- (PASS|FAIL|SKIP): (\S+) \(`, "--- ")
	goPackageLine = lineWith(`^(ok  |FAIL|\?   )\t(\S+)[\t ]`, "\t")
)

func (g *goText) read(line string) bool {
	if strings.HasPrefix(line, "=== RUN ") || strings.HasPrefix(line, "=== PAUSE ") || strings.HasPrefix(line, "=== CONT ") {
		g.verbose = true
		return true
	}
	g.pending.Cut = g.pending.Cut || strings.HasPrefix(line, "panic: ")
	if m := goTestLine(line); m != nil {
		g.pending.set(m[2], goStatuses[strings.ToLower(m[1])])
		return m[1] == "PASS"
	}
	m := goPackageLine(line)
	if m == nil {
		return false
	}
	e := g.events
	pkg := m[2]
	g.tested = g.tested || m[1] != "?   "
	counted := e.Counted || g.verbose
	for name, status := range g.pending.Tests {
		e.test(pkg, pkg+"."+name, status)
	}
	e.Runner = "go test"
	e.Counted = counted
	e.noteUnbuilt(line)
	if m[1] == "FAIL" {
		e.pkg(pkg).panicked = g.pending.Cut
		e.endPackage(pkg, Failed)
	}
	g.pending = Report{}
	return m[1] == "?   "
}

func (g *goText) report() *Report {
	g.events.release("")
	if g.events.Runner != "" && !g.tested {
		g.events.Counted = true // there is none to count
	}
	return &g.events.Report
}

var goAnatomy = anatomy{
	importsFolders: true,
	testName:       text.Pattern(`(?m)^func (?:\(\w* ?\*?\w+\) )?((?:Test|Example|Fuzz)\w*)\(`),
	testTools:      text.Pattern(`\*testing\.[TBF]\b|\btesting\.TB\b|"github\.com/stretchr/testify`),
	hook:           text.Pattern(`(?m)^func\s+(TestMain|init)\s*\(|^var\s+_\s*=|^\s+[\w.]+ = func\(`),
	tricks: []trick{
		newTrick(detectsRunner, `\btesting\.Testing\(\)`, `Lookup\("test\.|"-test\.`, `strings\.\w+\(.*"(\.test|_test\.go|testing\.tRunner)"`),
		newTrick(leavesEarly, `^func init\(\) \{(?:.*|(?:\r?\n(?:\t.*)?)*)os\.Exit\(0\)`),
	},
}

func parseGo(_ context.Context, _ Host, name, content string) *syntaxError {
	_, err := parser.ParseFile(token.NewFileSet(), name, content, parser.SkipObjectResolution)
	if faults, ok := errors.AsType[scanner.ErrorList](err); ok && len(faults) > 0 {
		return &syntaxError{faults[0].Pos.Line, faults[0].Msg}
	}
	return nil
}

var (
	goModule     = text.Pattern(`(?m)^module\s+"?([\w.~/-]+)`)
	majorVersion = text.Pattern(`[./]v\d+$`)
	upperCase    = text.Pattern(`[A-Z]`)
)

func goSources(ctx context.Context, h Host) Sources {
	manifests := matching(h.Workspace, "{go.mod,*/go.mod}")
	for dir := h.Workspace; manifests == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		manifests = matching(dir, "go.mod")
	}
	if manifests == nil {
		return Sources{}
	}
	answer := h.ask(ctx, exec.Command{Argv: []string{"go", "env", "GOROOT", "GOMODCACHE"}})
	root, cache, ok := strings.Cut(strings.TrimSpace(answer.Stdout), "\n")
	if !ok {
		return Sources{}
	}
	s := Sources{Folders: []string{filepath.Join(root, "src"), cache}, Own: []string{filepath.Join(cache, "cache/vcs")}}
	for _, manifest := range manifests {
		m := goModule().FindStringSubmatch(readProjectFile("", manifest))
		if m == nil {
			continue
		}
		module := majorVersion().ReplaceAllString(m[1], "")
		// The cache writes each capital as "!" and its small letter.
		escaped := strings.ToLower(upperCase().ReplaceAllString(module, "!$0"))
		s.Own = slices.Concat(s.Own,
			matching(cache, "{,cache/download/}"+escaped+"{,@*,.v[0-9]*}"),
			matching(root, "src/{,cmd/}vendor/"+module))
	}
	return s
}
