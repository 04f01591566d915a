package helm

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/helixcoder/helix/internal/base/text"
)

// maxSignatureDepth is how many levels of nesting a signature spells out.
const maxSignatureDepth = 6

// signature writes two schemas as a function type in TypeScript's style, which
// models read well and which costs far fewer tokens than JSON Schema.
func signature(in, out *jsonschema.Schema) string {
	return "(" + typeName(in, maxSignatureDepth) + ") => " + typeName(out, maxSignatureDepth)
}

func typeName(s *jsonschema.Schema, depth int) string {
	if s == nil || depth == 0 {
		return "any"
	}
	var choices []string
	for _, value := range s.Enum {
		literal, _ := text.JSON(value)
		choices = append(choices, string(literal))
	}
	if s.Const != nil {
		literal, _ := text.JSON(*s.Const)
		return string(literal)
	}
	if len(choices) == 0 {
		for _, kind := range kinds(s) {
			choices = append(choices, kindName(s, kind, depth))
		}
	}
	if len(choices) == 0 {
		for _, choice := range slices.Concat(s.AnyOf, s.OneOf) {
			choices = append(choices, typeName(choice, depth-1))
		}
	}
	return cmp.Or(strings.Join(choices, " | "), "any")
}

// kinds lists the JSON types that s allows. Beside others, null is only noise.
func kinds(s *jsonschema.Schema) []string {
	if s.Type != "" {
		return []string{s.Type}
	}
	return slices.DeleteFunc(slices.Clone(s.Types), func(kind string) bool { return kind == "null" && len(s.Types) > 1 })
}

func kindName(s *jsonschema.Schema, kind string, depth int) string {
	switch {
	case kind == "array":
		item := typeName(s.Items, depth-1)
		if strings.Contains(item, " | ") && !strings.HasPrefix(item, "{") {
			item = "(" + item + ")"
		}
		return item + "[]"
	case kind != "object":
		return kind
	case len(s.Properties) == 0 && s.AdditionalProperties != nil && !closed(s):
		return "{[key]: " + typeName(s.AdditionalProperties, depth-1) + "}"
	}
	fields := fieldLabels(s)
	for i, name := range fieldNames(s) {
		fields[i] += ": " + typeName(s.Properties[name], depth-1)
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// closed reports whether s refuses the fields that it does not list.
func closed(s *jsonschema.Schema) bool {
	return s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil && len(s.PatternProperties) == 0
}

// fieldNames lists the fields of s in their struct's order, or else with the required ones first.
func fieldNames(s *jsonschema.Schema) []string {
	if s.PropertyOrder != nil {
		return s.PropertyOrder
	}
	optional := slices.DeleteFunc(slices.Sorted(maps.Keys(s.Properties)), func(name string) bool { return slices.Contains(s.Required, name) })
	return slices.Concat(s.Required, optional)
}

// fieldLabels is fieldNames with a question mark after the optional ones.
func fieldLabels(s *jsonschema.Schema) []string {
	labels := slices.Clone(fieldNames(s))
	for i, name := range labels {
		if !slices.Contains(s.Required, name) {
			labels[i] += "?"
		}
	}
	return labels
}
