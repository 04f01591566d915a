package protocol_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/protocol"
)

var update = flag.Bool("update", false, "rewrite schema.json")

// generate derives the schema: that of an event, with a definition for each
// event's data ("TYPE") and for each method ("METHOD:params", "METHOD:result").
func generate(t *testing.T) *jsonschema.Schema {
	derive := func(value any) *jsonschema.Schema {
		s, err := jsonschema.ForType(reflect.TypeOf(value), &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
			reflect.TypeFor[json.RawMessage]():   {},
			reflect.TypeFor[[]byte]():            {Type: "string", ContentEncoding: "base64"},
			reflect.TypeFor[protocol.Duration](): {Type: "string", Description: "such as 90s or 10m"},
		}})
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	root := extensible(derive(protocol.Event{}))
	root.Schema, root.Title, root.Defs = "https://json-schema.org/draft/2020-12/schema", "Helix protocol v1", map[string]*jsonschema.Schema{}
	for _, p := range protocol.Payloads {
		root.Defs[p.EventType()] = extensible(derive(p))
		root.AllOf = append(root.AllOf, &jsonschema.Schema{
			If:   &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{"type": {Const: new(any(p.EventType()))}}},
			Then: &jsonschema.Schema{Properties: map[string]*jsonschema.Schema{"data": {Ref: "#/$defs/" + p.EventType()}}},
		})
	}
	ref, info, run, none := protocol.SessionRef{}, protocol.SessionInfo{}, protocol.RunRef{}, struct{}{}
	for method, types := range map[string][2]any{
		protocol.MethodSessionCreate: {protocol.Options{}, info}, protocol.MethodSessionList: {none, protocol.SessionList{}},
		protocol.MethodSessionGet: {ref, info}, protocol.MethodSessionConfigure: {protocol.Configure{}, info},
		protocol.MethodSessionCompact: {ref, run}, protocol.MethodSessionDiff: {protocol.Target{}, protocol.Diff{}},
		protocol.MethodSessionUndo: {protocol.Target{}, protocol.Undone{}}, protocol.MethodSessionClose: {ref, none},
		protocol.MethodSessionDelete: {ref, none}, protocol.MethodRunStart: {protocol.RunStart{}, run},
		protocol.MethodRunVerify: {ref, run}, protocol.MethodRunCancel: {ref, none}, protocol.MethodGateAnswer: {protocol.GateAnswer{}, none},
		protocol.MethodSessionHistory: {ref, protocol.History{}}, protocol.MethodSessionRewind: {protocol.Rewind{}, run},
		protocol.MethodRunSteer:        {protocol.Steer{}, none},
		protocol.MethodRunTest:         {protocol.RunTest{}, run},
		protocol.MethodSessionCommands: {ref, protocol.CommandList{}},
		protocol.MethodSessionRedo:     {protocol.Target{}, protocol.Undone{}},
	} {
		root.Defs[method+":params"], root.Defs[method+":result"] = derive(types[0]), extensible(derive(types[1]))
	}
	return root
}

// extensible lets a schema pass the fields that later versions add.
func extensible(s *jsonschema.Schema) *jsonschema.Schema {
	if s != nil {
		s.AdditionalProperties = nil
		extensible(s.Items)
		for _, property := range s.Properties {
			extensible(property)
		}
	}
	return s
}

func TestSchemaIsCurrent(t *testing.T) {
	want, err := json.MarshalIndent(generate(t), "", "  ")
	if want = append(want, '\n'); err == nil && *update {
		err = os.WriteFile("schema.json", want, 0o644)
	}
	if got, _ := os.ReadFile("schema.json"); err != nil || !bytes.Equal(got, want) {
		t.Errorf("schema.json is out of date: run go test ./protocol -update (%v)", err)
	}
}

func TestRealEventsFitTheSchema(t *testing.T) {
	schema, err := generate(t).Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	check := func(event protocol.Event) error {
		var value any
		line, _ := json.Marshal(event)
		_ = json.Unmarshal(line, &value)
		return schema.Validate(value)
	}
	c := enginetest.New(t)
	demo, err := c.Create(t.Context(), protocol.Options{Autonomy: true})
	if err != nil {
		t.Fatal(err)
	}
	if result, err := c.Run(t.Context(), demo.Session, "anything", check); err != nil || result.Status != protocol.StatusOK {
		t.Errorf("%s: %v", result.Status, err)
	}
	if check(protocol.Event{Type: "text.delta", Data: []byte(`{"turn":1}`)}) == nil {
		t.Error("a delta with no text fits the schema")
	}
}
