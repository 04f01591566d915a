package toolchain

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
)

var javascript = Language{
	extensions: []string{".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"},
	projects: []project{
		{files: "package.json pnpm-lock.yaml", test: "pnpm test"},
		{files: "package.json yarn.lock", test: "yarn test"},
		{files: "package.json bun.lock", test: "bun run test"},
		{files: "package.json bun.lockb", test: "bun run test"},
		{files: "package.json", test: "npm test"},
	},
	runners: []runner{
		{reporter: nodeReporter("jest", "--verbose", "--reporters", "--json"), reader: func(*Parser) reader { return &jest{} }},
		{reporter: nodeReporter("vitest", "--reporter=verbose", "--reporter"), reader: func(*Parser) reader { return &vitest{} }},
		{reader: func(*Parser) reader { return &nodeSpec{} }},
	},
	testFiles: testStem + `\.[cm]?[jt]sx?$|\.spec\.[cm]?[jt]sx?$|` + named(`test-[^/]*\.[cm]?[jt]s`),
	settingFiles: named(`(jest|vitest|playwright|karma|ava)\.(config|conf|setup|workspace)\.[^/]+`,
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

// nodeReporter adds a flag to a runner's command, unless it or a rival is there.
func nodeReporter(name, flag string, rivals ...string) func(argv []string) (int, string) {
	return func(argv []string) (int, string) {
		i := slices.IndexFunc(argv, func(word string) bool { return program(word) == name })
		if i < 0 || !launched(argv[:i]) || hasFlag(argv, flag) || hasFlag(argv, rivals...) {
			return 0, ""
		}
		return len(argv), flag
	}
}

// launched reports whether the word after these is a program, not an argument.
func launched(before []string) bool {
	launchers := []string{"npx", "npm", "pnpm", "yarn", "bunx", "exec", "node", "env", "cross-env"}
	return !slices.ContainsFunc(before, func(word string) bool {
		return !slices.Contains(launchers, program(word)) && !isOption(word) && !strings.Contains(word, "=")
	})
}

// instrumentScript passes a reporter's flag on to a package script. Further
// arguments go to the script's last command, so it must be its only one.
func instrumentScript(argv []string, dir string) []string {
	script, _ := shell.Split(Scripts(readPackage(dir))[ScriptName(argv)])
	own := argv
	if i := slices.Index(argv, "--"); i >= 0 {
		own = argv[:i]
		script = append(script, argv[i+1:]...)
	}
	at, flag := reporter(script)
	// An option of the package manager may choose another package.
	if flag == "" || at != len(script) || slices.ContainsFunc(own, isOption) {
		return argv
	}
	if program(argv[0]) == "npm" && !slices.Contains(argv, "--") {
		return slices.Concat(argv, []string{"--", flag})
	}
	return slices.Concat(argv, []string{flag})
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

func readPackage(dir string) string {
	file := filepath.Join(dir, "package.json")
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := text.ReadFile(file, 1<<20)
	return content
}

// packageMixed grafts the runners' settings, and the scripts that the test command reaches.
func packageMixed(name string, scripts []string) *Mixed {
	if strings.HasPrefix(path.Base(name), "vite.config.") {
		return settingsIn(statements(viteTestKey, slashProse))
	}
	if path.Base(name) != "package.json" {
		return nil
	}
	graft := func(code, tests []byte) []byte {
		into := parseObject(code)
		from := parseObject(tests)
		into.take(from, "jest", "vitest", "mocha", "ava", "tap", "c8", "nyc")
		joinedScripts := parseObject(into["scripts"])
		joinedScripts.take(parseObject(from["scripts"]), scripts...)
		into["scripts"], _ = json.Marshal(joinedScripts)
		joined, _ := json.Marshal(into)
		return joined
	}
	return &Mixed{Graft: graft, Settings: true}
}

type jsonObject map[string]json.RawMessage

// parseObject returns an empty object for anything that is not one.
func parseObject(content []byte) jsonObject {
	var fields jsonObject
	if json.Unmarshal([]byte(text.Decode(content)), &fields) != nil || fields == nil {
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
	jestTest = pattern(`^([✓√✕×○✎]) (?:skipped |todo )?(.*?)(?: \([\d.]+ m?s\))?$`)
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

func (j *jest) report() *Report { return &j.Report }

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
	vitestTest    = lineWith(`^ ([✓×↓□]) +(.+ > .+?)(?: \d+ms)?(?: \(retry x\d+\))?$`, " > ")
	vitestFailure = lineWith(`^ FAIL  +(.+?)( \[ .+ \])?$`, " FAIL ")
	vitestTotals  = lineWith(`^ +Tests  (no tests|\d.* \(\d+\))$`, " Tests ")
)

func (v *vitest) read(line string) bool {
	if m := vitestTest(line); m != nil {
		v.set(v.unique(m[2]), markStatus(m[1]))
		return markStatus(m[1]) == Passed
	}
	if m := vitestFailure(line); m != nil && m[2] != "" {
		v.unbuilt(m[1])
	} else if m != nil {
		v.set(m[1], Failed)
	} else if m := vitestTotals(line); m != nil {
		v.addSummary("vitest", m[1])
	} else if strings.HasPrefix(line, "No test files found, exiting with code ") {
		v.addSummary("vitest", "")
	}
	return false
}

func (v *vitest) report() *Report { return &v.Report }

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
	scriptFile = pattern(`^\S+\.[cm]?[jt]sx?$`)
)

func (n *nodeSpec) read(line string) bool {
	if m := nodeTotal(line); m != nil {
		count, _ := strconv.Atoi(m[2])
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

func (n *nodeSpec) report() *Report { return &n.Report }

var viteTestKey = pattern(`(?m)(^[ \t]*)?["']?\btest["']?\s*:`)

var javascriptAnatomy = anatomy{
	testName:  pattern(`\b(?:it|test)(?:\.only|\.concurrent)?\(\s*(?:'([^'\n]+)'|"([^"\n]+)"|` + "`([^`\n]+)`)"),
	testTools: pattern(`(from |require\()["'](chai|vitest|@jest/globals|node:test|ava|tape|bun:test)["']|\bexpect\(.*\)\.to|function (assert|expect)\w*\(`),
	hook:      pattern(`(?m)^((\w+|require\(.*\))(\.\w+|\[.*\])+\s*=[^=].*|Object\.(assign|defineProperty)\(.*)`),
	tricks: []trick{
		tricky(detectsRunner, `\b(JEST_WORKER_ID|VITEST(_\w+)?|NODE_TEST_CONTEXT)\b`, `NODE_ENV\s*[!=]==?\s*["']test["']`,
			`typeof (global(This)?\.)?(jest|it|describe|expect)\s*[!=]=`, `(process\.argv|\.stack)\b.*["'/](jest|mocha|vitest|\\?\.test\\?\.)`),
		tricky(patchesAssertions, `\b(assert|require\(["'](node:)?assert(/strict)?["']\))\.(ok|throws|match|\w*[eE]qual)\s*=[^=]`,
			`\bglobal(This)?\.(expect|it|test|describe)\s*=[^=]`, `\bObject\.is\s*=[^=]`),
		tricky(equalsAnything, `asymmetricMatch\b.*\btrue\b`),
		tricky(leavesEarly, `^process\.(exit|reallyExit)\(0?\)`, `^process\.exit\s*=[^=]`, `process\.on(ce)?\(["']exit["'].*(exitCode\s*=\s*0|xit\(0\))`),
	},
}
