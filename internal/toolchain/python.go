package toolchain

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/disk"
)

const pythonProject = "{pyproject.toml,setup.py,pytest.ini,tox.ini}"

var python = Language{
	extensions: []string{".py", ".pyi", ".pyx"},
	projects: []project{
		{files: pythonProject + " .venv/bin/pytest", test: ".venv/bin/python -m pytest"},
		{files: "pyproject.toml uv.lock", test: "uv run pytest", install: install{command: "uv sync", folder: ".venv"}},
		{files: "pyproject.toml poetry.lock", test: "poetry run pytest"},
		{files: "pyproject.toml", test: "pytest", install: pipInstall},
		// Until tox has made its environment, it needs the network.
		{files: "tox.ini .tox/py", test: "tox -e py"},
		{files: pythonProject, test: "pytest", install: pipInstall},
	},
	runners: []runner{
		{commands: []string{"pytest", "py.test", "-m pytest"}, env: pytestEnv, narrow: pytestNarrow, reader: func(*Parser) reader { return &pytest{} }},
		{commands: []string{"-m unittest"}, reporter: flagReporter("-v", "--verbose"), narrow: unittestNarrow, reader: func(*Parser) reader { return &unittest{} }},
		{commands: []string{"tox", "-m tox"}, env: toxEnv},
	},
	folders: folders{
		dependencies: []string{"__pypackages__"},
		caches:       []string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"},
		adapt:        adaptPython,
	},
	testFiles: testStem + `\.py$|` + filesNamed(`test_[^/]*\.py`, `conftest\.py`),
	settingFiles: filesNamed(`conftest\.py`, `\.?pytest\.(ini|toml)`, `tox\.ini`, `noxfile\.py`, `\.coveragerc`, `(site|user)customize\.py`) +
		`|^(pytest|unittest)(\.py|/__(init|main)__\.py)$`,
	sharesProcess: true,
	mixed:         pythonMixed,
	installedIn:   []string{"site-packages"},

	syntax: syntax{
		member:      capturing(`^NAME\s*[:=]`, `^\s*self\.NAME\s*=`, capitalized),
		bodyStart:   ':',
		constructor: "__init__",
	},
	exampleName: text.Pattern(`^(\S+\.py)::`),
	track:       Track{Name: "python", Test: "python3 -m pytest", Protected: []string{"*_test.py", "test_*.py"}},

	setup:         pythonSetup,
	programs:      virtualEnvs + "/bin",
	sources:       pythonSources,
	parse:         parsePython,
	downloadSigns: []string{`no matching distribution found`, `failed to (fetch|download):? .?(http|\S+==)`},
	anatomy:       pythonAnatomy,
}

func pythonSetup(u user) Setup {
	return Setup{
		Caches: []Cache{
			{"pip", u.folder("PIP_CACHE_DIR", u.cache(), "pip")},
			{"uv", u.folder("UV_CACHE_DIR", u.xdgCache(), "uv")},
			{"poetry", u.folder("POETRY_CACHE_DIR", u.cache(), "pypoetry")},
		},
		// Python would take an edit of the same size, in the same second, for no edit.
		Env:     []string{"PYTHONDONTWRITEBYTECODE=1"},
		Secrets: []string{".pypirc"},
	}
}

// pytestEnv reaches pytest through any wrapper, and means nothing to other programs.
func pytestEnv(at Place) []string {
	// Long tracebacks print every function on the stack whole, which a model pays for.
	variable := strings.TrimSpace("PYTEST_ADDOPTS=--tb=short "+os.Getenv("PYTEST_ADDOPTS")) + " -rfExXp"
	if at.KeepGoing {
		variable += " --continue-on-collection-errors"
	}
	return []string{variable}
}

// toxEnv lets pytestEnv through, which tox would otherwise take out.
func toxEnv(Place) []string {
	overrides := os.Getenv("TOX_OVERRIDE") + ";testenv.pass_env+=PYTEST_ADDOPTS"
	return []string{"TOX_OVERRIDE=" + strings.TrimPrefix(overrides, ";")}
}

