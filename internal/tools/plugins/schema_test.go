package plugins

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helixcoder/helix/helm"
)

func parsed(t testing.TB, source string) (value any) {
	if err := json.Unmarshal([]byte(source), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func registered(schema any) *helm.Helm {
	op := (&connection{name: "s"}).operation("t", &mcp.Tool{Name: "t", InputSchema: schema})
	return helm.New(helm.Config{}).Use(helm.Skill{Name: "s", Ops: []helm.AnyOp{op}})
}

func TestASchemaShowsItsRealFields(t *testing.T) {
	const defs = `"$defs":{"Unit":{"enum":["c","f"]},"Node":{"type":"object","properties":{"next":{"$ref":"#/$defs/Node"}}},
		"Query":{"type":"object","required":["pattern"],"properties":{"pattern":{"type":"string","pattern":"^(?!x)"},"unit":{"$ref":"#/$defs/Unit"}}}}`
	for field, want := range map[string]string{
		`{"$ref":"#/$defs/Query"}`:                               `{pattern: string, unit?: "c" | "f"}`,
		`{"allOf":[{"$ref":"#/$defs/Unit"}],"description":"A."}`: `"c" | "f"`,
		`{"type":"array","items":{"$ref":"#/$defs/Node"}}`:       `{next?: any}[]`,
		`{"oneOf":[{"$ref":"#/$defs/Unit"},{"type":"null"}]}`:    `"c" | "f" | null`,
		`{"$ref":"#/$defs/Missing"}`:                             "any",
	} {
		op, _ := registered(parsed(t, `{"type":"object","properties":{"a":`+field+`},`+defs+`}`)).Lookup("s.t")
		if want := "({a?: " + want + "}) => string"; op.Signature != want {
			t.Errorf("%s gives %s, want %s", field, op.Signature, want)
		}
	}
}

func TestAPatternThatCompilesIsKept(t *testing.T) {
	h := registered(parsed(t, `{"type":"object","properties":{"a":{"type":"string","pattern":"(?=x)"},"b":{"type":"string","pattern":"^b$"}}}`))
	_, kept := h.Parse("s.t", []byte(`{"b":"c"}`))
	_, dropped := h.Parse("s.t", []byte(`{"a":"c","b":"b"}`))
	if kept == nil || dropped != nil {
		t.Errorf("got %v and %v", kept, dropped)
	}
}

func TestReferencesThatDoubleAreBounded(t *testing.T) {
	defs := `"d60":{}`
	for n := range 60 {
		defs += fmt.Sprintf(`,"d%d":{"anyOf":[{"$ref":"#/$defs/d%[2]d"},{"$ref":"#/$defs/d%[2]d"}]}`, n, n+1)
	}
	encoded, _ := json.Marshal(rewriteSchema(parsed(t, `{"$ref":"#/$defs/d0","$defs":{`+defs+`}}`)))
	if n := strings.Count(string(encoded), "anyOf"); n == 0 || n > maxRefs {
		t.Errorf("%d references were written out", n)
	}
}

func FuzzSchema(f *testing.F) {
	f.Add(`{"type":"object","properties":{"a":{"$ref":"#/$defs/A"}},"$defs":{"A":{"allOf":[{"$ref":"#/properties/a"}],"pattern":"("}}}`)
	f.Fuzz(func(t *testing.T, source string) {
		var schema any
		_ = json.Unmarshal([]byte(source), &schema)
		if err := registered(schema).Err(); err != nil {
			t.Fatal(err)
		}
	})
}

func TestStructuredContentIsShownUnlessTheTextHasIt(t *testing.T) {
	for _, tt := range []struct {
		said, structured string
		shown            bool
	}{
		{"2 rows.", `{"rows":["a","b"]}`, true},
		{"Counted.", `{"n":12}`, true},
		{"{\n \"a\": \"x\\ny\"\n}", `{"a":"x\ny"}`, false},
		{"one\ntwo", `{"result":["one","two"]}`, false},
		{"1.5", `{"result":1.5}`, false},
	} {
		got := resultText(t.Context(), &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: tt.said}}, StructuredContent: parsed(t, tt.structured)})
		if (got != tt.said) != tt.shown {
			t.Errorf("%q with %s gives %q", tt.said, tt.structured, got)
		}
	}
}
