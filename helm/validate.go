package helm

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/helixcoder/helix/internal/base/text"
)

// An error is read by a model, and must stay short whatever the input was.
const (
	maxQuoted  = 80  // bytes of a name taken from the input
	maxMessage = 400 // bytes of one explanation
	maxListed  = 20  // names in a list
)

func (sh *shape) validate(args json.RawMessage) error {
	var value any
	if err := json.Unmarshal(args, &value); err != nil {
		return fmt.Errorf("the arguments are not valid JSON: %w", err)
	}
	if sh.isStruct {
		dropOptionalNulls(sh.input, value)
	}
	resolved, err := sh.resolved()
	if err != nil {
		return err
	}
	err = resolved.Validate(value)
	if err == nil {
		return nil
	}
	// The validator decides, but its own words are for the author of a schema.
	reason := cmp.Or(explain(sh.input, value, ""), shorten(err))
	return errors.New(text.Line(reason, maxMessage))
}

// dropOptionalNulls takes null in an optional field for its absence, as models
// often mean it and as decoding into a struct does.
func dropOptionalNulls(s *jsonschema.Schema, value any) {
	if s == nil {
		return
	}
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			dropOptionalNulls(s.Items, item)
		}
	case map[string]any:
		for name, field := range s.Properties {
			if value[name] == nil && !slices.Contains(s.Required, name) {
				delete(value, name)
			}
			dropOptionalNulls(field, value[name])
		}
	}
}

// explain names the first common mistake in the value at path, or returns "".
func explain(s *jsonschema.Schema, value any, path string) string {
	if s == nil {
		return ""
	}
	subject := "the arguments"
	if path != "" {
		subject = fmt.Sprintf("field %q", text.Line(path, maxQuoted))
	}
	if kind := kindOf(value); !allowsKind(s, kind) {
		return fmt.Sprintf("%s must be %s, not %s", subject, typeName(s, 2), kind)
	}
	if s.Enum != nil && !slices.ContainsFunc(s.Enum, func(v any) bool { return reflect.DeepEqual(v, value) }) {
		return fmt.Sprintf("%s must be %s", subject, typeName(s, 1))
	}
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			if reason := explain(s.Items, item, fmt.Sprintf("%s[%d]", path, i)); reason != "" {
				return reason
			}
		}
	case map[string]any:
		return explainObject(s, value, path)
	}
	return ""
}

func explainObject(s *jsonschema.Schema, value map[string]any, path string) string {
	if path != "" {
		path += "."
	}
	names := slices.Sorted(maps.Keys(value))
	var unknown, missing, faults []string
	for _, name := range names {
		if s.Properties[name] == nil && closed(s) {
			unknown = append(unknown, fmt.Sprintf("%q", text.Line(path+name, maxQuoted)))
		}
	}
	for _, name := range s.Required {
		if _, present := value[name]; !present {
			missing = append(missing, fmt.Sprintf("%q", path+name))
		}
	}
	if unknown != nil {
		faults = append(faults, "unknown field "+text.List(unknown, maxSuggestions))
	}
	if missing != nil {
		faults = append(faults, "missing field "+text.List(missing, maxListed))
	}
	if faults != nil {
		return strings.Join(faults, "; ") + "; expected fields: " + cmp.Or(text.List(fieldLabels(s), maxListed), "none")
	}
	for _, name := range names {
		if reason := explain(cmp.Or(s.Properties[name], s.AdditionalProperties), value[name], path+name); reason != "" {
			return reason
		}
	}
	return ""
}

func kindOf(value any) string {
	switch value := value.(type) {
	case bool:
		return "boolean"
	case string:
		return "string"
	case float64:
		if value == math.Trunc(value) {
			return "integer"
		}
		return "number"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

func allowsKind(s *jsonschema.Schema, kind string) bool {
	allowed := s.Types
	if s.Type != "" {
		allowed = []string{s.Type}
	}
	asNumber := kind == "integer" && slices.Contains(allowed, "number")
	return allowed == nil || slices.Contains(allowed, kind) || asNumber
}

// shorten keeps the last step of the validator's "validating A: validating B: reason".
func shorten(err error) string {
	where := ""
	reason := err.Error()
	for strings.HasPrefix(reason, "validating ") {
		where, reason, _ = strings.Cut(strings.TrimPrefix(reason, "validating "), ": ")
	}
	reason = text.Clip(reason, maxMessage/2)
	if path, isField := strings.CutPrefix(where, "/properties/"); isField {
		return fmt.Sprintf("field %q: %s", strings.ReplaceAll(path, "/properties/", "."), reason)
	}
	return reason
}

// zeroFraction matches a JSON string, so as to pass over it, or the ".0" of a whole number.
var zeroFraction = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`("(?:[^"\\]|\\.)*")|\.0+\b`) })

// plainIntegers writes 2.0 as 2. It is an integer to JSON Schema and to some
// models, but not to encoding/json.
func plainIntegers(args json.RawMessage) json.RawMessage {
	return zeroFraction().ReplaceAll(args, []byte("$1"))
}

// explainDecoding words what fits the schema but not the Go type, such as a number that is too large.
func explainDecoding(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("field %q cannot hold %s: it is of type %s", wrong.Field, text.Line(wrong.Value, maxQuoted), wrong.Type.Kind())
	}
	return err
}
