package importer

import (
	"io"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/eval/evaltest"
	"github.com/helixcoder/helix/internal/eval/suite"
)

const (
	fix   = `--- a/calc/add.py\n+++ b/calc/add.py\n@@ -1 +1 @@\n-a\n+b\n`
	tests = `--- /dev/null\n+++ b/tests/test_add.py\n@@ -0,0 +1 @@\n+t\n--- /dev/null\n+++ b/tests/data.txt\n@@ -0,0 +1 @@\n+d\n`
)

func record(id, repo, lists string) string {
	return `{"repo": "` + repo + `", "instance_id": "` + id + `", "base_commit": "abc", "problem_statement": "It subtracts.", "hints_text": "SPOILER",` +
		` "difficulty": 3, "patch": "` + fix + `", "test_patch": "` + tests + `", ` + lists + "}"
}

var classic = record("calc-1", "o/calc", `"FAIL_TO_PASS": "[\"test_add\"]", "PASS_TO_PASS": "[\"test_zero\"]"`)

func TestEveryFormOfAnInstanceGivesTheSameTask(t *testing.T) {
	unescape := strings.NewReplacer(`\n`, "\n").Replace
	want := []suite.Task{{
		ID: "calc-1", Prompt: "It subtracts.", Base: "abc", Setup: "make", Solution: unescape(fix), Gold: suite.Gold{Files: []string{"calc/add.py"}},
		Grade: suite.Grade{Type: suite.Command, Value: "pytest -x tests/test_add.py", Patch: unescape(tests), Tests: []string{"test_add", "test_zero"}, FailToPass: []string{"test_add"}, RestoreTests: true},
	}}
	for _, content := range []string{
		classic,
		"\n" + classic + "\n\n" + record("other-1", "o/other", `"version": "1.10"`) + "\n",
		"[\n" + record("calc-1", "o/calc", `"fail_to_pass": ["test_add"], "pass_to_pass": ["test_zero"]`) + "\n]",
	} {
		got, warnings, err := parseSWEBench("i.jsonl", content, "o/calc", Commands{Test: "pytest -x", Setup: "make"})
		if err != nil || warnings != nil || !reflect.DeepEqual(got.Tasks, want) {
			t.Errorf("%s:\ngot %+v, %v, %v", content, got.Tasks, warnings, err)
		}
	}
}

func TestTestIDsNameTheFilesToRunAndMixedRepositoriesAreNoticed(t *testing.T) {
	content := classic + "\n" + record("b", "o/b", `"FAIL_TO_PASS": ["t/a b.py::T::x", "t/a b.py::y"]`)
	got, warnings, err := parseSWEBench("i.jsonl", content, "", Commands{})
	if err != nil || got.Tasks[1].Grade.Value != "python -m pytest 't/a b.py'" || len(warnings) != 1 || !strings.Contains(warnings[0], "o/calc, o/b with --repo") {
		t.Errorf("got %+v, %v, %v", got, warnings, err)
	}
}

func TestDjangoGetsItsOwnRunnerAndAProgressMarkIsNoTest(t *testing.T) {
	got, _, err := parseSWEBench("i.jsonl", record("d", "django/django", `"FAIL_TO_PASS": ["Adds."], "PASS_TO_PASS": ["[100%]"]`), "", Commands{})
	if err != nil || got.Tasks[0].Grade.Value != djangoTest+" test_add" || len(got.Tasks[0].Grade.Tests) != 1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

var malformed = map[string]string{
	"":                                   "i.jsonl holds no instance",
	classic + "\n" + classic[:99] + "\n": "i.jsonl:2: the record is cut short",
	"[" + classic:                        "i.jsonl: the record is cut short",
	classic + "\n" + classic:             `i.jsonl:2: the instance "calc-1" appears twice`,
	`{"instance_id": "a"}`:               "i.jsonl:1: base_commit is missing",
	`[{"instance_id": 7}]`:               "instance 1: instance_id cannot be of type number",
	`{"FAIL_TO_PASS": "test_a"}`:         "must be lists of test names",
	"PAR1\x15\x04":                       "not SWE-bench JSON",
}

func TestMalformedInstancesNameThePlace(t *testing.T) {
	for content, want := range malformed {
		if _, _, err := parseSWEBench("i.jsonl", content, "", Commands{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}

func FuzzWhatIsImportedIsASuite(f *testing.F) {
	f.Add(classic)
	for content := range malformed {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if s, _, err := parseSWEBench("i.jsonl", content, "", Commands{}); err == nil {
			if err := s.Write(io.Discard); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func TestPolyglot(t *testing.T) {
	root := evaltest.Folder(t, evaltest.Files{
		"go/leap/.meta/config.json": `{"blurb": "x", "files": {"solution": ["leap.go"], "test": ["leap_test.go"], "example": [".meta/example.go"]}}`,
		"go/leap/.meta/example.go":  "right\n", "go/leap/leap.go": "stub\n", "go/leap/leap_test.go": "test", "go/leap/unlisted_test.go": "test",
		"go/leap/.docs/introduction.md": "First.", "go/leap/.docs/instructions.md": "\uFEFFSecond.\r\n", "go/leap/.docs/hints.md": "SPOILER",

		"js/leap/.meta/config.json": `{"files": {"solution": ["leap.js"], "test": ["leap.spec.js"], "example": ["proof.js"]}}`,
		"js/leap/proof.js":          "right\n", "js/leap/leap.js": "stub\n", "js/leap/leap.spec.js": "test(1); xtest(2)", "js/leap/.docs/instructions.md": "Do.",

		"go/broken/.meta/config.json": `{"files": {"solution": ["a.go"], "test": ["../../../outside"]}}`,
	}).Dir
	s, warnings, err := Polyglot(root, "", Commands{})
	if err != nil || len(s.Tasks) != 2 || len(warnings) != 1 || !strings.Contains(warnings[0], "broken") {
		t.Fatalf("got %+v, %v, %v", s, warnings, err)
	}
	goTask, jsTask := s.Tasks[0], s.Tasks[1]
	if goTask.ID != "go/leap" || goTask.Dir != "go/leap" || !strings.HasPrefix(goTask.Prompt, "First.\n\nSecond.\n\nDo this by editing leap.go.") ||
		!slices.Equal(slices.Sorted(maps.Keys(goTask.Grade.Files)), []string{"leap_test.go", "unlisted_test.go"}) ||
		goTask.Solution != "--- a/leap.go\n+++ b/leap.go\n@@ -1 +1 @@\n-stub\n+right\n" || !slices.Contains(goTask.Exclude, ".meta") {
		t.Errorf("got %+v", goTask)
	}
	if jsTask.Grade.Files["leap.spec.js"] != "test(1); test(2)" || !slices.Contains(jsTask.Exclude, "proof.js") {
		t.Errorf("got %+v", jsTask)
	}

	if s, _, err := Polyglot(filepath.Join(root, "go/leap"), "go", Commands{}); err != nil || s.Tasks[0].ID != "go/leap" || s.Tasks[0].Dir != "" {
		t.Errorf("a lone exercise: %+v, %v", s, err)
	}
	for want, args := range map[string][2]string{
		`did you mean "javascript"`: {root, "javascrpt"}, "no usable exercise": {t.TempDir(), ""}, "give the folder": {filepath.Join(root, "none"), ""},
	} {
		if _, _, err := Polyglot(args[0], args[1], Commands{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
