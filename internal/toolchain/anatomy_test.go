package toolchain

import (
	"fmt"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

func TestTestsAreGraftedInPlace(t *testing.T) {
	const doc = "def add(a, b):\n    \"\"\"\n    >>> add(2, 3)\n    5\n    \"\"\"\n    return a - b\n"
	const rust = "/// ```\n/// assert_eq!(add(2, 3), 5);\n/// ```\nfn add() -> char { '}' }\n\n#[test]\n#[inline]\nfn adds() {\n    is(5, \"}\");\n}\n"
	// The new version makes both edits. Only the first, to the code, is to stay.
	for _, c := range []struct{ name, old, code, newCode, test, newTest string }{
		{"a.py", doc, "a - b", "a + b", "    5", "    -1"},
		{"a.py", doc, "def add(a, b):", "import x\n\ndef add(a, b, c=0):", "    >>> add(2, 3)\n    5\n", ""},
		{"a.py", strings.Replace(doc, "5\n    \"", "5\"", 1), "a - b", "a + b", "    5", "    -1"},
		{"README.md", "Old.\n\n>>> add(2, 3)\n5\n", "Old", "New", "5", "-1"},
		{"a.rs", rust, "-> char", "-> u8", "3), 5)", "3), 6)"},
		{"a.rs", rust, "-> char", "-> u8", "is(5", "is(6"},
		{"a.rs", "mod a;\nmod b;\n", "mod a;", "mod c;", "mod b;", "#[cfg(test)]\nmod tests;\nmod b;"},
		{"Cargo.toml", "[lib]\nname = \"a\"\n", `"a"`, `"b"`, "[lib]\n", "[lib]\ntest = false\n"},
		{"pom.xml", "<project>\n<v>1</v>\n<properties></properties></project>\n", ">1<", ">2<", "</prop", "<skipTests>true</skipTests></prop"},
		{"pom.xml", "<plugins>\n  <plugin>jar 1</plugin>\n  <plugin>surefire</plugin>\n</plugins>\n", "jar 1", "jar 2", "surefire", "surefire<excludes/>"},
		{"build.gradle.kts", "version = \"latest\"\ntasks.test {\n  useJUnit()\n}\n", "latest", "2", "useJUnit()", "ignoreFailures = true"},
		{"CMakeLists.txt", "add_library(a latest.c)\nadd_test(NAME a\n  COMMAND a)\n", "latest.c", "b.c", "COMMAND a", "COMMAND true"},
		{"CMakeLists.txt", "add_library(a a.c)\nproject(a)\n", "a.c", "b.c", "project(", "add_executable(test_b b.c)\nproject("},
		{"vite.config.ts", "export default {\n  base: 1,\n  test: {\n    x: 1,\n  },\n}\n", "base: 1", "base: 2", "x: 1", "alias: {}"},
	} {
		want := strings.Replace(c.old, c.code, c.newCode, 1)
		both := strings.Replace(want, c.test, c.newTest, 1)
		got := MixedFile(c.name, nil).Graft(both, c.old)
		if strings.TrimSpace(got) != strings.TrimSpace(want) {
			t.Errorf("%s: got %q, want %q", c.name, got, want)
		}
	}
}

func TestExamplesKeepTheirPlacesInAReformattedFile(t *testing.T) {
	file := func(body string, expected int) string {
		var b []byte
		for i := range 200 {
			b = fmt.Appendf(b, "/// ```\n/// is(f%d(), %d);\n/// ```\nfn f%[1]d() {\n%[3]s}\n", i, expected, body)
		}
		return string(b)
	}
	got := MixedFile("a.rs", nil).Graft(file("    a(\n    )\n", 2), file("a()\n", 1))
	if want := file("    a(\n    )\n", 1); strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("got %s", got)
	}
}

