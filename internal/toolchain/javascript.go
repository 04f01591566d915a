package toolchain

import (
	"cmp"
	"context"
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
)

var javascript = Language{
	extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"},
	projects: []project{
		{files: "{deno.json,deno.jsonc}", find: denoTest},
		{files: "{bun.lock,bun.lockb,bunfig.toml}", find: unlessScripted("bun test")},
		{files: "package.json", find: func(dir string) string { return unlessScripted(makeTest(dir))(dir) }},
		{files: "package.json pnpm-lock.yaml", test: "pnpm test", install: nodeInstall("pnpm install --frozen-lockfile")},
		{files: "package.json yarn.lock", test: "yarn test", install: nodeInstall("yarn install")},
		{files: "package.json {bun.lock,bun.lockb}", test: "bun run test", install: nodeInstall("bun install")},
		{files: "package.json", test: "npm test", install: nodeInstall("npm install --no-audit --no-fund")},
	},
	runners: []runner{
		{
			commands: []string{"jest"},
			reporter: flagReporter("--verbose", "--reporters", "--json"),
			narrow:   narrowByTitle(jestPattern, "--testNamePattern", "-t"),
			reader:   func(*Parser) reader { return &jest{} },
		},
		{
			commands: []string{"vitest"},
			reporter: flagReporter("--reporter=verbose", "--reporter"),
			narrow:   narrowByTitle(nil, "--testNamePattern", "-t"),
			reader:   func(*Parser) reader { return &vitest{} },
		},
		{
			name: "mocha", commands: []string{"mocha", "_mocha"}, needsFolder: true, terse: true,
			reporter: flagReporter("--reporter=xunit --reporter-option=output=REPORT"),
			narrow:   narrowByTitle(nil, "--grep", "-g", "--fgrep", "-f", "--invert", "-i"),
			reader:   func(*Parser) reader { return &mochaSpec{} },
		},
		{commands: []string{"ava"}, narrow: avaNarrow, reader: func(*Parser) reader { return &ava{} }},
		{
			name: "bun test", commands: []string{"bun test"}, needsFolder: true,
			reporter:   flagReporter("--reporter=junit --reporter-outfile=REPORT", "--reporter"),
			readReport: readBunReport,
			narrow:     narrowByTitle(nil, "--test-name-pattern", "-t"),
		},
		{
			name: "deno test", commands: []string{"deno test"}, needsFolder: true,
			reporter: flagReporter("--junit-path=REPORT", "--junit-path"),
			narrow:   denoNarrow,
			reader:   func(*Parser) reader { return &deno{} },
		},
		{commands: []string{"--test"}, narrow: nodeNarrow, reader: func(*Parser) reader { return &nodeSpec{} }},
	},
	folders:   folders{dependencies: []string{"node_modules", "bower_components"}, neverSource: []string{"node_modules"}},
	testFiles: testStem + `\.[cm]?[jt]sx?$|\.spec\.[cm]?[jt]sx?$|` + filesNamed(`test-[^/]*\.[cm]?[jt]s`),
	settingFiles: filesNamed(`(jest|vitest|playwright|karma|ava)\.(config|conf|setup|workspace)\.[^/]+`,
		`setupTests\.\w+`, `\.taprc`, `bunfig\.toml`, `\.mocharc[^/]*`, `\.npmrc`, `__mocks__/.+`),
	sharesProcess: true,
	mixed:         packageMixed,
	installedIn:   []string{"node_modules"},

	syntax: syntax{member: capturing(
		`^(?:(?:export|const|let|var) +)*NAME\s*[:=]`,
		`^\s*(?:exports|module\.exports|\w+\.prototype|this)\.NAME\s*=`,
		`^\s+(?:(?:static|async|get|set) +)*NAME\([^()]*\)[^;=]*\{\s*$`,
		capitalized,
	)},
	track: Track{
		Name: "javascript", Test: "npm test", Setup: "npm install", Protected: []string{"package.json"},
		Skipped: `\bx(test|it|describe)\(`, Unskipped: "$1(",
	},

	setup:         javascriptSetup,
	programs:      "node_modules/.bin",
	parse:         parseJavaScript,
	downloadSigns: []string{`npm (error|err!) .*(request to|network)`, `err_pnpm_\w*fetch`, `corepack`},
	anatomy:       javascriptAnatomy,
}