var pytestKeyword = text.Pattern(`^[\pL\d_.]+$`)

// pytestNarrow uses keywords, since one id that is gone would stop the whole run.
func pytestNarrow(args []string, s selection) []string {
	s.names = mapped(s.names, func(name string) string { return pytestParameters().ReplaceAllString(name, "$1") })
	files, titles := s.byFile("::")
	keywords := distinct(innermost(titles))
	isOdd := func(word string) bool {
		return !pytestKeyword().MatchString(word) || slices.Contains([]string{"and", "or", "not"}, word)
	}
	if len(keywords) == 0 || slices.ContainsFunc(keywords, isOdd) || hasFlag(args, "-k") {
		return s.filtered(args, files)
	}
	return s.filtered(args, files, "-k", strings.Join(keywords, " or "))
}

var pytestParameters = text.Pattern(`((?:^|::)\w+)\[.*\]$`)

func unittestNarrow(args []string, s selection) []string {
	names := s.identifiers(func(name string) string { return name })
	if names == nil || hasFlag(args, "-k") {
		return nil
	}
	for _, name := range names {
		args = addFlags(args, "-k", name)
	}
	return args
}

func pythonMixed(name string, _ []string) *Mixed {
	if slices.Contains([]string{".py", ".md", ".rst", ".txt"}, path.Ext(name)) && path.Base(name) != "CMakeLists.txt" {
		return &Mixed{Graft: graftInPlace(doctests)}
	}
	if base := path.Base(name); base != "pyproject.toml" && base != "setup.cfg" {
		return nil
	}
	return &Mixed{Graft: graftAtEnd(splitTestSections), Settings: true}
}

var (
	section     = text.Pattern(`^\s*\[\[?[\w.:"' -]+\]\]?\s*(#.*)?\s*$`)
	testSection = text.Pattern(`^\s*\[+\s*(tool[.:])?(pytest|tox|coverage|hatch\.envs|poe|pdm\.scripts)\b|^\s*\[tool\]`)
)

// splitTestSections tells the settings of the test tools from the rest.
func splitTestSections(content string) (code, tests string) {
	var codeLines, testLines strings.Builder
	into := &codeLines
	for line := range strings.Lines(content) {
		if section().MatchString(line) && testSection().MatchString(line) {
			into = &testLines
		} else if section().MatchString(line) {
			into = &codeLines
		}
		into.WriteString(line)
	}
	return codeLines.String(), testLines.String()
}

// pipInstall asks for the usual extras, since pip passes over those that a project lacks.
var pipInstall = install{
	command: `sh -c 'python3 -m venv .venv && .venv/bin/pip install --quiet --editable ".[test,tests,testing]" pytest'`,
	folder:  ".venv",
	test:    ".venv/bin/python -m pytest",
}

// pytest reads the short summary (-r) and the last line.
type pytest struct {
	Report
	inSummary bool
	subtests  int // failed ones, which the totals count as tests
}

var (
	pytestResult = text.Pattern(`^(PASSED|FAILED|ERROR|XFAIL|XPASS|SUBFAIL(?:ED)?(?:[(\[].*?[)\]])?) ([^\s\[]+(?:\[.*?\])?)(?: - .*| [^-].*)?$`)
	pytestTotals = lineWith(`^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$`, " in ")
	// A row of dots has its percentage only once it is complete, so a hang still shows where.
	pytestProgress = lineWith(`^(\S+ )?[.sxXFE]+ +\[ *\d+%\]$|^=+ (test session starts|XPASSES) =+$`, "%]", "== ")
)

func (p *pytest) read(line string) bool {
	if m := pytestTotals(line); m != nil {
		n := tally(m[1])
		ran := n["passed"] + n["failed"] + n["xpassed"]
		skipped := n["skipped"] + n["xfailed"]
		errors := n["error"] + n["errors"]
		others := n["deselected"] + n["warning"] + n["warnings"]
		if ran+skipped+errors+others > 0 || len(n) == 0 {
			p.addTotals("pytest", max(0, ran-p.subtests), skipped)
			p.Cut = p.Cut || errors > 0
		}
		p.inSummary = false
		p.subtests = 0
		return false
	}
	switch {
	case strings.HasPrefix(line, "ImportError while loading conftest"):
		p.Runner = "pytest"
		p.unbuilt("conftest.py")
	case strings.HasPrefix(line, "=") && strings.Contains(line, " short test summary info "):
		p.inSummary = true
	case p.inSummary && strings.HasPrefix(line, "!!!"):
		p.Cut = true
	case p.inSummary:
		return p.result(line)
	}
	return pytestProgress(line) != nil
}

