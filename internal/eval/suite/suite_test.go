package suite

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/jsonschema-go/jsonschema"
)

const example = "../../../evals/example.suite.json"

func read(t testing.TB, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// withTask is a suite whose one task, on line 2, has these fields beside its id and prompt.
func withTask(fields string) string {
	return "{\"tasks\": [\n" + `{"id": "a", "prompt": "p", ` + fields + "}]}"
}

const ok = `"grade": {"type": "status_ok"}`

// malformed are refused by the loader, and by the schema too where it can tell.
var malformed = []struct {
	content, want string
	schemaCanTell bool
}{
	{`{}`, "s.json:1: tasks: a suite needs at least one task", true},
	{`{"version": 3, "later": 1}`, "of version 3, and this Helix reads up to 2", true},
	{`{"tasks": [{"id": "a", "prompt": "p", "carry": ["sub/.env.local"], "grade": {"type": "status_ok"}}]}`, "carry[0]: a file of secrets", false},
	{`{"tasks": [{"id": "a", "prompt": "p", "carry": ["../x"], "grade": {"type": "status_ok"}}]}`, "not inside the workspace", true},
	{`{"tasks": [{"id": "a", "prompt": "p", "grade": {"type": "command", "value": "t", "no_skips": true}}]}`, "needs grade.tests", true},
	{`{"tasks": [{"id": "a", "prompt": "p", "grade": {"type": "command", "value": "t", "fail_to_pass": ["x"]}}]}`, "must be in grade.tests too", true},
	{`{"tasks": [{"id": "a", "prompt": "p", "grade": {"type": "command", "value": "t", "inline_tests": {"a.go": ""}}}]}`, "put it in grade.files", false},
	{`{"tasks": [null]}`, "tasks[0].id: is required", true},
	{`{"tasks": [{"id": "a", ` + ok + `}]}`, "tasks[0].prompt: is required", true},
	{`{"tasks": [{"id": "` + strings.Repeat("a", MaxIDBytes+1) + `", "prompt": "p", ` + ok + `}]}`, "limit of 200 bytes", true},
	{`{"tasks": [` + strings.Repeat("{},", MaxTasks) + `{}]}`, "more than the limit of 20000", true},
	{withTask(`"test": "go test"`), "s.json:2: tasks[0].grade.type: is required", true},
	{withTask(`"grade": {"type": "status-ok"}`), `did you mean "status_ok"?`, true},
	{withTask(`"grade": {"type": "status_is"}`), "grade.value: is required", true},
	{withTask(`"grade": {"type": "status_is", "value": "okay"}`), `"okay" is unknown: use one of ok, failed`, true},
	{withTask(`"grade": {"type": "summary_contains", "value": ""}`), "grade.value: is required", true},
	{withTask(`"grade": {"type": "verify_passed", "value": "x"}`), "takes no value", true},
	{withTask(`"grade": {"type": "status_ok", "files": {"a": ""}}`), `only the "command" grader`, true},
	{withTask(`"grade": {"type": "command", "value": "x", "files": {` + "\n" + `"../a": ""}}`), `s.json:3: tasks[0].grade.files.../a: "../a" is not inside`, true},
	{withTask(ok + `, "gold": {"files": ["a", "/b"]}`), "gold.files[1]", true},
	{withTask(ok + `, "exclude": ["..\\a"]`), "forward slashes", true},
	{withTask(ok + `, "setpu": "x"`), `tasks[0].setpu: unknown field: did you mean "setup"?`, true},
	{withTask(ok + `, "dir": "a/../.."`), "tasks[0].dir", false},
	{withTask(ok + `, "base": "--output=x"`), "must name a commit", false},
	{withTask(ok + `, "setup": "a && b"`), "sh -c", false},
	{withTask(ok + `, "id": "b"`), "tasks[0].id: appears twice", false},
	{withTask(ok + "},\n" + `{"id": "a", "prompt": "p", ` + ok), `s.json:3: tasks[1].id: "a" is already the id of tasks[0]`, false},
	{`{"tasks": [{"id": "a\u001b[2J"}]}`, "one line of plain text", false},
	{withTask(`"grade": {"type": "command", "value": "x", "files": {".GIT/config": ""}}`), "inside .git", false},
	{withTask(`"grade": {"type": "command", "value": "x", "files": {"a": "", "./a/b": ""}}`), `clashes with the file "a"`, false},
}

func TestMalformedSuitesNameThePlace(t *testing.T) {
	for _, c := range malformed {
		if _, err := Parse("s.json", c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.100s: got %v, want %q", c.content, err, c.want)
		}
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	var schema jsonschema.Schema
	if err := json.Unmarshal(read(t, "../../../evals/suite.schema.json"), &schema); err != nil {
		t.Fatal(err)
	}
	for part, goType := range map[*jsonschema.Schema]reflect.Type{
		&schema: reflect.TypeFor[Suite](), schema.Defs["task"]: reflect.TypeFor[Task](),
		schema.Defs["grade"]: reflect.TypeFor[Grade](), schema.Defs["gold"]: reflect.TypeFor[Gold](),
	} {
		derived, err := jsonschema.ForType(goType, nil)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := slices.Sorted(maps.Keys(part.Properties)), slices.Sorted(maps.Keys(derived.Properties)); !slices.Equal(got, want) {
			t.Errorf("the schema gives %s the fields %v, want %v", goType, got, want)
		}
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(content string) error {
		var value any
		if err := json.Unmarshal([]byte(content), &value); err != nil {
			t.Fatal(err)
		}
		return resolved.Validate(value)
	}
	valid := []string{string(read(t, example)), withTask(`"grade": {"type": "verify_passed"}, "dir": "a", "exclude": ["..b"], "base": "v1~2"`)}
	for _, status := range statuses {
		valid = append(valid, withTask(`"grade": {"type": "status_is", "value": "`+string(status)+`"}`))
	}
	for _, content := range valid {
		if _, err := Parse("s.json", content); err != nil || validate(content) != nil {
			t.Errorf("%s: the loader says %v, and the schema %v", content, err, validate(content))
		}
	}
	for _, c := range malformed {
		if c.schemaCanTell && validate(c.content) == nil {
			t.Errorf("the schema accepts %.100s", c.content)
		}
	}
}

func TestEveryWayToSaveASuiteLoadsTheSame(t *testing.T) {
	want, err := Load(example)
	if err != nil {
		t.Fatal(err)
	}
	var written bytes.Buffer
	if err := want.Write(&written); err != nil {
		t.Fatal(err)
	}
	windows := "\uFEFF" + strings.ReplaceAll(string(read(t, example)), "\n", "\r\n")
	wide, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
	for name, data := range map[string][]byte{"written": written.Bytes(), "BOM and CRLF": []byte(windows), "UTF-16": wide} {
		path := filepath.Join(t.TempDir(), "s.json")
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Load(path); err != nil || !reflect.DeepEqual(got.Tasks, want.Tasks) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

// Stored attempts and reports hold digests, so the value itself must not drift.
func TestDigestFollowsAllButTheSolution(t *testing.T) {
	task := Task{ID: "a", Prompt: "p", Grade: Grade{Type: Command, Value: "x", Files: map[string]string{"a": "1"}}}
	task.Solution = "patch"
	const want = "4433ab0537b19675"
	if got := task.Digest(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if task.Grade.Files["a"] = "2"; task.Digest() == want {
		t.Error("a changed hidden file left the digest as it was")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(string(read(f, example)))
	for _, c := range malformed {
		if len(c.content) < 1000 {
			f.Add(c.content)
		}
	}
	f.Fuzz(func(t *testing.T, content string) {
		s, err := Parse("s.json", content)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "s.json:") {
				t.Fatalf("%q does not name the file", err)
			}
			return
		}
		var written strings.Builder
		if err := s.Write(&written); err != nil {
			t.Fatal(err)
		}
		again, err := Parse("s.json", written.String())
		if err != nil || again.Tasks[0].Digest() != s.Tasks[0].Digest() {
			t.Fatalf("it does not survive being written: %v", err)
		}
		for name := range s.Tasks[0].Grade.Files {
			if !filepath.IsLocal(name) {
				t.Fatalf("%q leaves the workspace", name)
			}
		}
	})
}

func TestThinPrompts(t *testing.T) {
	for prompt, want := range map[string]bool{
		"Fix edge cases (#123)":                                               true,
		"Fixes https://example.com/1 - 2 + 3, see #4":                         true,
		"Add a parser" + NamesIntro + "func Parse(text string) (Tree, error)": true,
		"Keep the trailing slash when joining paths":                          false,
		"パスを結合するときに末尾のスラッシュを保持する":                                             false,
	} {
		if got := (Task{Prompt: prompt, Grade: Grade{Patch: "hidden"}}).HasThinPrompt(); got != want {
			t.Errorf("%q: got %v", prompt, got)
		}
	}
	if (Task{Prompt: "Fix the tests"}).HasThinPrompt() {
		t.Error("tests that the agent can read say the rest")
	}
}