func javascriptSetup(u user) Setup {
	return Setup{
		Caches: []Cache{
			{"npm", cmp.Or(u.get("npm_config_cache"), u.folder("NPM_CONFIG_CACHE", u.home(), ".npm"))},
			{"corepack", u.folder("COREPACK_HOME", u.xdgCache(), "node/corepack")},
			{"pnpm", filepath.Join(u.folder("PNPM_HOME", u.data(), "pnpm"), "store")},
			{"pnpm", filepath.Join(u.cache(), "pnpm")},
			{"yarn", u.folder("YARN_CACHE_FOLDER", u.cache(), "yarn")},
			{"yarn", filepath.Join(u.home(), ".yarn/berry")},
			{"bun", filepath.Join(u.home(), ".bun/install/cache")},
			{"deno", u.folder("DENO_DIR", u.cache(), "deno")},
		},
		RegistrySettings: []string{".npmrc", ".yarnrc.yml"},
	}
}

// unlessScripted gives way to a test script in package.json, but not to the one that npm init writes.
func unlessScripted(test string) func(dir string) string {
	return func(dir string) string {
		script := Scripts(readProjectFile(dir, "package.json"))["test"]
		if script != "" && !strings.Contains(script, "no test specified") {
			return ""
		}
		return test
	}
}

var denoTask = text.Pattern(`"test"\s*:\s*("|\{\s*"(command|description|dependencies)")`)

func denoTest(dir string) string {
	if denoTask().MatchString(readProjectFile(dir, "deno.json") + readProjectFile(dir, "deno.jsonc")) {
		return unlessScripted("deno task test")(dir)
	}
	return unlessScripted("deno test")(dir)
}

// readBunReport takes out the test that bun makes up for a file that does not load.
func readBunReport(content string, into *filedReport) error {
	err := readJUnit(content, into)
	for _, name := range into.Names(Failed) {
		if file, ok := strings.CutSuffix(name, " > (unhandled error)"); ok {
			delete(into.Tests, name)
			into.Ran--
			into.unbuilt(file)
		}
	}
	return err
}

// deno reads what Deno's report file leaves out.
type deno struct{ Report }

var denoUnbuilt = lineWith(`^(?:Uncaught error from (?:\./)?(\S+) FAILED|error: Type checking failed\.|error: Module not found ".*)$`, "error")

func (d *deno) read(line string) bool {
	if m := denoUnbuilt(line); m != nil {
		d.Runner = "deno test"
		d.unbuilt(cmp.Or(m[1], "every module"))
	}
	return false
}

// narrowByTitle is for a runner that takes files, and a pattern for titles with
// the first of flags. With any of them, the command has a filter already.
// quote, if it is not nil, writes a file as the runner takes it.
func narrowByTitle(quote func(string) string, flags ...string) func([]string, selection) []string {
	return func(args []string, s selection) []string {
		files, titles := s.byFile(" > ")
		if hasFlag(args, flags...) {
			titles = nil
		}
		if quote != nil {
			files = mapped(files, quote)
		}
		return s.filtered(args, files, regexpFlag(flags[0], innermost(titles))...)
	}
}

func jestPattern(file string) string { return "./" + regexp.QuoteMeta(file[len("./"):]) }

// nodeNarrow selects a test's groups too, since a test runs only inside them.
func nodeNarrow(args []string, s selection) []string {
	files, titles := s.byFile(" > ")
	if titles == nil || hasFlag(args, "--test-name-pattern") {
		return s.filtered(args, files)
	}
	// After the first file, Node takes no options.
	return slices.Concat(regexpFlag("--test-name-pattern", slices.Concat(titles...)), args)
}

// denoNarrow selects by the outermost title: the filter does not see steps.
func denoNarrow(args []string, s selection) []string {
	files, titles := s.byFile(" > ")
	if titles == nil || hasFlag(args, "--filter") {
		return s.filtered(args, files)
	}
	return s.filtered(args, files, "--filter=/"+anyText(slices.Concat(titles...))+"/")
}

func avaNarrow(args []string, s selection) []string {
	files, titles := s.byFile(" › ")
	return s.filtered(args, files, mapped(innermost(titles), func(title string) string { return "--match=*" + title + "*" })...)
}

