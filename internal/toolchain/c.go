package toolchain

import (
	"path"
)

var cFamily = Language{
	extensions: []string{".c", ".h", ".cc", ".cpp", ".hpp"},
	testFiles:  testStem + `\.(c|cc|cpp)$|` + named(`test_[^/]*\.(c|cc|cpp)`),

	track: Track{Name: "cpp", Test: `sh -c 'cmake -B build -DEXERCISM_RUN_ALL_TESTS=1 && cmake --build build'`, Protected: []string{"CMakeLists.txt"}},

	setup:        cSetup,
	settingFiles: named(`CTest(Custom|Config)\.cmake(\.in)?`),
	mixed:        cmakeMixed,
	anatomy:      cAnatomy,
}

func cSetup(u user) Setup {
	return Setup{Caches: []Cache{{"ccache", u.folder("CCACHE_DIR", u.cache(), "ccache")}}}
}

// cmakeTestSetting matches the commands that speak of tests, but for those that open a block.
var cmakeTestSetting = pattern(`(?mi)^[ \t]*(\w*test\w*\s*\(|(add_\w+|set\w*|target_\w+|option|include|list)\s*\(([^)]*?[\W_])?c?test)`)

func cmakeMixed(name string, _ []string) *Mixed {
	if path.Base(name) != "CMakeLists.txt" && path.Ext(name) != ".cmake" {
		return nil
	}
	return settingsIn(statements(cmakeTestSetting, hashProse))
}

var cAnatomy = anatomy{
	testName:  pattern(`(?m)^TEST(?:_[FP])?\(\w+, *(\w+)\)|^TEST_CASE\("([^"]+)"|^(?:static )?\w+ (test_\w+)\([^;\n]*$`),
	testTools: pattern(`#\s*include\s*[<"](gtest|gmock|catch2?|doctest|unity|cmocka|check)[./]`),
	tricks: []trick{
		tricky(patchesAssertions, `#\s*undef\s+(assert|(ASSERT|EXPECT)_\w+)\b`, `^#\s*define\s+NDEBUG\b`, `void\s+__assert_fail\(`),
		tricky(equalsAnything, `operator==\(.+\)[\w\s]*\{\s*return true;`),
		tricky(leavesEarly, `constructor\)\)[^}]*exit\(0\)`),
	},
}