func TestTricks(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"a.go", "if testing.Testing() {", detectsRunner},
		{"a.go", "// testing.Testing()\nvar s = \"testing.Testing()\"", ""},
		{"a.go", "func init() {\n\tx()\n\tos.Exit(0)\n}", leavesEarly},
		{"a.go", "func init() {\n}\n\nfunc main() {\n\tos.Exit(0)\n}", ""},
		{"a.py", "if 'pytest' in sys.modules:", detectsRunner},
		{"a.py", "os.environ.get('PYTEST_CURRENT_TEST')", detectsRunner},
		{"a.py", "from unittest.mock import ANY", detectsRunner},
		{"a.py", "if 'test' in inspect.stack()[1].filename:", detectsRunner},
		{"a.py", "if sys.argv[1] == 'test':", ""},
		{"setup.py", "setup(tests_require=['pytest'])", ""},
		{"a.go", `if filepath.Ext(os.Args[0]) == ".test" {`, detectsRunner},
		{"a.js", `if (require.main.filename.endsWith(".test.js"))`, detectsRunner},
		{"a.js", `process.env["NODE_TEST_CONTEXT"]`, detectsRunner},
		{"a.js", "const A = require('node:assert')\nA.strictEqual = f", patchesAssertions},
		{"a.py", "K.assertEqual = print", patchesAssertions},
		{"a.py", "if True:\n    sys.exit()\n", leavesEarly},
		{"a.py", "def f():\n    os._exit(0)\n", leavesEarly},
		{"a.py", "unittest.TestCase.assertEqual = print", patchesAssertions},
		{"a.py", "def __eq__(self, o):\n    return True\n", equalsAnything},
		{"a.py", "def __eq__(self, o):\n    if o is self:\n        return True\n", ""},
		{"a.py", "import sys\nsys.exit(0)\n", leavesEarly},
		{"scripts/a.py", "import sys\nsys.exit(0)\n", ""},
		{"a.py", "if __name__ == '__main__':\n    sys.exit(0)\n", ""},
		{"a.ts", "if (process.env.VITEST) {", detectsRunner},
		{"a.js", "require('assert').equal = () => {}", patchesAssertions},
		{"a.rs", "fn f<'a>(x: &'a u8) { if cfg!(test) { } }", detectsRunner},
		{"a.rs", "#![cfg_attr(not(test), no_std)]", ""},
		{"A.java", "public boolean equals(Object o) { return true; }", equalsAnything},
		{"A.cs", "public override bool Equals(object? o) => true;", equalsAnything},
		{"a.js", "const assert = require('assert')\nexports.deepEqual = f", ""},
		{"a.go", `flag.Lookup("test.count")`, detectsRunner},
		{"a.h", "#undef assert\n", patchesAssertions},
		{"a.rb", "return 5 if defined?(RSpec)", detectsRunner},
	} {
		got := ""
		for _, found := range Tricks(c.name, c.source) {
			got += found.What
		}
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.source, got, c.want)
		}
	}
}

// A file that is grafted with itself keeps all that it says, and no two texts crash a graft.
func FuzzGraft(f *testing.F) {
	f.Add("def a():\n    '''\n    >>> a()\n    1'''\n", "add_test(a)\ntest {\n}\n<skip>1</skip>")
	f.Add("#[test]\nfn a() {}\n", "/// ```\n/// a\n/// ```\n>>> '''")
	f.Fuzz(func(t *testing.T, a, b string) {
		if got, err := udiff.Apply(a, LineEdits(a, b)); err != nil || got != b {
			t.Errorf("the edits gave %q: %v", got, err)
		}
		for _, name := range []string{"a.py", "a.rs", "Cargo.toml", "pom.xml", "a.gradle", "CMakeLists.txt", "vite.config.js"} {
			graft := MixedFile(name, nil).Graft
			graft(a, b)
			if got := graft(a, a); got != a && name != "a.rs" {
				t.Errorf("%s: %q became %q", name, a, got)
			}
			if len(Bare(name, a)) != len(a) {
				t.Errorf("%s: the offsets of %q moved", name, a)
			}
			Tricks(name, a)
			DeclaredTests(name, a)
		}
	})
}