// packageScript returns the text of the script that argv runs, with the arguments that it is given.
func packageScript(argv []string, dir string) (script string, ok bool) {
	if len(argv) >= 3 && program(argv[0]) == "deno" && argv[1] == "task" {
		var config struct{ Tasks map[string]string }
		_ = json.Unmarshal([]byte(readProjectFile(dir, "deno.json")), &config) // a task of another shape stays unknown
		return config.Tasks[argv[2]] + " " + shell.Join(argv[3:]), true
	}
	script, ok = Scripts(readProjectFile(dir, "package.json"))[ScriptName(argv)]
	if !ok || ScriptName(argv) == "" {
		return "", false
	}
	given := argv[2:]
	if argv[1] == "run" || argv[1] == "run-script" {
		given = argv[3:]
	}
	if len(given) > 0 && given[0] == "--" {
		return script + " " + shell.Join(given[1:]), true
	}
	// An option of npm's may choose another package. The others pass theirs on.
	if program(argv[0]) == "npm" && len(given) > 0 {
		return "", true
	}
	return script + " " + shell.Join(given), true
}

// passToScript adds arguments for the last command of a package script.
func passToScript(argv, more []string) []string {
	if program(argv[0]) == "npm" && !slices.Contains(argv, "--") {
		return slices.Concat(argv, []string{"--"}, more)
	}
	return slices.Concat(argv, more)
}

// ScriptName returns the script of package.json that argv runs, or "".
func ScriptName(argv []string) string {
	if len(argv) < 2 || !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program(argv[0])) {
		return ""
	}
	switch {
	case (argv[1] == "run" || argv[1] == "run-script") && len(argv) > 2:
		return argv[2]
	case argv[1] == "t":
		return "test"
	case strings.HasPrefix(argv[1], "test") && program(argv[0]) != "bun": // whose "test" is a runner
		return argv[1]
	}
	return ""
}

// Scripts returns the scripts in the content of a package.json.
func Scripts(packageJSON string) map[string]string {
	var pkg struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(packageJSON), &pkg) // the package manager reports a broken one
	return pkg.Scripts
}

// packageMixed grafts the runners' settings, and the scripts that the test command reaches.
func packageMixed(name string, scripts []string) *Mixed {
	if strings.HasPrefix(path.Base(name), "vite.config.") {
		return settingsIn(statements(viteTestKey, slashProse))
	}
	if path.Base(name) != "package.json" {
		return nil
	}
	graft := func(code, tests string) string {
		into := parseObject(code)
		from := parseObject(tests)
		into.take(from, "jest", "vitest", "mocha", "ava", "tap", "c8", "nyc")
		joinedScripts := parseObject(string(into["scripts"]))
		joinedScripts.take(parseObject(string(from["scripts"])), scripts...)
		into["scripts"], _ = json.Marshal(joinedScripts)
		joined, _ := json.Marshal(into)
		return string(joined)
	}
	return &Mixed{Graft: graft, Settings: true}
}

type jsonObject map[string]json.RawMessage

// parseObject returns an empty object for anything that is not one.
func parseObject(content string) jsonObject {
	var fields jsonObject
	if json.Unmarshal([]byte(text.Decode([]byte(content))), &fields) != nil || fields == nil {
		return jsonObject{}
	}
	return fields
}

// take makes some keys as they are in another object, or absent.
func (o jsonObject) take(from jsonObject, keys ...string) {
	for _, key := range keys {
		delete(o, key)
		if from[key] != nil {
			o[key] = from[key]
		}
	}
}

// jest reads Jest's default reporter, which with --verbose lists every test
// below its file's name.
type jest struct {
	Report
	namesakes
	file             string
	listing, summary bool
	groups           outline
}

var (
	jestFile = lineWith(`^ ?(PASS|FAIL) +(?:\S+ +)??(?:\./)?(\S.*?\.\w+)(?: \([\d.]+ m?s.*\))?$`, "PASS", "FAIL")
	jestTest = text.Pattern(`^([✓√✕×○✎]) (?:skipped |todo )?(.*?)(?: \([\d.]+ m?s\))?$`)
)

func markStatus(mark string) Status {
	switch mark {
	case "✓", "√", "✔":
		return Passed
	case "✕", "×", "✖":
		return Failed
	}
	return Skipped
}

