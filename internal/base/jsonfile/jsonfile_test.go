package jsonfile

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helixcoder/helix/protocol"
)

type common struct {
	Wait protocol.Duration `json:"wait"`
}

type sample struct {
	common
	Name  string            `json:"name"`
	Count *int              `json:"count,omitempty"`
	Items []sample          `json:"items"`
	Env   map[string]string `json:"env"`
	Raw   json.RawMessage   `json:"raw"`
}

func TestErrorsNameLineAndField(t *testing.T) {
	for content, want := range map[string]string{
		" \n":                                  "f:1: the file is empty",
		"{":                                    "f:1: not valid JSON: the file ends early",
		"{\n\"name\": \"a\",\n}":               "f:3: not valid JSON: remove the comma before '}'",
		"{\n// note\n}":                        "(JSON has no comments)",
		"{} {}":                                "f:1: not valid JSON",
		"[]":                                   "f:1: must be an object, not an array",
		"{\"items\": [{},\n{\"nane\": \"\"}]}": `f:2: items[1].nane: unknown field: did you mean "name"?`,
		`{"Name": ""}`:                         `did you mean "name"?`,
		`{"colour": ""}`:                       "use one of wait, name, count, items, env, raw",
		"{\"env\": {\"A\":\"\",\n\"A\":\"\"}}": "f:2: env.A: appears twice",
		`{"raw": {"a": 1, "a": 2}}`:            "raw.a: appears twice",
		`{"count": 1.5}`:                       "count: must be a whole number, not 1.5",
		`{"name": true}`:                       "name: must be a string, not true or false",
		`{"items": {}}`:                        "items: must be an array, not an object",
		`{"wait": "soon"}`:                     `wait: "soon" is not a duration`,
		`{"wait": 5}`:                          "wait: must be a string, not 5",
		"{\"\\u001b[2Jx\": 1}":                 "f:1: x: unknown field",
		strings.Repeat("[", 100_000):           "nested deeper than the limit of 32",
		`{"raw":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + "}": "nested deeper than the limit of 32",
	} {
		if _, err := Parse("f", content, new(sample)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}

func TestErrorfFindsTheFieldOrItsParent(t *testing.T) {
	doc, err := Parse("f", "{\"items\": [\n{},\n{\"env\": {\n\"a\": \"\",\n\"a.b\": \"\"}}]}", new(sample))
	if err != nil {
		t.Fatal(err)
	}
	for field, line := range map[string]string{"items[0].name": "2", "items[1].env.a": "4", "items[1].env.a.b": "5", "name": "1"} {
		if got, want := doc.Errorf(field, "is %s", "bad").Error(), "f:"+line+": "+field+": is bad"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLenientSkipsUnknownKeys(t *testing.T) {
	var s sample
	if _, err := ParseLenient("f", `{"later": [{"a": 1}], "name": "n", "count": null}`, &s); err != nil || s.Name != "n" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestReadDecodesAndLimits(t *testing.T) {
	path := filepath.Join(t.TempDir(), "f.json")
	if err := os.WriteFile(path, []byte("\uFEFF{\r\n\"name\": \"é\"}\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var s sample
	if _, err := Read(path, 100, &s); err != nil || s.Name != "é" {
		t.Errorf("got %+v, %v", s, err)
	}
	if _, err := Read(path, 10, &s); err == nil || !strings.Contains(err.Error(), "limit of 10 bytes") {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"items": [{"name": "a", "env": {"b": "c"}}], "raw": [1, {}], "wait": "1s", "count": 2}`)
	f.Add(`{"items": [1,]}`)
	f.Fuzz(func(t *testing.T, content string) {
		doc, err := Parse("f", content, new(sample))
		if err == nil {
			if !json.Valid([]byte(content)) {
				t.Fatal("accepted invalid JSON")
			}
			err = doc.Errorf("items[0].name", "bad")
		}
		if !strings.HasPrefix(err.Error(), "f:") {
			t.Fatalf("no position in %q", err)
		}
	})
}
