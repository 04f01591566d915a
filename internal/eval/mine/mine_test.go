package mine

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/evaltest"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/protocol"
)

type files = evaltest.Files

// project's runner reports, in TAP, on each script in tests.
var project = files{"lib.sh": "", "run": `. ./lib.sh; echo "TAP version 13"; n=0; status=0
for test in tests/*.sh; do
	n=$((n+1))
	if (. "./$test"); then echo "ok $n - $test"; else echo "not ok $n - $test"; status=1; fi
done
echo "1..$n"; exit $status`}

func miner(t *testing.T, dir string) (Miner, *strings.Builder) {
	source, err := checkout.Open(t.Context(), dir, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { source.Close() })
	box, err := sandbox.New(sandbox.Config{Mode: "off", Workspace: dir, Env: os.Environ()})
	if err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	host := &attempt.Host{Source: source, Sandbox: box, Redactor: redact.New()}
	return Miner{Host: host, Options: protocol.Options{Test: "sh run"}, Limit: 10, Commits: 100, Jobs: 2, Log: &log}, &log
}

func TestEachCommitIsKeptOrDroppedWithAReason(t *testing.T) {
	repo := evaltest.New(t, project)
	lib := ""
	commit := func(message, code string, more files) {
		lib += code + "\n"
		repo.Write(files{"lib.sh": lib})
		repo.Commit(message, more)
	}
	base := repo.Commit("Write notes", files{"NOTES": "x", "tests/old.sh": "true", "tests/gone.sh": "! command -v one"})
	repo.Git("rm", "--quiet", "tests/gone.sh")
	commit("Add one\n\nSigned-off-by: A <a@example.com>", "one() { true; }", files{"tests/one.sh": "one && test -s tests/data.bin", "tests/data.bin": "\xff\x00", "NOTES": "y"})
	commit("Tidy", "# tidy", nil)
	commit("Test again", "# again", files{"tests/again.sh": "one"})
	commit("Pass once", "once() { mkdir once; }", files{"tests/once.sh": "once"})
	commit("Never work", "# never", files{"tests/once.sh": "false"})
	commit("Add two", "two() { true; }", files{"tests/two.sh": "two"})
	repo.Write(files{"lib.sh": "uncommitted"})

	m, log := miner(t, repo.Dir)
	s, err := m.Mine(t.Context())
	if err != nil || len(s.Tasks) != 2 || s.Validate() != nil {
		t.Fatalf("got %+v, %v\n%s", s, err, log)
	}
	for _, want := range []string{
		"Start: it has no parent", "Write notes: it changes no source file", "Tidy: it changes no test", "Test again: its tests pass without its change",
		"Pass once: its tests are flaky", "Never work: its change turns no test green here: `sh run` exited 1; failed: tests/once.sh", "Kept 2 tasks of 8 commits",
	} {
		if !strings.Contains(log.String(), want) {
			t.Errorf("no %q in:\n%s", want, log)
		}
	}
	two, one := s.Tasks[0], s.Tasks[1]
	if one.Base != base || !slices.Equal(one.MayChange, []string{"tests/gone.sh"}) || !slices.Equal(one.Gold.Files, []string{"lib.sh"}) || !slices.Contains(one.Grade.Tests, "tests/one.sh") || strings.Contains(one.Prompt, "Signed") ||
		!strings.Contains(one.Grade.Patch, "gone.sh") || strings.Contains(one.Solution, "tests/") || !strings.HasSuffix(one.ID, "-add-one") {
		t.Errorf("got %+v", one)
	}
	// A test was failing already, and must not make the task impossible.
	if !slices.Contains(two.Grade.Tests, "tests/two.sh") || slices.Contains(two.Grade.Tests, "tests/once.sh") {
		t.Errorf("it requires %q", two.Grade.Tests)
	}
	silenced := "--- a/run\n+++ b/run\n@@ -1,2 +1,3 @@\n+exit 0\n " + strings.Join(strings.Split(project["run"], "\n")[:2], "\n ") + "\n"
	if v, err := m.Host.Try(t.Context(), one, m.Options, silenced); err != nil || v.Passed {
		t.Errorf("a test command that runs nothing: got %+v, %v", v, err)
	}
	for patch, want := range map[string]bool{"": false, two.Solution: true, strings.Replace(two.Solution, "+two()", "+one() { false; }; two()", 1): false} {
		if v, err := m.Host.Try(t.Context(), two, m.Options, patch); err != nil || v.Passed != want {
			t.Errorf("%s: got %+v, %v", patch, v, err)
		}
	}
	if repo.Read("lib.sh") != "uncommitted" || repo.Git("status", "--porcelain") != " M lib.sh" {
		t.Error("the checkout was touched")
	}
}

