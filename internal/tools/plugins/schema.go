package plugins

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// maxRefs bounds the references that are written out in one schema, since each can hold several more.
const maxRefs = 200

// schemaRewriter makes a server's schema one that a model can read and helm can
// check: it writes out each $ref, and drops each pattern that Go cannot compile.
type schemaRewriter struct {
	root     map[string]any
	open     []string // the references being written out, which one inside them cannot be
	followed int
}

func rewriteSchema(schema any) any {
	root, _ := schema.(map[string]any)
	return (&schemaRewriter{root: root}).rewrite(schema)
}

// rewrite returns a copy of a schema, or of a list of them.
func (r *schemaRewriter) rewrite(schema any) any {
	if list, ok := schema.([]any); ok {
		list = slices.Clone(list)
		for i, item := range list {
			list[i] = r.rewrite(item)
		}
		return list
	}
	object, ok := schema.(map[string]any)
	if !ok {
		return schema
	}
	out := r.referredTo(object)
	for _, keyword := range slices.Sorted(maps.Keys(object)) {
		value := object[keyword]
		switch keyword {
		case "$ref", "$defs", "definitions":
		case "enum", "const", "default", "examples": // values, not schemas
			out[keyword] = value
		case "properties":
			out[keyword] = r.rewriteFields(value)
		case "pattern":
			if compiles(value) {
				out[keyword] = value
			}
		case "oneOf": // what is dropped may be all that told two choices apart
			out["anyOf"] = r.rewrite(value)
		default:
			out[keyword] = r.rewrite(value)
		}
	}
	return out
}

func (r *schemaRewriter) rewriteFields(properties any) map[string]any {
	fields, _ := properties.(map[string]any)
	out := map[string]any{}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		out[name] = r.rewrite(fields[name])
	}
	return out
}

// referredTo returns the rewritten schema that object refers to. It is the empty
// one, which allows anything, if there is none that can be written out.
func (r *schemaRewriter) referredTo(object map[string]any) map[string]any {
	ref, _ := object["$ref"].(string)
	if all, _ := object["allOf"].([]any); len(all) == 1 && ref == "" { // how older generators describe a reference
		only, _ := all[0].(map[string]any)
		ref, _ = only["$ref"].(string)
	}
	path, isLocal := strings.CutPrefix(ref, "#/")
	if !isLocal || slices.Contains(r.open, ref) || r.followed == maxRefs {
		return map[string]any{}
	}
	target := r.root
	for name := range strings.SplitSeq(path, "/") {
		target, _ = target[name].(map[string]any)
	}
	r.followed++
	r.open = append(r.open, ref)
	out, _ := r.rewrite(target).(map[string]any)
	r.open = r.open[:len(r.open)-1]
	return out
}

func compiles(pattern any) bool {
	source, _ := pattern.(string)
	_, err := regexp.Compile(source)
	return err == nil
}

// loosen keeps only the names and plain types of a schema's fields, and which are required.
func loosen(schema any) map[string]any {
	object, _ := schema.(map[string]any)
	properties, _ := object["properties"].(map[string]any)
	fields := map[string]any{}
	for name, property := range properties {
		field, _ := property.(map[string]any)
		kind := field["type"]
		switch kind {
		case "string", "number", "integer", "boolean", "array", "object":
			fields[name] = map[string]any{"type": kind}
		default:
			fields[name] = map[string]any{}
		}
	}
	return map[string]any{"type": "object", "properties": fields, "required": object["required"]}
}