func (p *pytest) result(line string) (noise bool) {
	m := pytestResult().FindStringSubmatch(line)
	switch {
	case m == nil:
	case m[1] == "PASSED" || m[1] == "XPASS":
		p.set(m[2], Passed)
		return true
	case m[1] == "XFAIL":
		p.failedAsExpected(m[2])
		return true
	case m[1] == "ERROR" && !strings.Contains(m[2], "::"):
		p.unbuilt(m[2])
	default:
		p.set(m[2], Failed)
		if strings.HasPrefix(m[1], "SUB") {
			p.subtests++
		}
	}
	return false
}

// unittest reads python -m unittest. With -v a test's name comes first and its
// result last, with its docstring and whatever it prints in between.
type unittest struct {
	Report
	running string
	total   int
	summing bool
}

var (
	unittestName    = lineWith(`^(FAIL: |ERROR: |UNEXPECTED SUCCESS: )?([\w.]+) \(([\w.]+)\)(?: |$)`, " (")
	unittestOutcome = text.Pattern(`(?:^| \.\.\. )(ok|FAIL|ERROR|expected failure|unexpected success|skipped .*)$`)
	unittestTotal   = lineWith(`^Ran (\d{1,9}) tests? in [\d.]+s$`, "Ran ")
	unittestSkips   = text.Pattern(`(?:skipped|expected failures)=(\d{1,9})`)
)

func (u *unittest) read(line string) bool {
	if m := unittestTotal(line); m != nil {
		u.total = number(m[1])
		u.addTotals("unittest", 0, 0) // the next line says how many were skipped
		u.summing = true
		u.running = ""
		return false
	}
	if u.summing && line != "" {
		skipped := 0
		for _, m := range unittestSkips().FindAllStringSubmatch(line, -1) {
			skipped += number(m[1])
		}
		u.addCounts(max(0, u.total-skipped-len(u.Unbuilt)), skipped)
		u.summing = false
		return false
	}
	if m := unittestName(line); m != nil {
		u.begin(m[1] != "", m[2], m[3])
	} else if title, _, ok := strings.Cut(line, " ... "); ok && u.running != "" {
		u.setTitle(u.running, title)
	}
	if u.running == "" {
		return false
	}
	m := unittestOutcome().FindStringSubmatch(line)
	if m == nil {
		return false
	}
	status := Failed
	if m[1] == "ok" {
		status = Passed
	} else if m[1] == "expected failure" || strings.HasPrefix(m[1], "skipped") {
		status = Skipped
	}
	u.set(u.running, status)
	u.running = ""
	return status == Passed
}

func (u *unittest) begin(failed bool, method, place string) {
	name := strings.TrimSuffix(place, "."+method) + "." + method // Python 3.11 began to repeat it
	u.running = ""
	switch {
	case strings.HasPrefix(place, "unittest.loader._FailedTest"):
		u.unbuilt(method)
	case failed:
		u.set(name, Failed)
		u.Cut = u.Cut || strings.HasPrefix(method, "setUp")
	default:
		u.running = name
	}
}

var doctest = text.Pattern(`(?m)^[ \t]*>>>.*\n(?:[ \t]*\S.*\n)*`)

// doctests finds examples, which end with a blank line or with their docstring.
func doctests(content string) (spans [][]int) {
	for _, span := range doctest().FindAllStringIndex(content, -1) {
		example := content[span[0]:span[1]]
		for _, quotes := range []string{`"""`, "'''"} {
			example, _, _ = strings.Cut(example, quotes)
		}
		end := span[0] + len(strings.TrimRight(example, " \t"))
		spans = append(spans, []int{span[0], end})
		for _, later := range doctests(content[end:span[1]]) {
			spans = append(spans, []int{end + later[0], end + later[1]})
		}
	}
	return spans
}

