package helm

import (
	"cmp"
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/helixcoder/helix/internal/base/text"
)

// shape is what follows from an operation's types. Whatever cannot reveal a
// mistake in the definition is put off until a search or a call needs it.
type shape struct {
	input    *jsonschema.Schema
	isStruct bool // the input type, or what it points to
	resolved func() (*jsonschema.Resolved, error)
	spec     func() Spec // with the signature and schemas filled in
}

func newShape(s Spec, in, out reflect.Type) (*shape, error) {
	input, err := schemaOf(s.InputSchema, in)
	if err != nil {
		return nil, fmt.Errorf("input schema: %w", err)
	}
	output, err := schemaOf(s.OutputSchema, out)
	if err != nil {
		return nil, fmt.Errorf("output schema: %w", err)
	}
	if in.Kind() == reflect.Pointer {
		in = in.Elem()
	}
	sh := &shape{
		input:    input,
		isStruct: in.Kind() == reflect.Struct,
		resolved: sync.OnceValues(func() (*jsonschema.Resolved, error) { return input.Resolve(nil) }),
		spec: sync.OnceValue(func() Spec {
			full := s
			if full.Signature == "" {
				full.Signature = signature(input, output)
			}
			// A derived schema holds nothing that cannot be encoded.
			if full.InputSchema == nil {
				full.InputSchema, _ = text.JSON(input)
			}
			if full.OutputSchema == nil {
				full.OutputSchema, _ = text.JSON(output)
			}
			return full
		}),
	}
	if s.InputSchema != nil {
		// The validator refuses dialects that it does not know, though they
		// differ little in what tools use.
		if !slices.Contains([]string{"http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft-07/schema#"}, input.Schema) {
			input.Schema = ""
		}
		if _, err := sh.resolved(); err != nil {
			return nil, fmt.Errorf("input schema: %w", err)
		}
	}
	return sh, nil
}

func schemaOf(given json.RawMessage, t reflect.Type) (*jsonschema.Schema, error) {
	if given != nil {
		s := new(jsonschema.Schema)
		return s, json.Unmarshal(given, s)
	}
	special := map[reflect.Type]*jsonschema.Schema{}
	findSpecial(t, special)
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: special})
	if err != nil {
		return nil, fmt.Errorf("%w: give the schema in the Spec", err)
	}
	quoteFields(s, t)
	correctNulls(s, false)
	return s, nil
}

// findSpecial records the types within t that encoding/json does not encode by
// their structure. It records the others as nil, which also ends recursion.
func findSpecial(t reflect.Type, found map[reflect.Type]*jsonschema.Schema) {
	if _, seen := found[t]; seen {
		return
	}
	found[t] = nil
	pointer := reflect.PointerTo(t)
	switch {
	case t == reflect.TypeFor[time.Time]():
		found[t] = &jsonschema.Schema{Type: "string", Format: "date-time"}
	case t == reflect.TypeFor[json.Number]():
		found[t] = &jsonschema.Schema{Type: "number"}
	case pointer.Implements(reflect.TypeFor[json.Marshaler]()):
		found[t] = &jsonschema.Schema{}
	case pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		found[t] = &jsonschema.Schema{Type: "string"}
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		found[t] = &jsonschema.Schema{Types: []string{"null", "string"}, ContentEncoding: "base64"}
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			if field.IsExported() || field.Anonymous {
				findSpecial(field.Type, found)
			}
		}
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice, t.Kind() == reflect.Array, t.Kind() == reflect.Map:
		findSpecial(t.Elem(), found)
	}
}

// quoteFields makes a string of each number or boolean whose json tag has the option "string".
func quoteFields(s *jsonschema.Schema, t reflect.Type) {
	if s == nil {
		return
	}
	switch t.Kind() {
	case reflect.Pointer:
		quoteFields(s, t.Elem())
	case reflect.Slice, reflect.Array, reflect.Map:
		quoteFields(cmp.Or(s.Items, s.AdditionalProperties), t.Elem())
	case reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			tag := strings.Split(field.Tag.Get("json"), ",")
			p := s.Properties[cmp.Or(tag[0], field.Name)]
			isScalar := p != nil && !allowsKind(p, "array") && !allowsKind(p, "object")
			switch {
			case !isScalar || !slices.Contains(tag[1:], "string"):
				quoteFields(p, field.Type)
			case p.Type == "":
				*p = jsonschema.Schema{Types: []string{"null", "string"}, Description: p.Description}
			default:
				*p = jsonschema.Schema{Type: "string", Description: p.Description}
			}
		}
	}
}

// correctNulls allows null where encoding/json writes it: for a nil map too, but
// not in an optional field, which is left out instead.
func correctNulls(s *jsonschema.Schema, optional bool) {
	if s == nil {
		return
	}
	isMap := s.Type == "object" && s.AdditionalProperties != nil && s.AdditionalProperties.Not == nil
	switch {
	case len(s.Types) == 1: // a pointer to a type that encodes as anything
		s.Types = nil
	case optional && len(s.Types) == 2:
		s.Type = s.Types[1]
		s.Types = nil
	case !optional && isMap:
		s.Type = ""
		s.Types = []string{"null", "object"}
	}
	for name, field := range s.Properties {
		correctNulls(field, !slices.Contains(s.Required, name))
	}
	correctNulls(s.Items, false)
	correctNulls(s.AdditionalProperties, false)
}