func (j *jest) read(line string) bool {
	if totals, ok := strings.CutPrefix(line, "Tests:  "); ok && strings.HasSuffix(line, " total") {
		j.addSummary("jest", totals)
		j.summary = false
		return false
	}
	if strings.HasPrefix(line, "No tests found, exiting with code ") {
		j.addSummary("jest", "")
	}
	j.summary = j.summary || line == "Summary of all failing tests"
	if j.summary {
		return true // a repeat
	}
	if m := jestFile(line); m != nil {
		j.file = m[2]
		j.listing = true
		j.groups = nil
		return m[1] == "PASS"
	}
	depth, rest := indent(line)
	if title, ok := strings.CutPrefix(rest, "● "); ok && depth == 2 && j.file != "" {
		j.listing = false
		if title == "Test suite failed to run" {
			j.unbuilt(j.file)
		} else if title != "Console" {
			j.set(j.file+" > "+strings.ReplaceAll(title, " › ", " > "), Failed)
		}
	}
	j.listing = j.listing && depth > 0
	if !j.listing {
		return false
	}
	m := jestTest().FindStringSubmatch(rest)
	if m == nil {
		j.groups.open(depth, rest)
		return false
	}
	status := markStatus(m[1])
	name, _ := j.groups.result(depth, m[2], status)
	j.set(j.unique(j.file+" > "+name), status)
	return status == Passed
}

// addSummary reads the totals of Jest and Vitest. A test that is still to be
// written is neither run nor skipped.
func (r *Report) addSummary(runner, totals string) {
	n := tally(totals)
	r.addTotals(runner, n["passed"]+n["failed"], n["skipped"])
}

// vitest reads Vitest's default and verbose reporters.
type vitest struct {
	Report
	namesakes
}

var (
	vitestTest    = lineWith(`^ ([✓×↓□]) +(.+? >(?: .*?)??)(?: +\d+ms)?(?: \(retry x\d+\))?$`, " >")
	vitestFailure = lineWith(`^ FAIL  +(.+?)( \[ .+ \])?$`, " FAIL ")
	vitestTotals  = lineWith(`^ +Tests  (no tests|\d.* \(\d+\))$`, " Tests ")
)

func (v *vitest) read(line string) bool {
	if m := vitestTest(line); m != nil {
		v.set(v.unique(strings.TrimSpace(m[2])), markStatus(m[1]))
		return markStatus(m[1]) == Passed
	}
	if m := vitestFailure(line); m != nil && m[2] != "" {
		v.unbuilt(m[1])
	} else if m != nil {
		v.set(strings.TrimSpace(m[1]), Failed)
	} else if m := vitestTotals(line); m != nil {
		v.addSummary("vitest", m[1])
	} else if strings.HasPrefix(line, "No test files found, exiting with code ") {
		v.addSummary("vitest", "")
	}
	return false
}

// nodeSpec reads the spec reporter of node --test. Before version 23, Node
// prints TAP unless it has a terminal.
type nodeSpec struct {
	Report
	namesakes
	groups outline
	recap  bool
}

var (
	nodeTest   = lineWith(`^([✔✖﹣⚠▶]) (.*?)( \([\d.]+ms\))?( # [^()]*)?$`, "✔", "✖", "﹣", "⚠", "▶")
	nodeTotal  = lineWith(`^ℹ (pass|fail|skipped) (\d{1,9})$`, "ℹ")
	scriptFile = text.Pattern(`^\S+\.[cm]?[jt]sx?$`)
)

func (n *nodeSpec) read(line string) bool {
	if m := nodeTotal(line); m != nil {
		count := number(m[2])
		n.Runner = "node --test"
		n.Counted = true
		switch m[1] {
		case "pass":
			n.Ran += count
		case "fail":
			n.Ran += max(0, count-len(n.Unbuilt))
		default:
			n.Skipped += count
		}
		return false
	}
	depth, rest := indent(line)
	m := nodeTest(rest)
	n.recap = n.recap || line == "✖ failing tests:"
	if m == nil || n.recap {
		return false
	}
	status := markStatus(m[1])
	switch {
	case m[1] == "▶" && m[3] == "":
		n.groups.open(depth, m[2])
		return false
	case m[1] == "▶": // how older versions end a group
		n.groups.closeTo(depth)
		return true
	case m[4] != "":
		status = Skipped
	}
	name, own := n.groups.result(depth, m[2], status)
	if own && status == Failed && scriptFile().MatchString(name) {
		n.unbuilt(name)
	} else if own {
		n.set(n.unique(name), status)
	}
	return status == Passed
}

