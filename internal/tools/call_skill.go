package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
)

// callSkill is only another way to name a tool, so it is never run itself.
var callSkill = model.Tool{
	Name:        "call_skill",
	Description: "Call what search_skills found.",
	// Without additionalProperties, Gemini leaves args empty.
	Schema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},"args":{"type":"object","additionalProperties":true}},"required":["name"]}`),
}

// route finds the tool and the operation that a call comes down to, and returns its arguments.
func (c *call) route(ctx context.Context) (json.RawMessage, error) {
	if c.asked.Name != callSkill.Name {
		if !c.findOffered(c.asked.Name) {
			return nil, c.noSuchTool()
		}
		if c.tool == editFile && hasEditList(c.asked.Args) {
			c.find(patchFile, c.Box.direct, patchFile.op)
		}
		return c.asked.Args, nil
	}
	name, args, err := unwrap(c.asked.Args)
	switch {
	case err != nil:
		return nil, err
	case c.findOffered(name), c.findBuiltIn(name):
		return args, nil
	case c.findPlugin(ctx, name):
		return args, c.misspeltDenial()
	}
	return nil, fmt.Errorf("there is no operation %q: find its exact name with search_skills", text.Line(name, 80))
}

func (c *call) findOffered(name string) bool {
	i := slices.IndexFunc(c.Box.tools, func(t *tool) bool { return t.name == name && name != "" })
	return i >= 0 && c.find(c.Box.tools[i], c.Box.direct, c.Box.tools[i].registeredAs())
}

func (c *call) findBuiltIn(op string) bool {
	i := slices.IndexFunc(c.Box.tools, func(t *tool) bool { return t.op == op })
	return i >= 0 && c.find(c.Box.tools[i], c.Box.builtIn(), op)
}

// findPlugin passes over a built-in operation that the table lacks, since that
// has not said what it touches.
func (c *call) findPlugin(ctx context.Context, op string) bool {
	_, builtIn := c.Box.builtIn().Lookup(op)
	return !builtIn && c.find(pluginOperation, c.Box.everything(ctx), op)
}

func (c *call) find(t *tool, h *helm.Helm, name string) bool {
	op, found := h.Lookup(name)
	if found {
		c.tool, c.helm, c.op = t, h, op
	}
	return found
}

func (c *call) noSuchTool() error {
	var names []string
	for _, spec := range c.Specs() {
		names = append(names, spec.Name)
	}
	return fmt.Errorf("there is no tool %q: use one of %s", text.Line(c.asked.Name, 80), strings.Join(names, ", "))
}

// unwrap reads the arguments of call_skill.
func unwrap(raw json.RawMessage) (name string, args json.RawMessage, err error) {
	var in struct {
		Name string          `json:"name"`
		Args json.RawMessage `json:"args"`
	}
	closed := json.RawMessage(`{"type":"object","properties":{"name":{},"args":{}},"additionalProperties":false}`)
	decoder := json.NewDecoder(bytes.NewReader(forgive(raw, closed)))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&in) != nil || in.Name == "" {
		return "", nil, errors.New(`call_skill takes {"name": "skill.operation", "args": {...}}, with the operation's own fields inside args`)
	}
	return in.Name, in.Args, nil
}
