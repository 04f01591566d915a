package tools

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/helixcoder/helix/internal/model"
)

// specs are the tools as the model is told of them. Every byte is sent with every
// request, so each shows only the fields that matter; search_skills has the rest.
var specs = []struct{ name, fields, description string }{
	{"read_file", "path offset limit", "Read a text file. A long one comes in pages."},
	{"list_files", "path glob", "List files and folders at any depth, nearest first. Skips what git ignores."},
	{"search_files", "pattern path glob", "Search file contents by regular expression; gives path:line:text. Skips what git ignores."},
	{"write_file", "path content", "Create a file, or replace all of one that you have read. To change a part, use edit_file."},
	{"edit_file", "path old new all", "Replace text in a file. old must match exactly one place: include enough lines to make it unique."},
	{"delete_file", "path", "Delete a file."},
	{"run_command", "command timeout_s", "Run a program in the workspace, with no shell and no input."},
	{"search_skills", "query", "Find more operations: git, moving files, installed plugins and guides."},
}

var callSkill = model.Tool{
	Name: "call_skill", Description: "Call an operation that search_skills found.",
	Schema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"args":{"type":"object"}},"required":["name"]}`),
}

// Specs returns the tools of the policy's current role.
func (b *Box) Specs() []model.Tool {
	var tools []model.Tool
	for _, spec := range specs {
		if t, _ := lookUp(b.core, opOf(spec.name), nil); b.config.Policy.Offers(t.op.Name, t.op.Effects) {
			tools = append(tools, model.Tool{Name: spec.name, Description: spec.description, Schema: narrow(t.op.InputSchema, spec.fields)})
		}
	}
	return append(tools, callSkill)
}

// narrow keeps the named fields of a derived schema, in that order.
func narrow(schema json.RawMessage, fields string) json.RawMessage {
	var s struct {
		Properties map[string]json.RawMessage
		Required   json.RawMessage
	}
	_ = json.Unmarshal(schema, &s) // helm made it
	kept := strings.Fields(fields)
	for i, name := range kept {
		kept[i] = fmt.Sprintf("%q:%s", name, s.Properties[name])
	}
	narrowed := `{"type":"object","properties":{` + strings.Join(kept, ",") + "}"
	if s.Required != nil {
		narrowed += `,"required":` + string(s.Required)
	}
	return json.RawMessage(narrowed + "}")
}