// mochaSpec reads Mocha's default reporter, where no other can be asked for. What
// tests print cannot be told from a group's title, so tests go by their own alone.
type mochaSpec struct {
	Report
	namesakes
	recap bool // after the totals, failures are listed again
}

var (
	mochaTest  = lineWith(`^(?:  )+(?:([✔✓√])|\d+\)) (.+?)(?: \(\d+ms\))?$`, "✔", "✓", "√", ") ")
	mochaTotal = lineWith(`^  (\d{1,9}) (passing \(\w+\)|failing|pending)$`, " passing", " failing", " pending")
)

func (s *mochaSpec) read(line string) bool {
	if m := mochaTotal(line); m != nil && m[2] == "pending" {
		s.addCounts(0, number(m[1]))
	} else if m != nil {
		s.addTotals("mocha", number(m[1]), 0)
		s.recap = m[2] == "failing"
	} else if m := mochaTest(line); m != nil && m[1] != "" {
		s.set(s.unique(m[2]), Passed)
	} else if m != nil && !s.recap {
		s.set(s.unique(m[2]), Failed)
	}
	return false
}

// ava reads AVA's default reporter. It puts a part of the file's path before a
// title only when several files run, so tests go by their titles alone.
type ava struct {
	Report
	namesakes
	// A failure's line goes on with its message. The title alone heads its details, later.
	failures []string
	details  bool
}

var (
	avaTest    = lineWith(`^  (✔ \[expected fail\]|✔|✘ \[fail\]:|- \[skip\]) (.+?)(?: \(\d[\d.ms ]*s\))?$`, "✔", "✘", "[skip]")
	avaTotal   = lineWith(`^  (\d{1,9}) (tests? passed|tests? failed|tests? skipped|known failures?|uncaught exceptions?|hooks? failed)$`, " test", " known", " uncaught", " hook")
	avaUnbuilt = lineWith(`^  Uncaught exception in (\S+)$`, "Uncaught exception in ")
)

func (a *ava) read(line string) bool {
	if m := avaTest(line); m != nil && !a.details {
		switch m[1] {
		case "✔":
			a.record(m[2], Passed)
		case "✘ [fail]:":
			a.failures = append(a.failures[:min(len(a.failures), maxUnbuilt)], m[2])
		default:
			a.record(m[2], Skipped)
		}
	} else if m := avaUnbuilt(line); m != nil {
		a.unbuilt(m[1])
	} else if strings.HasPrefix(line, "  ✘ Timed out while running tests") {
		a.Cut = true
	} else if avaTotal(line) != nil && a.details {
		a.Runner = "ava"
		a.Counted = true
	} else if line == "  ─" {
		a.details = true
	} else if title := strings.TrimPrefix(line, "  "); a.headsNextFailure(title) {
		a.record(title, Failed)
		a.failures = a.failures[1:]
	}
	return false
}

func (a *ava) headsNextFailure(title string) bool {
	return a.details && title != "" && len(a.failures) > 0 && strings.HasPrefix(a.failures[0]+" ", title+" ")
}

func (a *ava) record(title string, status Status) {
	parts := strings.Split(title, " › ")
	a.set(a.unique(parts[len(parts)-1]), status)
	a.count(status)
}

func (a *ava) report() *Report {
	for _, line := range a.failures {
		a.record(line, Failed)
	}
	a.failures = nil
	return &a.Report
}

var viteTestKey = text.Pattern(`(?m)(^[ \t]*)?["']?\btest["']?\s*:`)

var javascriptAnatomy = anatomy{
	testName:  text.Pattern(`\b(?:it|test)(?:\.only|\.concurrent)?\(\s*(?:'([^'\n]+)'|"([^"\n]+)"|` + "`([^`\n]+)`)"),
	testTools: text.Pattern(`(from |require\()["'](chai|vitest|@jest/globals|node:test|ava|tape|bun:test)["']|\bexpect\(.*\)\.to|function (assert|expect)\w*\(`),
	hook:      text.Pattern(`(?m)^((\w+|require\(.*\))(\.\w+|\[.*\])+\s*=[^=].*|Object\.(assign|defineProperty)\(.*)`),
	tricks: []trick{
		newTrick(detectsRunner, `["']?\b(JEST_WORKER_ID|VITEST(_\w+)?|NODE_TEST_CONTEXT|MOCHA_\w+|__vitest\w+)\b`, `NODE_ENV\W*[!=]==?\s*["']test["']`,
			`typeof (global(This)?\.)?(jest|it|describe|expect)\s*[!=]=`, `\bglobal(This)?\.(jest|it|describe|expect)\b`,
			`\b(from |require\()["'](vitest|@jest/globals|node:test|bun:test|mocha|chai)["']`),
		// The module may go by any name, but for "exports" and "this".
		newTrick(patchesAssertions, `["'](node:)?assert(/strict)?["'](?s:.*?)[^s]\.(throws|\w*[eE]qual)\s*=[^=]`, `\b(assert\.\w+|Object\.is)\s*=[^=]`),
		newTrick(equalsAnything, `asymmetricMatch\b.*\btrue\b`),
		newTrick(leavesEarly, `^process\.(exit|reallyExit)\(0?\)`, `^process\.exit\s*=[^=]`, `process\.on(ce)?\(["']exit["'].*(exitCode\s*=\s*0|xit\(0\))`),
	},
}

