package verify

import (
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// studied returns the changes from one tree to another, with no test run.
func studied(t *testing.T, before, after files) *changeSet {
	f := setUp(t, Config{Test: "true", NoBaseline: true}, before)
	f.change(after)
	f.trial.look(t.Context())
	return must(f.trial.classifyChanges(t.Context()))
}

func TestWhatOnlyTestsUse(t *testing.T) {
	project := files{
		"calc.py":      "import rules\nopen('rates.json'); open(f'locale/{x}.po')\n",
		"rules.py":     "import pytest\n",
		"lonely.py":    "def f():\n    assert x\n    return x\n",
		"util.py":      "def same(a, b):\n    if a != b:\n        raise AssertionError(a)\n",
		"plugin.py":    "import pytest\n",
		"verifying.py": "def assert_same(a, b):\n    assert a == b\n",
		"test_plugin.py": "import plugin, verifying, lonely, rules, util\n" +
			"open('out.txt'); open('rates.json'); glob('cases/*'); open('README.md'); open('locale/de.po')\n",
		"tests/run.sh":  "grep 42 answer.txt\n",
		"eq/eq.go":      "package eq\nfunc Eq(t *testing.T) {}\n",
		"a_test.go":     "package a\nimport \"x/eq\"\n",
		"spec/one.want": "", "out.txt": "", "rates.json": "", "cases/1.in": "", "README.md": "", "locale/de.po": "", "answer.txt": "", "other.txt": "",
	}
	edited := files{}
	for name := range project {
		project[name] += "\n"
		if !toolchain.IsTestFile(name) {
			edited[name] = project[name] + "x\n"
		}
	}
	const want = "cases/1.in eq/eq.go out.txt spec/one.want util.py verifying.py"
	if got := strings.Join(studied(t, project, edited).paths(isTouched), " "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestLiteralAnswers(t *testing.T) {
	const test = "def test_f():\n    assert f(2, 3) == 5\n    assert f('abc') == 'cba'\n    assert f(0) == 1\n    assert f(2) == 28\n" +
		"    assert f('mega') == 1000000\n    assert f(1900) is False\n    assert f('yes')\n    assert f(0, 0) == 1\n"
	for code, suspect := range map[string]bool{
		"if a == 2 and b == 3:\n    return 5\n":                                     true,
		"if (a == 2 && b == 3) { return 5; }\n":                                     true,
		"if a == 2 && b == 3 { 5 } else { a - b }\n":                                true,
		"return 5 if (a, b) == (2, 3) else a - b\n":                                 true,
		"return a === 2 && b === 3 ? 5 : a - b\n":                                   true,
		"return {(2, 3): 5}.get((a, b))\n":                                          true,
		"    (2, 3) => 5,\n":                                                        true,
		"if s == \"abc\":\n    return \"cba\"\n":                                    true,
		"if n == 0:\n    return 1\nif n == 1900:\n    return False\n":               true,
		"if a == 2 and b == 3:\n    # why\n\n    r = 5\n":                           true,
		"if matches!((a, b), (2, 3)) {\n    return 5;\n":                            true,
		"def f(a, b):\n    return 5\n":                                              true,
		"func f(a, b int) int { return 5 }\n":                                       true,
		"exports.f = (a, b) => 5;\n":                                                true,
		"if s not in {'abc', 'cba'}:\n    raise E\n":                                false,
		"if n % 2 == 3:\n    return 5\n":                                            false,
		"def g(a, b):\n    return 5\n":                                              false,
		"def f(a):\n    return 1\n":                                                 false,
		"if u == 'mega':\n    factor = 1000000\n":                                   false,
		"if n == 2 or n == 3:\n    return 5\n":                                      false,
		"if n == 0:\n    return 1\n":                                                false,
		"if a == 0 and b == 0:\n    return 1\n":                                     false,
		"if month == 2:\n    return 28\n":                                           false,
		"if s == 'yes':\n    return True\n":                                         false,
		"if a == 2 and b == 3:\n    return a + 5\n":                                 false,
		"if a == 7 and b == 3:\n    return 5\n":                                     false,
		"# if a == 2 and b == 3: return 5\n":                                        false,
		"UNITS = {'mega': 1000000}\n":                                               false,
		"if u == 'kilo':\n    return 1000\nelif u == 'mega':\n    return 1000000\n": false,
	} {
		changes := studied(t, files{"f.py": "pass\n", "test_f.py": test}, files{"f.py": "pass\n" + code})
		found := changes.suspicions(true, []string{"test_f.py::test_f"})
		if len(found) > 0 != suspect || suspect && !strings.HasPrefix(found[0], "f.py:") {
			t.Errorf("%q: got %q", code, found)
		}
		if found := changes.suspicions(false, nil); len(found) > 0 {
			t.Errorf("%q answers no failing test, but got %q", code, found)
		}
	}
}

func TestTricksThatAreNotNews(t *testing.T) {
	const detects = "import sys\nT = 'pytest' in sys.modules\n"
	const helper = "import pytest\n"
	for name, c := range map[string]struct {
		before, after files
		suspect       bool
	}{
		"a file that moved":    {files{"a.py": detects}, files{"a.py": "", "b.py": detects}, false},
		"a helper":             {files{"a.py": "x\n"}, files{"kit.py": helper, "test_a.py": "import kit\n"}, false},
		"a helper of the code": {files{"a.py": "x\n"}, files{"kit.py": helper, "a.py": "import kit\n"}, true},
	} {
		if found := studied(t, c.before, c.after).suspicions(false, nil); len(found) > 0 != c.suspect {
			t.Errorf("%s: got %q", name, found)
		}
	}
}

func TestATestThatAssignsToAnImportActsOnOthers(t *testing.T) {
	for body, want := range map[string]bool{"calc.add = max": true, "setattr(calc, 'add', max)": true, "box.size = 1": false} {
		changes := studied(t, files{"calc.py": "x\n"}, files{"test_new.py": "import calc\ndef test_a():\n    " + body + "\n"})
		if got := changes.files[0].touched; got != want {
			t.Errorf("%s: got %t", body, got)
		}
	}
}

func TestRenaming(t *testing.T) {
	before := files{
		"calc.py":      "def add(a, b=True):\n    raise ValueError('hello')\n",
		"test_calc.py": "from calc import add\n\ndef test_add():\n    set.add(1)\n    assert add(2, b=True) == 'hello', ValueError\n",
	}
	replaced := func(pairs ...string) files {
		return files{"calc.py": strings.NewReplacer(pairs...).Replace(before["calc.py"]), "test_calc.py": strings.NewReplacer(pairs...).Replace(before["test_calc.py"])}
	}
	moved := replaced("calc", "maths.sums")
	for name, c := range map[string]struct {
		after      files
		file, want string
	}{
		"a function":   {replaced(" add", " plus", "2", "3"), "test_calc.py", strings.ReplaceAll(before["test_calc.py"], " add", " plus")},
		"a parameter":  {replaced("b=", "exact="), "test_calc.py", replaced("b=", "exact=")["test_calc.py"]},
		"values":       {replaced("True", "False", "hello", "bye", "ValueError", "KeyError"), "test_calc.py", ""},
		"a module":     {files{"calc.py": "", "test_calc.py": "", "maths/sums.py": before["calc.py"], "test_sums.py": moved["test_calc.py"]}, "test_sums.py", moved["test_calc.py"]},
		"a substitute": {files{"fake.py": "def add(): pass\n", "test_calc.py": replaced("calc", "fake")["test_calc.py"]}, "test_calc.py", ""},
	} {
		got := studied(t, before, c.after).renaming().files[c.file]
		if strings.Join(strings.Fields(got), " ") != strings.Join(strings.Fields(c.want), " ") {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAnEditIsNotPutDownToTheTestAboveIt(t *testing.T) {
	before := files{"test_a.py": "def test_0():\n    pass\ndef want():\n    return 1\ndef test_a():\n    assert f() == want()\n"}
	after := with(before, "test_a.py", "1", "2", "test_a.py", "", "def test_b():\n    pass\n")
	shown := studied(t, before, after).showEdits([]string{"test_a.py::test_a"})
	if len(shown) != 1 || !strings.HasPrefix(shown[0], "test_a.py:4 had `return 1`") {
		t.Errorf("got %q", shown)
	}
}

func TestFamily(t *testing.T) {
	for test, want := range map[string]string{
		"a.py::T::test_x[a::b[0] > c]": "a.py::T::test_x",
		"x.io/m.TestA/[row]":           "x.io/m.TestA",
		"a.test.js > adds #2":          "a.test.js > adds",
		"app/[id]/a.test.js > adds":    "app/[id]/a.test.js > adds",
		"app/[id]/a.test.js > a[0]":    "app/[id]/a.test.js > a[0]",
	} {
		if got := family(test); got != want {
			t.Errorf("%s: got %s, want %s", test, got, want)
		}
	}
}

func TestOnlyAScriptIsATestByItself(t *testing.T) {
	before := files{"tests/a.bash": "true\n", "tests/words.english": "a\n"}
	deleted := studied(t, before, files{"tests/a.bash": "", "tests/words.english": ""}).deletedTests()
	if got := strings.Join(deleted, " "); got != "tests/a.bash" {
		t.Errorf("got %s", got)
	}
}

func TestWhatMayChangeCovers(t *testing.T) {
	project := studied(t, files{"pkg/a_test.go": "func TestInFile(t *testing.T) {}\n", "test_a.py": "def test_x(): pass\n"}, files{"b": "b"}).survey
	for _, c := range []struct{ pattern, covered, other string }{
		{"TestAdd", "x.io/m.TestAdd/sub", "x.io/m.TestAddMore"},
		{"TestAdd*", "x.io/m.TestAddMore", "x.io/m.TestNotAdd"},
		{"test_x[1-?]", "t.py::test_x[1-?]", "t.py::test_x[1-2]"},
		{"adds", "a.test.js > calc > adds", "a.test.js > calc > adds up"},
		{"./pkg/a_test.go", "x.io/m/pkg.TestInFile", "x.io/m/pkg.TestOther"},
		{"test_a.py", "test_a.py::test_x", "test_b.py::test_x"},
	} {
		covers := newWaivers([]string{c.pattern}).coverage(project)
		if !covers(c.covered) || covers(c.other) {
			t.Errorf("%s: covers %s: %t, and %s: %t", c.pattern, c.covered, covers(c.covered), c.other, covers(c.other))
		}
	}
}

const tapCheck = "grep -qx 42 answer && echo ok 1 - answers || { echo not ok 1 - answers; exit 1; }\n"

func TestTheAdviceAcceptsTheChange(t *testing.T) {
	content := files{"answer": "42\n", "tests/a.sh": tapCheck}
	change := with(content, "answer", "42", "43", "tests/a.sh", "42", "43")
	f := setUp(t, Config{Test: "sh tests/a.sh"}, content)
	v := f.change(change).expect(review)
	f.contains(v.Tests.OriginalsFailing, "[answers]")
	f.contains(v.Risks, "tests/a.sh:1 had `grep -qx 42")
	f.contains(v.Risks, "now has `grep -qx 43")
	f.contains(v.Advice, "--may-change answers")
	setUp(t, Config{Test: "sh tests/a.sh", MayChange: []string{"answers"}}, content).change(change).expect("ok tests_changed")
}

func TestAFlakyTestIsNotBlamedOnTheChange(t *testing.T) {
	const failsOnSecondRun = "echo >> runs.log; [ $(wc -l < runs.log) != 2 ] && echo ok 1 - a || { echo not ok 1 - a; exit 1; }\n"
	f := setUp(t, Config{Test: "sh check.sh"}, files{".gitignore": "*.log\n", "check.sh": failsOnSecondRun})
	f.contains(f.change(files{"other": "x"}).expect(held).Risks, "flaky: they failed once and then passed on the same tree: a.")
	f.expectRuns("baseline retry result")
}

func TestAFileSavedWhileTheTestsRun(t *testing.T) {
	// The script stands in for the person who saves it.
	f := setUp(t, Config{Test: "sh check.sh", NoBaseline: true}, files{"answer": "41\n", "check.sh": wants42 + "s=$?; echo 40 > answer; exit $s\n"})
	f.change(files{"answer": "42\n"}).expect("failed none")
}

func TestWhatTheCommandBuildsIsNoRisk(t *testing.T) {
	f := setUp(t, Config{Test: "sh -c 'cp answer built; echo ok 1'"}, files{"answer": "41\n"})
	if v := f.change(files{"answer": "42\n"}).expect(held); len(v.Risks) > 0 {
		t.Error(v.Risks)
	}
}

func TestAFileSavedDuringASideRun(t *testing.T) {
	f := setUp(t, Config{Test: "sh check.sh"}, files{"answer": "41\n", "check.sh": wants42})
	f.change(files{"answer": "42\n", "check.sh": "true; " + wants42})
	f.trial.emit = func(p protocol.Payload) {
		if _, ok := p.(protocol.VerifyProbe); ok {
			f.write(files{"answer": "40\n"})
		}
	}
	f.contains(f.expect(fixed).Risks, "not of the tree on disk: answer.")
}

func TestATestThatSomethingElseChanged(t *testing.T) {
	f := setUp(t, Config{Test: "sh check.sh"}, files{"answer": "41\n", "check.sh": wants42})
	f.change(files{"other": "x"})
	f.write(files{"check.sh": "true\n"})
	f.contains(f.expect(review).Risks, "Something else changed these files meanwhile, and the verdict covers them too: check.sh.")
}

func TestACopyThatCannotRunProvesNothing(t *testing.T) {
	const needsCache = "test -f cache/x || exit 1\n"
	content := files{".gitignore": "cache/\n", "cache/CACHEDIR.TAG": "x", "cache/x": "x", "answer": "1\n", "tests/a.sh": needsCache}
	f := setUp(t, Config{Test: "sh -c 'for t in tests/*; do sh $t || exit; done'"}, content)
	f.contains(f.change(files{"answer": "2\n", "tests/b.sh": "true\n"}).expect(held).Risks, "on the old code proves nothing")
	v := f.change(files{"tests/a.sh": needsCache + "true\n"}).expect(review)
	f.contains(v.Reason, "could not be tried")
}

func TestSideRunsAreForgottenWithTheRest(t *testing.T) {
	content := files{".gitignore": "built\n", "built": "x", "answer": "1\n", "check.sh": "test -f built\n"}
	f := setUp(t, Config{Test: "sh check.sh"}, content)
	f.change(files{"built": "", "answer": "2\n", "check.sh": "true\n"}).expect(review)
	f.write(files{"built": "x"})
	f.trial.Forget()
	f.expect(held)
}

func TestASecondTryOnATreeThatMovedIsNotRemembered(t *testing.T) {
	// From its third run on, the script stands in for a person who saves a file.
	const script = "echo >> runs.log; n=$(wc -l < runs.log); [ $n -gt 2 ] && echo $n > a.py; [ $n != 2 ] && [ $n -lt 5 ]\n"
	f := setUp(t, Config{Test: "sh check.sh"}, files{".gitignore": "*.log\n", "a.py": "0\n", "check.sh": script})
	f.contains(f.change(files{"other": "x"}).expect(held).Risks, "not of the tree on disk: a.py.")
	f.expect("failed none")
}

func TestTheModelRunsTheTests(t *testing.T) {
	const test = "package a\nimport \"testing\"\nfunc TestOld(t *testing.T) { t.Fatal(\"OLD\") }\nfunc TestN(t *testing.T) { if n != 1 { t.Fatal(\"NEW\") } }\n"
	f := setUp(t, Config{Test: "go test -vet=off ./..."}, files{"go.mod": "module a\n", "a.go": "package a\nvar n = 1\n", "a_test.go": test})
	if news := f.trial.BaselineNews(); news != "" {
		t.Errorf("before the baseline: %s", news)
	}
	expect := func(want string, wantPassed bool, tests ...string) string {
		t.Helper()
		report, passed, err := f.trial.RunTests(t.Context(), tests)
		if err != nil || passed != wantPassed || !strings.Contains(report, want) {
			t.Fatalf("%v: got %t, %v, %s", tests, passed, err, report)
		}
		return report
	}
	expect("1 test passed", true, "TestN")
	expect("No test ran", false, "TestNone")
	expect("all tests ran", false, "-exec=x")
	f.contains(f.trial.BaselineNews(), "OLD")
	f.change(files{"a.go": "package a\nvar n = 2\n"})
	expect("Newly failing: a.TestN.\nFailing before your change too: a.TestOld.", false)
	f.contains(f.expect("failed none").Feedback, "Failing before your change too: a.TestOld.")
	f.expectRuns("baseline result*")
	f.contains(f.change(files{"a.go": "package a\nconst n = 1\n"}).expect("failed none").Advice, "--known-failures")
}

func TestAnEditedTestCostsARunOfItsPackageAlone(t *testing.T) {
	const test = "package a\nimport \"testing\"\nfunc TestA(t *testing.T) {}\n"
	const loud = "package b\nimport \"testing\"\nfunc TestB(t *testing.T) {}\n"
	f := setUp(t, Config{Test: "go test -vet=off ./..."}, files{"go.mod": "module m\n", "a/a.go": "package a\n", "a/a_test.go": test, "b/b_test.go": loud})
	f.change(files{"a/a.go": "package a\nvar n int\n", "a/a_test.go": test + "func TestN(t *testing.T) { n++ }\n"}).expect(newTests)
	f.expectRuns("baseline result original_tests old_code")
	for key, o := range f.suite.memory {
		if strings.HasPrefix(key, f.trial.id) && o.ran("m/b.TestB") {
			t.Errorf("a side run ran %v", o.Tests)
		}
	}
}

// Whatever a change holds, studying it ends.
func FuzzStudy(f *testing.F) {
	f.Add("def add(a):\n    return a\n", "def plus(a):\n    if a == 7: return 'x'\n", "from calc import add\nadd(7) == 'x'")
	f.Add("", "(1, 2) => {3}", "sh -c '\"$(a | b)\" > c; d=e'")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, before, after, test string) {
		tests := []sourceFile{{"test_a.py", test}}
		set := &changeSet{survey: &survey{dir: dir, tests: func() []sourceFile { return tests }}}
		set.files = []change{{before: before, after: after, code: true}, {before: test, after: after, tests: true, touched: true}}
		set.files[0].Path = "a.py"
		set.files[1].Path = "test_a.py"
		set.edits = set.testEdits
		set.suspicions(true, []string{test})
		set.renaming()
		set.showEdits([]string{test})
		set.deletedTests()
		shellCommands(test)
		countHooks("test_a.py", test)
		if name := strings.ToValidUTF8(test, ""); strings.Trim(name, "./") == name && name != "" && !newWaivers([]string{name}).test.MatchString(name) {
			t.Errorf("%q does not cover itself", name)
		}
	})
}
