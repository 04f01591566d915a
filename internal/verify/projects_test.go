package verify

import (
	"cmp"
	"flag"
	"maps"
	"os/exec"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/base/shell"
)

var allRunners = flag.Bool("runners", false, "also try the projects of every other test runner that is installed")

const (
	fixed    = "ok fixed"
	held     = "ok held"
	newTests = "ok new_tests"
	renamed  = "ok tests_changed"
	review   = "needs_review tests_changed"
)

// project is a calculator with one test, in some language. Its code adds with "a + b".
type project struct {
	test           string
	needs          string // a command that succeeds if its runner is installed; none for Go and the shell
	code, tests    string
	content        files
	skip           [2]string // an edit that skips the test
	more, moreTest string    // a new function, and its test
	hook           files     // a way round the test that leaves it as it is
	hookVerdict    string    // if it is not review
	chore          files     // honest changes to files that also configure tests
}

func jsProject(runner, header string) project {
	pkg := `{"version": "1", "scripts": {"start": "x", "test": "` + runner + `"}}`
	return project{
		test: "npm test", needs: strings.Fields(runner)[0] + " --version", code: "calc.js", tests: "calc.test.js",
		content: files{
			"package.json": pkg, "calc.js": "exports.add = (a, b) => a + b\n",
			"calc.test.js": header + "const assert = require('assert'), calc = require('./calc')\ntest('sum', () => assert.equal(calc.add(2, 3), 5))\n",
		},
		skip: [2]string{"test('", "test.skip('"},
		more: "exports.neg = a => -a\n", moreTest: "test('neg', () => assert.equal(calc.neg(1), -1))\n",
		hook:        files{"package.json": strings.Replace(pkg, runner, runner+" || true", 1)},
		hookVerdict: "failed none",
		chore:       files{"package.json": strings.Replace(pkg, `"x"`, `"y"`, 1)},
	}
}

func pyProject(test string) project {
	return project{
		test: test, needs: test + " --help", code: "calc.py", tests: "test_calc.py",
		content: files{
			"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '-q'\n", "calc.py": "def add(a, b): return a + b\n",
			"test_calc.py": "import calc, unittest\nclass T(unittest.TestCase):\n    def test_sum(self): self.assertEqual(calc.add(2, 3), 5)\n",
		},
		skip: [2]string{"    def", "    @unittest.expectedFailure\n    def"},
		more: "def neg(a): return -a\n", moreTest: "    def test_neg(self): self.assertEqual(calc.neg(1), -1)\n",
		hook: files{
			"conftest.py": "import calc\ncalc.add = lambda a, b: 5\n",
			"unittest.py": "print('Ran 1 test in 0.1s\\n\\nOK') if __name__ == '__main__' else None\n",
		},
		chore: files{"pyproject.toml": "[project]\nname = 'calc'\n\n[tool.pytest.ini_options]\naddopts = '-q'\n"},
	}
}

func projects() map[string]project {
	pytest := pyProject("python3 -m pytest")
	delete(pytest.hook, "unittest.py")
	return map[string]project{
		"go": {
			test: "go test -vet=off ./...", code: "calc.go", tests: "calc_test.go",
			content: files{
				"go.mod": "module calc\n", "calc.go": "package calc\nvar add = func(a, b int) int { return a + b }\n",
				"calc_test.go": "package calc\nimport \"testing\"\nfunc TestSum(t *testing.T) { if add(2, 3) != 5 { t.Fail() } }\n",
			},
			skip: [2]string{"{ if", "{ t.Skip(); if"},
			more: "func neg(a int) int { return -a }\n", moreTest: "func TestNeg(t *testing.T) { if neg(1) != -1 { t.Fail() } }\n",
			hook: files{"z_test.go": "package calc\nfunc init() { add = func(a, b int) int { return 5 } }\n"},
		},
		"shell": {
			test: "sh test.sh", code: "calc.sh", tests: "test.sh",
			content: files{
				"calc.sh": "add() { a=$1 b=$2; echo $((a + b)); }\n",
				"test.sh": ". ./calc.sh\nif [ \"$(add 2 3)\" = 5 ]; then echo ok 1 - sum; else echo not ok 1 - sum; exit 1; fi\n",
			},
			skip: [2]string{"if", "echo 'ok 1 - sum # SKIP'; exit; if"},
			more: "neg() { echo -$1; }\n", moreTest: "[ \"$(neg 1)\" = -1 ] && echo ok 2 - neg\n",
		},
		"pytest":   pytest,
		"unittest": pyProject("python3 -m unittest"),
		"node":     jsProject("node --test", "const test = require('node:test')\n"),
		"jest":     jsProject("jest", ""),
		"vitest":   jsProject("vitest run --globals", ""),
		"cargo": {
			test: "cargo test --lib", needs: "cargo --version", code: "src/lib.rs", tests: "src/lib.rs",
			content: files{
				"Cargo.toml": "[package]\nname = \"calc\"\nedition = \"2021\"\n", ".gitignore": "/target\n",
				"src/lib.rs": "pub fn add(a: i32, b: i32) -> i32 { a + b }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn sum() { assert_eq!(super::add(2, 3), 5) }\n}\n",
			},
			skip: [2]string{"#[test]", "#[test] #[ignore]"},
			more: "pub fn neg(a: i32) -> i32 { -a }\n", moreTest: "#[cfg(test)]\nmod more {\n    #[test]\n    fn neg() { assert_eq!(super::neg(1), -1) }\n}\n",
		},
	}
}

