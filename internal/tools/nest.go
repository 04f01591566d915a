package tools

import (
	"context"

	"github.com/helixcoder/helix/internal/tools/plugins"
)

// A Host is the loop's part in a call that works through further calls.
type Host interface {
	// Run carries out a step inside the call, and reports it like one of the model's own.
	Run(ctx context.Context, step Step) Outcome
	// Converse has a subagent work on its task, and returns its answer.
	Converse(ctx context.Context, sub Subagent) (string, error)
}

// A Subagent is a conversation inside a call of delegate.
type Subagent struct {
	plugins.Agent // zero unless it is a named one
	Task          string
	Tools         Caller
}

// nesting says inside what a Caller works. It is zero for a run's own conversation.
type nesting struct {
	parent   string // the enclosing call's ID
	inScript bool
	subagent *plugins.Agent
}

// inner returns a Caller for the calls inside c. What those read, c's conversation has not seen.
func (c *call) inner() Caller {
	inner := c.Caller
	inner.Seen = &Seen{}
	inner.parent = c.asked.ID
	return inner
}