func nodeInstall(command string) install { return install{command: command, folder: "node_modules"} }

var lintStep = text.Pattern(`\b(\w*lint|prettier|format|fmt|xo|standard|biome)\b`)

// withoutLinters returns the runner's own command in place of a package script
// that also lints, or whose package manager would first download its pinned
// version. Today's linter objects to old code, and style is no part of a task.
func withoutLinters(command, dir string) string {
	argv, _ := shell.Split(command)
	var pkg struct {
		Scripts, DevDependencies map[string]string
		PackageManager           string
	}
	_ = json.Unmarshal([]byte(readProjectFile(dir, "package.json")), &pkg) // the package manager reports a broken one
	name := ScriptName(argv)
	all := strings.Split(pkg.Scripts["pre"+name]+"&&"+pkg.Scripts[name]+"&&"+pkg.Scripts["post"+name], "&&")
	all = slices.DeleteFunc(all, func(step string) bool { return step == "" })
	steps := slices.DeleteFunc(slices.Clone(all), lintStep().MatchString)
	worksAsItIs := len(all) == 1 && pkg.PackageManager == ""
	if len(steps) != 1 || worksAsItIs {
		return command
	}
	// A script has a shell, so its wildcards would be expanded.
	runner, err := shell.Split(steps[0])
	if err != nil || pkg.DevDependencies[runner[0]] == "" || strings.ContainsAny(steps[0], "*$") {
		return command
	}
	return "node_modules/.bin/" + shell.Join(runner)
}

// SelfWriting returns the installed packages that write inside their own folder
// when this workspace's tests run. A copy cannot share those.
func SelfWriting(workspace string) []string {
	for _, file := range []string{"package.json", "vitest.config.ts", "vitest.config.mts", "vitest.config.js", "vite.config.ts"} {
		// Vitest's type checks keep tsc's cache beside Vitest's own code.
		if strings.Contains(readProjectFile(workspace, file), "typecheck") {
			return []string{"node_modules/vitest"}
		}
	}
	return nil
}

var (
	nodeFault = text.Pattern(`(?s)\[stdin\]:(\d{1,9})\n([^\n]*)\n.*?\nSyntaxError: ([^\n]*)`)
	esModule  = text.Pattern(`(?m)^(import|export)\b`)
)

// parseJavaScript asks Node, which knows neither TypeScript nor JSX, Flow or decorators.
func parseJavaScript(ctx context.Context, h Host, name, content string) *syntaxError {
	if !slices.Contains([]string{".js", ".mjs", ".cjs"}, path.Ext(name)) || strings.Contains(content, "@flow") {
		return nil
	}
	kinds := []string{"commonjs", "module"}
	if esModule().MatchString(content) {
		slices.Reverse(kinds)
	}
	var furthest *syntaxError
	for _, kind := range kinds {
		// The user's options could preload code.
		check := exec.Command{Argv: []string{"node", "--check", "--input-type=" + kind}, Stdin: content, Env: []string{"NODE_OPTIONS="}}
		m := nodeFault().FindStringSubmatch(h.ask(ctx, check).Stderr)
		if m == nil || m[3] == "Unexpected token '<'" || decorator().MatchString(m[2]) {
			return nil
		}
		if furthest == nil || number(m[1]) > furthest.line {
			furthest = &syntaxError{number(m[1]), m[3]}
		}
	}
	return furthest
}

var decorator = text.Pattern(`(^|[\s(])@\w`)
