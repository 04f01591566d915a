package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/tools/plugins"
	"github.com/helixcoder/helix/protocol"
)

var delegate = defineOwn(spec{
	name: "delegate", fields: "task agent",
	description: "Ask a read-only subagent a question that takes much reading. It knows only task.",
}, helm.Read, touchesNoPath, runSubagent)

type delegateInput struct {
	Task  string `json:"task"`
	Agent string `json:"agent,omitempty" jsonschema:"if any are listed"`
}

// generalAgents are what models, from their training, call the subagent that has no name here.
var generalAgents = []string{"", "general", "general-purpose", "explore", "plan", "default"}

func runSubagent(ctx context.Context, c *call, in delegateInput) (Outcome, error) {
	if strings.TrimSpace(in.Task) == "" {
		return Outcome{}, errors.New("task is empty: say what to find out, with all that the subagent must know")
	}
	named, err := c.Box.findAgent(in.Agent)
	if err != nil {
		return Outcome{}, err
	}
	tools := c.inner()
	tools.subagent = &named
	answer, err := c.host.Converse(ctx, Subagent{Agent: named, Task: in.Task, Tools: tools})
	return Outcome{Output: answer}, err
}

func (b *Box) findAgent(name string) (plugins.Agent, error) {
	var names []string
	for _, agent := range b.config.Plugins.Agents() {
		if strings.EqualFold(agent.Name, name) {
			return agent, nil
		}
		names = append(names, agent.Name)
	}
	if slices.Contains(generalAgents, strings.ToLower(name)) {
		return plugins.Agent{}, nil
	}
	advice := jsonfile.Suggest(name, append(names, "general"))
	return plugins.Agent{}, fmt.Errorf("there is no subagent %q: %s", text.Line(name, 80), text.Line(advice, 1000))
}

// namedAgents lists the named subagents for the system prompt of a caller that can delegate.
func (c Caller) namedAgents() string {
	if c.subagent != nil || c.Box.denies(policy.Action{Op: delegate.name, Effects: []helm.Effect{helm.Read}}) != nil {
		return ""
	}
	var lines []string
	for _, agent := range c.Box.config.Plugins.Agents() {
		lines = append(lines, fmt.Sprintf("- %s: %s", agent.Name, agent.Description))
	}
	return promptList("Named subagents for delegate. Whatever they say here, they only read:", lines, "their files are in .claude/agents")
}

// subagentRefusal says why a subagent may not use an operation, or is nil.
func (c Caller) subagentRefusal(op string, effects []helm.Effect) error {
	switch {
	case c.subagent == nil:
		return nil
	case op == "delegate" || op == "finish" || policy.ClassOf(effects) != protocol.ClassRead:
		return denial{fmt.Errorf("%s is not available: a subagent only reads, and then replies with its answer", op)}
	case !c.subagent.MayUse(op):
		return denial{fmt.Errorf("%s is not among the tools of the subagent %s", op, c.subagent.Name)}
	}
	return nil
}
