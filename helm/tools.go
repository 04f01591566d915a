package helm

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxToolName = 64
	// wrapperField holds an input that is not an object, since a tool's must be one.
	wrapperField = "input"
)

// Tool is an operation in the form that model providers take.
type Tool struct {
	// Name is the qualified name with "__" for its dot, or a unique short form of that.
	Name        string `json:"name"`
	Description string `json:"description"`
	// InputSchema describes an object. Any other input is its field "input".
	InputSchema json.RawMessage `json:"input_schema"`
}

// Tools returns the operations that are not denied, as a model's tool list, in a
// fixed order. [Helm.Call] takes a tool's name and arguments as the model gives them.
func (h *Helm) Tools() []Tool {
	tools := []Tool{}
	for _, e := range h.entries {
		if e.permission != Deny {
			tools = append(tools, Tool{Name: toolName(e.name), Description: e.op.spec.Description, InputSchema: toolSchema(e.shape.input)})
		}
	}
	return tools
}

func toolName(qualified string) string {
	name := strings.Replace(qualified, ".", "__", 1)
	oneSeparator := strings.Index(name, "__") == strings.LastIndex(name, "__")
	if oneSeparator && len(name) <= maxToolName && unicode.IsLetter(rune(name[0])) {
		return name
	}
	sum := sha256.Sum256([]byte(qualified))
	suffix := fmt.Sprintf("_%x", sum[:4])
	return "_" + name[:min(len(name), maxToolName-len(suffix)-1)] + suffix
}

func toolSchema(input *jsonschema.Schema) json.RawMessage {
	object := *input
	if !allowsKind(input, "object") {
		object = jsonschema.Schema{Properties: map[string]*jsonschema.Schema{wrapperField: input}, Required: []string{wrapperField}}
	}
	object.Type = "object"
	object.Types = nil
	schema, _ := text.JSON(&object) // it was derived or decoded
	return schema
}

// findTool returns the operation behind a tool's name, if any, and its own arguments.
func (h *Helm) findTool(name string, args json.RawMessage) (*entry, json.RawMessage) {
	i := slices.IndexFunc(h.entries, func(e *entry) bool { return toolName(e.name) == name })
	if i < 0 {
		return nil, nil
	}
	e := h.entries[i]
	var fields map[string]json.RawMessage
	if !allowsKind(e.shape.input, "object") && json.Unmarshal(args, &fields) == nil && fields[wrapperField] != nil {
		return e, fields[wrapperField]
	}
	return e, args
}