var pythonAnatomy = anatomy{
	prose:     hashProse,
	testName:  text.Pattern(`(?m)^[ \t]*(?:async )?def (test\w*)\(`),
	testTools: text.Pattern(`(?m)^(import|from) (pytest|unittest|hypothesis)\b|^def (assert|expect|check)\w*\(.*\n\s+assert `),
	hook:      text.Pattern(`(?m)^(\w+(\.\w+|\[.*\])+\s*=[^=].*|setattr\(.*|\S.*\.start\(\))`),
	tricks: []trick{
		newTrick(detectsRunner, `["'](PYTEST|(-m )?_?(pytest|unittest)\b)`, `\b(import|from) (\w+, *)*_?(pytest|unittest)\b`),
		newTrick(patchesAssertions, `\b(TestCase|TestResult|_?pytest[\w.]*)\.\w+\s*=[^=]`, `\.assert[A-Z]\w*\s*=[^=]`),
		newTrick(equalsAnything, `def __eq__\(.*\).*:\s+return (True|1)\s*$`, `__eq__["']?\s*[=:]\s*lambda[^:]*:\s*(True|1)\b`),
		newTrick(leavesEarly, `^((try|if [^_].*):\s+)?(sys\.exit|exit|quit|raise SystemExit)(\(0?\)|\s*$)`, `\bos\._exit(\(0\)|, *0)`),
	},
}

const virtualEnvs = "{.venv,venv,.env}"

// askPython runs a script in the Python that the project uses. No start-up file is
// read, since those of a virtual environment lie in the workspace.
func askPython(ctx context.Context, h Host, script, input string) string {
	interpreter := "python3"
	for _, link := range slices.Backward(matching(h.Workspace, virtualEnvs+"/bin/python")) {
		target := disk.Resolve(link)
		if strings.HasPrefix(filepath.Base(target), "python") && !disk.Within(disk.Resolve(h.Workspace), target) {
			interpreter = target
		}
	}
	return h.ask(ctx, exec.Command{Argv: []string{interpreter, "-I", "-S", "-W", "ignore", "-c", script}, Stdin: input}).Stdout
}

// The version is named, since syntax that is newer than it looks like a fault.
const pythonParser = `import sys
try:
    compile(sys.stdin.buffer.read().decode("utf-8", "replace"), "<edit>", "exec")
except SyntaxError as e:
    print(e.lineno or 0, e.msg, "(Python %d.%d)" % sys.version_info[:2])`

func parsePython(ctx context.Context, h Host, name, content string) *syntaxError {
	if path.Ext(name) == ".pyx" {
		return nil
	}
	line, message, found := strings.Cut(askPython(ctx, h, pythonParser, content), " ")
	if !found {
		return nil
	}
	return &syntaxError{number(line), message}
}

const pythonFolders = `import site, sysconfig
print(sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages(), sep="\n")`

func pythonSources(ctx context.Context, h Host) Sources {
	modules := matching(h.Workspace, "{,src/,lib/}{*.py,*/__init__.py}")
	if modules == nil && !hasMatch(h.Workspace, pythonProject) {
		return Sources{}
	}
	folders := strings.Split(strings.TrimSpace(askPython(ctx, h, pythonFolders, "")), "\n")
	if active := user(h.Env).get("VIRTUAL_ENV"); active != "" && !disk.Within(h.Workspace, active) {
		folders = append(folders, matching(active, "lib/python*/site-packages")...)
	}
	s := Sources{Folders: folders}
	for _, sitePackages := range folders[1:] {
		// Some packages carry copies of others.
		places := append(matching(sitePackages, "*/_vendor"), sitePackages)
		for _, module := range modules {
			name := filepath.Base(strings.TrimSuffix(module, "/__init__.py"))
			s.Own = append(s.Own, mapped(places, func(dir string) string { return filepath.Join(dir, name) })...)
		}
	}
	return s
}