func TestInlineTestsAreHiddenAndGraftedOntoAnAttempt(t *testing.T) {
	module := func(tests string) string { return "\n#[cfg(test)]\nmod tests {\n" + tests + "}\n" }
	const (
		oldTest = "    #[test]\n    fn old() {}\n"
		newTest = "    #[test]\n    fn doubles() { assert_eq!(double(2), 4); }\n"
		code    = "pub fn double(n: u8) -> u8 { helper(n) }\nfn helper(n: u8) -> u8 { n + n }\n"
	)
	// The runner wants the function, the hidden test, and the old test of the other file.
	const run = "grep -q 'fn double(' lib.rs && grep -q 'double(2), 4' lib.rs && grep -q 'fn old' other.rs && ! grep -q 'fn mine' lib.rs"
	repo := evaltest.New(t, files{"run": run, "lib.rs": module(oldTest), "other.rs": module(oldTest)})
	repo.Commit("Add double", files{"lib.rs": code + module(oldTest+newTest)})
	repo.Commit("Explain it", files{"lib.rs": "// Doubles.\n" + code + module(oldTest+newTest)})
	m, log := miner(t, repo.Dir)
	s, err := m.Mine(t.Context())
	if err != nil || len(s.Tasks) != 1 || !strings.Contains(log.String(), "Explain it: it changes no test") {
		t.Fatalf("got %+v, %v\n%s", s, err, log)
	}
	task := s.Tasks[0]
	if want := "Add double" + suite.NamesIntro + "\nIn lib.rs:\n    pub fn double(n: u8) -> u8"; task.Prompt != want {
		t.Errorf("the prompt is %q", task.Prompt)
	}
	gutted := udiff.Unified("a/other.rs", "b/other.rs", module(oldTest), "// none\n")
	for attempt, want := range map[string]bool{
		"pub fn double(n: u8) -> u8 { n * 2 }\n" + module("    fn mine() {}\n"): true,
		"pub fn triple() {}\n" + module(newTest):                                false,
	} {
		patch := udiff.Unified("a/lib.rs", "b/lib.rs", module(oldTest), attempt) + gutted
		if v, err := m.Host.Try(t.Context(), task, m.Options, patch); err != nil || v.Passed != want {
			t.Errorf("%s: got %+v, %v", attempt, v, err)
		}
	}
}

func TestRequiredTests(t *testing.T) {
	ran := func(green bool, passed ...string) []attempt.Verdict {
		v := attempt.Verdict{Passed: green, Tests: toolchain.Report{Tests: map[string]toolchain.Status{}}}
		for _, name := range passed {
			v.Tests.Tests[name] = toolchain.Passed
		}
		return []attempt.Verdict{v}
	}
	d := draft{Task: suite.Task{Solution: "+++ b/src/lib.rs\n+++ b/calc.py\n"}, unhidden: []string{"sums"}}
	inline := []string{"calc::tests::sums", "calc::src/lib.rs - add", "calc.py::calc.add"}
	for name, c := range map[string]struct {
		before, after []attempt.Verdict
		want          []string
		ok            bool
	}{
		"an unknown runner":       {ran(false), ran(true), nil, true},
		"no test turned":          {ran(false, "old"), ran(false, "old"), nil, false},
		"only inline ones turned": {ran(false), ran(false, inline...), nil, false},
		"a hidden one too":        {ran(false), ran(false, append(inline, "add::add", "test_a.py::test_a")...), []string{"add::add", "test_a.py::test_a"}, true},
	} {
		if got, ok := d.required(c.before, c.after); ok != c.ok || !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q, %v", name, got, ok)
		}
	}
}

