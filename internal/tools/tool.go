package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/policy"
)

// table holds every tool. Those with a name are offered to the model, in this
// order. The others are reached through call_skill.
var table = slices.Concat(
	[]*tool{readFile, listFiles, searchFiles, writeFile, editFile, deleteFile, runCommand, commandOutput, runTests, finish, delegate, searchSkills, runScript},
	fileOperations, gitOperations, httpOperations,
)

// ownSkillName is the skill of the tools that have no operation in helm's skills.
const ownSkillName = "tool"

// A spec names a tool, and says what the model is told of it. Every byte of
// that is sent with every request.
type spec struct {
	name        string
	op          string // helm's name for it; empty for a tool of Helix's own
	description string
	fields      string // those of the input that matter; the others are accepted too
	bare        string // the text fields whose description in helm is wrong here, or not worth its bytes
	alone       bool   // it may change files through further calls, so no call runs beside it
	// offered, if set, leaves a tool out of the list where it would be of no use.
	offered func(Caller) bool
}

// A tool is made by [define] or [defineOwn].
type tool struct {
	spec
	// declaration gives a tool of Helix's own its schema and its effect.
	declaration helm.AnyOp
	touches     func(*call) (reach, error)
	run         func(context.Context, *call) (Outcome, error)
}

// A reach is what a call would touch.
type reach struct {
	// Action is in the policy's terms. The pipeline adds the names and the effects.
	policy.Action
	// targets are the files that it reads or changes, with links resolved. A call
	// that writes or executes, and names none, may change any file.
	targets []string
	tree    tree // where a call that reads is to look
	// folder says that the targets have files below them, which change too.
	folder bool
	// unrecorded says that it changes nothing on the run's behalf, except through
	// further calls, which are recorded one by one.
	unrecorded bool
	// preview, if set, returns the change to a file's content, or why the call
	// must not be made. It runs only if the policy has no objection.
	preview func() (*fs.Change, error)
}

// define makes a tool of an operation whose input is an In. touches is what the
// policy judges, so no tool can do without it.
func define[In any](s spec, touches func(*call, In) (reach, error), run func(context.Context, *call, In) (Outcome, error)) *tool {
	input := func(c *call) In {
		in, _ := c.request.Input.(In) // helm decoded it
		return in
	}
	return &tool{
		spec:    s,
		touches: func(c *call) (reach, error) { return touches(c, input(c)) },
		run:     func(ctx context.Context, c *call) (Outcome, error) { return run(ctx, c, input(c)) },
	}
}

// defineOwn makes a tool that has no operation in helm's skills. It needs no approval.
func defineOwn[In any](s spec, effect helm.Effect, touches func(*call, In) (reach, error), run func(context.Context, *call, In) (Outcome, error)) *tool {
	t := define(s, touches, run)
	unused := func(context.Context, In) (struct{}, error) { return struct{}{}, nil }
	t.declaration = helm.NewOp(helm.Spec{Name: s.name, Effects: []helm.Effect{effect}, Default: helm.Allow}, unused)
	return t
}

// touchesNoPath is for a call that names no path, command or host.
func touchesNoPath[In any](*call, In) (reach, error) { return reach{}, nil }

func ownSkill(tools []*tool) helm.Skill {
	skill := helm.Skill{Name: ownSkillName}
	for _, t := range tools {
		if t.declaration != nil {
			skill.Ops = append(skill.Ops, t.declaration)
		}
	}
	return skill
}

// registeredAs is the tool's name in helm.
func (t *tool) registeredAs() string {
	if t.op == "" {
		return ownSkillName + "." + t.name
	}
	return t.op
}

// Names returns the tools as rules may name them.
func Names() []policy.Tool {
	names := []policy.Tool{{Name: callSkill.Name}}
	for _, t := range table {
		if t.name != "" {
			names = append(names, policy.Tool{Name: t.name, Op: t.op})
		}
	}
	return names
}

// Specs returns the tools of the policy's current role.
func (c Caller) Specs() []model.Tool {
	var specs []model.Tool
	for _, t := range c.Box.tools {
		if t.name == "" || t.offered != nil && !t.offered(c) {
			continue // before the look-up, which encodes two schemas
		}
		if op, found := c.Box.direct.Lookup(t.registeredAs()); found && c.offers(t, op) {
			specs = append(specs, model.Tool{Name: t.name, Description: t.description, Schema: t.narrow(op.InputSchema)})
		}
	}
	return append(specs, callSkill)
}

func (c Caller) offers(t *tool, op helm.Info) bool {
	switch {
	case c.subagentRefusal(cmp.Or(t.op, t.name), op.Effects) != nil:
		return false
	case t.declaration != nil:
		return c.Box.denies(policy.Action{Op: t.name, Effects: op.Effects}) == nil
	}
	return c.Box.config.Policy.Offers(op.Name, op.Effects)
}

// narrow keeps the spec's fields of a derived schema, in their order.
func (t spec) narrow(schema json.RawMessage) json.RawMessage {
	var s struct {
		Properties map[string]json.RawMessage
		Required   json.RawMessage
	}
	_ = json.Unmarshal(schema, &s) // helm made it
	kept := strings.Fields(t.fields)
	for i, name := range kept {
		kept[i] = fmt.Sprintf("%q:%s", name, s.Properties[name])
		if slices.Contains(strings.Fields(t.bare), name) {
			kept[i] = fmt.Sprintf(`%q:{"type":"string"}`, name)
		}
	}
	narrowed := `{"type":"object","properties":{` + strings.Join(kept, ",") + "}"
	if s.Required != nil {
		narrowed += `,"required":` + string(s.Required)
	}
	return json.RawMessage(narrowed + "}")
}
