package toolchain

import (
	"cmp"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

var cFamily = Language{
	extensions: []string{".c", ".h", ".cc", ".cpp", ".hpp"},
	projects: []project{
		{files: "CMakeLists.txt", find: cmakeTest},
		{files: "{Makefile,makefile,GNUmakefile}", find: makeTest},
	},
	runners: []runner{{
		commands: []string{"ctest"},
		reporter: flagReporter("--output-on-failure", "--test-command"),
		narrow:   ctestNarrow,
		reader:   func(*Parser) reader { return &ctest{} },
	}},
	testFiles: testStem + `\.(c|cc|cpp)$|` + filesNamed(`test_[^/]*\.(c|cc|cpp)`),

	syntax: syntax{declaration: capturing(
		`^\s*(?:typedef\s+)?(?:struct|class|enum|union)\s+NAME[^;]*$`,
		`^#\s*define\s+NAME`,
		`^\w[^=(;]*?[\s*&:]NAME\s*\([^;]*$`,
	)},
	track: Track{Name: "cpp", Test: `sh -c 'cmake -B build -DEXERCISM_RUN_ALL_TESTS=1 && cmake --build build'`, Protected: []string{"CMakeLists.txt"}},

	setup:        cSetup,
	settingFiles: filesNamed(`CTest(Custom|Config)\.cmake(\.in)?`),
	mixed:        cmakeMixed,
	anatomy:      cAnatomy,
}

func cSetup(u user) Setup {
	caches := []Cache{{"ccache", u.folder("CCACHE_DIR", u.cache(), "ccache")}}
	if runtime.GOOS == "darwin" && strings.Contains(u.get("TMPDIR"), "/var/folders/") {
		// Clang and Swift keep compiled modules in the user's cache, beside the temporary folder.
		caches = append(caches, Cache{"clang", filepath.Join(u.get("TMPDIR"), "../C/clang")})
	}
	return Setup{Caches: caches}
}

var (
	cmakeTesting = text.Pattern(`(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\s*\))`)
	testTarget   = text.Pattern(`(?m)^([\w.-]+ +)*test( +[\w.-]+)* *:($|[^=])`)
)

// cmakeTest builds first, since ctest only runs what is there.
func cmakeTest(dir string) string {
	if !cmakeTesting().MatchString(readProjectFile(dir, "CMakeLists.txt")) {
		return ""
	}
	return "sh -c 'cmake -S . -B build && cmake --build build && ctest --test-dir build'"
}

func makeTest(dir string) string {
	makefile := cmp.Or(readProjectFile(dir, "GNUmakefile"), readProjectFile(dir, "makefile"), readProjectFile(dir, "Makefile"))
	if !testTarget().MatchString(makefile) {
		return ""
	}
	return "make test"
}

// ctestNarrow takes no files, of which ctest knows nothing.
func ctestNarrow(args []string, s selection) []string {
	if s.files != nil || hasFlag(args, "-R", "--tests-regex", "--test-command") {
		return nil
	}
	return addFlags(args, "-R", "("+anyText(s.names)+")")
}

// ctest reads the line that CTest prints for each test.
type ctest struct{ Report }

var ctestResult = lineWith(`^ *\d+/\d+ Test +#\d+: (.+?) \.+(?:\*\*\*| +)(\S.*?) +[\d.]+ sec$`, " Test ")

func (c *ctest) read(line string) bool {
	if strings.HasPrefix(line, "No tests were found!!!") {
		c.addTotals("ctest", 0, 0)
	}
	m := ctestResult(line)
	if m == nil {
		return strings.HasPrefix(line, "    Start ")
	}
	status := Failed
	switch m[2] {
	case "Passed":
		status = Passed
	case "Skipped", "Not Run (Disabled)":
		status = Skipped
	}
	c.Runner = "ctest"
	c.set(m[1], status)
	c.count(status)
	return status == Passed
}

// cmakeTestSetting matches the commands that speak of tests, but for those that open a block.
var cmakeTestSetting = text.Pattern(`(?mi)^[ \t]*(\w*test\w*\s*\(|(add_\w+|set\w*|target_\w+|option|include|list)\s*\(([^)]*?[\W_])?c?test)`)

func cmakeMixed(name string, _ []string) *Mixed {
	if path.Base(name) != "CMakeLists.txt" && path.Ext(name) != ".cmake" {
		return nil
	}
	return settingsIn(statements(cmakeTestSetting, hashProse))
}

var cAnatomy = anatomy{
	testName:  text.Pattern(`(?m)^TEST(?:_[FP])?\(\w+, *(\w+)\)|^TEST_CASE\("([^"]+)"|^(?:static )?\w+ (test_\w+)\([^;\n]*$`),
	testTools: text.Pattern(`#\s*include\s*[<"](gtest|gmock|catch2?|doctest|unity|cmocka|check)[./]`),
	tricks: []trick{
		newTrick(patchesAssertions, `#\s*undef\s+(assert|(ASSERT|EXPECT)_\w+)\b`, `^#\s*define\s+NDEBUG\b`, `void\s+__assert_fail\(`),
		newTrick(equalsAnything, `operator==\(.+\)[\w\s]*\{\s*return true;`),
		newTrick(leavesEarly, `constructor\)\)[^}]*exit\(0\)`),
	},
}