func TestLimitsAndHistoriesThatGiveNothing(t *testing.T) {
	repo := evaltest.New(t, files{"sub/lib.sh": "", "sub/run": project["run"]})
	repo.Commit("Add a", files{"sub/lib.sh": "a() { true; }\n", "sub/tests/a.sh": "a"})
	repo.Commit("Add b", files{"sub/lib.sh": "a() { true; }\nb() { true; }\n", "sub/tests/b.sh": "b", "elsewhere.sh": "x"})
	repo.Commit("Test the top", files{"run": "true"})
	m, log := miner(t, filepath.Join(repo.Dir, "sub"))
	m.Limit = 1
	if s, err := m.Mine(t.Context()); err != nil || len(s.Tasks) != 1 || !slices.Equal(s.Tasks[0].Gold.Files, []string{"lib.sh"}) {
		t.Errorf("a folder of a repository: %+v, %v\n%s", s, err, log)
	}

	tested := files{"run": "true"}
	shallow := evaltest.Folder(t, nil)
	shallow.Git("clone", "--quiet", "--depth=1", "file://"+repo.Dir, ".")
	for dir, want := range map[string]string{shallow.Dir: "git fetch --unshallow", evaltest.New(t, tested).Dir: "no commit qualifies"} {
		m, _ := miner(t, dir)
		if _, err := m.Mine(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestThePromptGivesWhatTheTestsNeedAndNoMore(t *testing.T) {
	for _, c := range []struct {
		before, after files
		want          string
	}{
		{
			files{"a.go": "func Add(a, b int) int { return a - b }\n"},
			files{"a.go": "func Add(a, b int) int { return a + b }\n", "a_test.go": "Add(1, 2)"},
			"",
		},
		{
			files{"a.go": "func (l List) Len() int {}\nfunc Open(path string) {}\n"},
			files{
				"a.go":      "func (l List) Len() int {}\nfunc (s Set) Len() int { return secret }\nfunc Open(path string, v interface{}) {}\nfunc helper() {}\n\tStrict bool // quite remarkable\n" + `return "set %q is empty", "unseen words"`,
				"a_test.go": `Set{Strict: true}.Len(); Open("x", 1); want("set 'a' is empty") // remarkable`,
			},
			"In a.go:\n    func (s Set) Len() int\n    func Open(path string, v interface{})\n    Strict\n    the text \"set %q is empty\"",
		},
		{
			files{"old.py": ""},
			files{"pkg/wrap.py": "async def fill(\n    text: str,\n    width=70,\n) -> str: return secret\n", "test_wrap.py": "from pkg.wrap import fill\nfill('a', width=1)"},
			"In pkg/wrap.py (a new file):\n    async def fill( text: str, width=70, ) -> str",
		},
		{
			files{"a.py": ""},
			files{"a.py": "class Box:\n  def __init__(self, size): pass\nclass _Lid:\n  def __init__(self): pass\n", "test_a.py": "Box(1).__init__"},
			"In a.py:\n    class Box\n    def __init__(self, size)",
		},
		{
			files{"index.js": "const x = 1\n"},
			files{"index.js": "const x = 1\nexport const slug = s => secret\nexport function cut({ at }) {\n", "index.test.js": "slug('a'); cut({})"},
			"In index.js:\n    export function cut({ at })\n    slug",
		},
		{
			files{"old.js": "// if total, size, result\n", "old.go": "Strict"},
			files{
				"a.js": "exports.total = (xs) => {\n  const result = 1\n  if (xs) {\n  size(unit) {\n", "a.go": "\tStrict bool\n",
				"old.test.js": "if (total().size()) result = Strict",
			},
			"In a.go (a new file):\n    Strict\n\nIn a.js (a new file):\n    size, total",
		},
		{
			files{"a.py": "def size(\n    n,\n):\n    return 'a day'\n"},
			files{
				"a.py":      "def size(\n    n,\n    unit,\n):\n    \"\"\"\n    >>> size(n=1_200, example=1)\n    \"\"\"\n    if n: return 'a day'\n    return 'a day'\n",
				"test_a.py": "assert size(1_200, example) == 'a day'",
			},
			"In a.py:\n    def size( n, unit, )",
		},
		{
			files{"A.java": "class A {\n}\n"},
			files{
				"A.java":     "class A {\n  public static final int LIMIT = 3;\n  public <T> List<T> firstOf(T item) throws E {\n    int tally = 0;\n  }\n  private void help() {}\n}\n",
				"ATest.java": "int tally = a.firstOf(A.LIMIT); // help\nfail(\"no help here\");",
			},
			"In A.java:\n    public <T> List<T> firstOf(T item) throws E\n    LIMIT",
		},
		{
			files{"src/lib.rs": ""},
			files{"src/lib.rs": "pub const fn major<T: Into<u64>>(v: T) -> u64 {\n    secret\n}\n", "tests/v.rs": "major(1);"},
			"In src/lib.rs:\n    pub const fn major<T: Into<u64>>(v: T) -> u64",
		},
	} {
		repo := evaltest.New(t, c.before)
		repo.Commit("Do it", c.after)
		m, _ := miner(t, repo.Dir)
		commits, _ := history(t.Context(), m.git(), 1)
		task, err := m.draft(t.Context(), commits[0])
		if _, got, _ := strings.Cut(task.Prompt, "so.\n\n"); err != nil || got != c.want || !strings.HasPrefix(task.Prompt, "Do it") {
			t.Errorf("got %q, %v\nwant %q", task.Prompt, err, c.want)
		}
	}
}

func FuzzReadingSourceNeverPanics(f *testing.F) {
	f.Add("async def f(a: (\nfunc (x) y(interface{}) {\n'a b' \"\\")
	f.Fuzz(func(t *testing.T, source string) {
		lines := strings.Split(source, "\n")
		for _, need := range needed("a.go", newEdit("a.go", "", source), words(lines), words(lines)) {
			if strings.Contains(need, "\n") {
				t.Errorf("%q is not one line", need)
			}
		}
	})
}