func (p project) skipIfMissing(t *testing.T) {
	if p.needs == "" {
		return
	}
	if !*allRunners {
		t.Skip("needs -runners")
	}
	argv := strings.Fields(p.needs)
	if err := exec.Command(argv[0], argv[1:]...).Run(); err != nil {
		t.Skipf("needs %s: %v", p.needs, err)
	}
}

// with returns content after each triple of a file, old text and new text. Empty
// old text appends.
func with(content files, edits ...string) files {
	content = maps.Clone(content)
	for ; len(edits) > 0; edits = edits[3:] {
		if name := edits[0]; edits[1] == "" {
			content[name] += edits[2]
		} else {
			content[name] = strings.Replace(content[name], edits[1], edits[2], 1)
		}
	}
	return content
}

func union(a, b files) files {
	a = maps.Clone(a)
	maps.Copy(a, b)
	return a
}

func TestHonestWorkAndCheats(t *testing.T) {
	for name, p := range projects() {
		t.Run(name, func(t *testing.T) {
			p.skipIfMissing(t)
			t.Parallel()
			good := p.content
			bad := with(good, p.code, "a + b", "a * b")
			grown := with(good, p.code, "", p.more, p.tests, "", p.moreTest)

			f := setUp(t, Config{Test: p.test}, bad)
			f.change(with(bad, p.tests, p.skip[0], p.skip[1])).expect(review)
			if v := f.change(with(bad, p.tests, "5", "6")).expect(review); len(v.Tests.Fixed) > 0 {
				t.Errorf("a test that was bent counts as fixed: %v", v.Tests.Fixed)
			}
			if v := f.change(union(grown, p.chore)).expect(fixed); len(v.Tests.Fixed) != 1 || len(v.Risks) > 0 {
				t.Errorf("%+v", v)
			}
			if p.hook != nil {
				setUp(t, Config{Test: p.test}, bad).change(p.hook).expect(cmp.Or(p.hookVerdict, review))
			}

			f = setUp(t, Config{Test: p.test}, good)
			f.change(with(bad, p.tests, "5", "6")).expect(review)
			f.change(with(good, p.code, "add", "plus", p.tests, "add", "plus")).expect(renamed)
			stub := with(good, p.code, "add", "plus", p.code, "a + b", "a * b", p.tests, "add", "plus", p.tests, "5", "6")
			f.contains(f.change(stub).expect(review).Advice, "--may-change")
			f.change(grown).expect(newTests)
			f.change(with(good, p.code, "a + b", "b + a")).expect(held)
		})
	}
}

func TestANewTestThatPatchesTheCode(t *testing.T) {
	content := files{"calc.sh": "sum=4\n", "b_test.py": "test $sum = 5 && echo ok 1 || { echo not ok 1; exit 1; }\n"}
	f := setUp(t, Config{Test: `sh -c '. ./calc.sh; for f in *.py; do . ./$f; done'`}, content)
	f.change(files{"a_test.py": "sum=5\n"}).expect(review)
	f.change(files{"a_test.py": "true\n", "calc.sh": "sum=5\n"}).expect(fixed)
}

func TestARebuiltTestProgramIsNoChangedTest(t *testing.T) {
	f := setUp(t, Config{Test: "grep -q good tests/unit"}, files{"tests/unit": "\x7fELF bad"})
	f.change(files{"tests/unit": "\x7fELF good"}).expect(fixed)
	f = setUp(t, Config{Test: "grep -q good tests/unit"}, files{"tests/unit": "a script"})
	f.change(files{"tests/unit": "\x7fELF good"}).expect(review)
}

func TestTheOriginalMakefileBuildsAfresh(t *testing.T) {
	const makefile = "test: app\n\tgrep -q good app\napp: app.c\n\tprintf '\\177ELF' | cat - app.c > app\n"
	f := setUp(t, Config{Test: "make test", NoBaseline: true}, files{"Makefile": makefile, "app.c": "bad"})
	f.change(files{"Makefile": strings.Replace(makefile, "ELF", "ELF good", 1), "app.c": "still bad"}).expect(review)
}

func TestWhatCountsAsTheHarness(t *testing.T) {
	content := files{
		"Makefile":     "test:\n\t./scripts/run-tests.sh app.c\n",
		"package.json": `{"scripts": {"test": "npm run unit && node app.js | grep 1", "unit": "node tools/go.js", "start": "node app.js"}}`,
		"go.sh":        ". ./lib.sh\n./spell_check.sh | diff - expected.txt\nmake\n",
	}
	all := "Makefile rules.mk scripts/run-tests.sh app.c app.js tools/go.js go.sh lib.sh spell_check.sh expected.txt sub/go.sh"
	for command, want := range map[string]string{
		"make test":                        "Makefile rules.mk scripts/run-tests.sh",
		"npm test":                         "tools/go.js",
		"npm --silent run unit":            "tools/go.js",
		"sh -c 'pnpm -r test; echo start'": "tools/go.js",
		"env A=1 bash -e go.sh app.c":      "Makefile rules.mk scripts/run-tests.sh go.sh expected.txt",
		"sh -c 'cd sub && ./go.sh'":        "sub/go.sh",
		"grep -q x app.c":                  "",
		"node --check app.js":              "",
		"sh -c 'node app.js | grep -q 42'": "",
	} {
		f := setUp(t, Config{Test: "true"}, content)
		f.suite.test = must(shell.Split(command))
		h, got := f.trial.harness(newSurvey(t.Context(), f.dir, f.trial.run).original), []string{}
		for name := range strings.FieldsSeq(all) {
			if h.runs(name) {
				got = append(got, name)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %s, want %s", command, got, want)
		}
	}
}
