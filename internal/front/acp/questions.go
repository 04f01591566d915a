package acp

import (
	"context"
	"slices"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// These options allow a call and add rules: for every later write, or for commands
// that start alike. The other options are named after their decisions.
const (
	allowEdits  = "allow_edits"
	allowPrefix = "allow_prefix"
)

// questions puts a run's gates to the editor, while its events flow on.
type questions struct {
	*session
	open    map[string]context.CancelFunc // by gate
	pending sync.WaitGroup
}

func newQuestions(s *session) *questions {
	return &questions{session: s, open: map[string]context.CancelFunc{}}
}

// ask denies the gate unless the editor picks an option that allows it.
func (q *questions) ask(ctx context.Context, gate protocol.PermissionRequested, call sdk.ToolCallUpdate) {
	ctx, q.open[gate.Gate] = context.WithCancel(ctx)
	q.pending.Go(func() {
		decision := q.decide(ctx, gate, call)
		// This fails only if the gate has closed, and the run's events tell of that.
		if ctx.Err() == nil {
			_ = q.engine.Answer(ctx, protocol.GateAnswer{Session: string(q.id), Gate: gate.Gate, Decision: decision})
		}
	})
}

func (q *questions) decide(ctx context.Context, gate protocol.PermissionRequested, call sdk.ToolCallUpdate) protocol.Decision {
	always := sdk.PermissionOption{OptionId: sdk.PermissionOptionId(protocol.Always), Name: "Always allow this exact call", Kind: sdk.PermissionOptionKindAllowAlways}
	rules := gate.Rules
	if kind, _ := call.Kind.Value(); kind == sdk.ToolKindEdit {
		always.OptionId = allowEdits
		always.Name = "Allow all file changes in this session"
		rules = []string{string(protocol.ClassWrite)}
	} else if len(rules) > 0 {
		always.OptionId = allowPrefix
		always.Name = "Allow " + text.Line(strings.Join(rules, ", "), maxTitle) + " in this session"
	}
	options := []sdk.PermissionOption{
		{OptionId: sdk.PermissionOptionId(protocol.Allow), Name: "Allow", Kind: sdk.PermissionOptionKindAllowOnce},
		always,
		{OptionId: sdk.PermissionOptionId(protocol.Deny), Name: "Deny", Kind: sdk.PermissionOptionKindRejectOnce},
	}
	if gate.Tool == protocol.ReviewTool {
		options = slices.Delete(options, 1, 2)
	}
	answer, err := q.editor.RequestPermission(ctx, sdk.RequestPermissionRequest{SessionId: q.id, ToolCall: call, Options: options})
	chosen := answer.Outcome.Selected
	isChosen := func(o sdk.PermissionOption) bool { return chosen != nil && o.OptionId == chosen.OptionId }
	if err != nil || !slices.ContainsFunc(options, isChosen) {
		return protocol.Deny
	}
	if chosen.OptionId == allowEdits || chosen.OptionId == allowPrefix {
		// Should the engine refuse the rule, the next call asks again.
		_, _ = q.engine.Configure(ctx, protocol.Configure{Session: string(q.id), Allow: rules})
		return protocol.Allow
	}
	return protocol.Decision(chosen.OptionId)
}

// withdraw takes back the question of a gate that has closed.
func (q *questions) withdraw(gate string) {
	if cancel := q.open[gate]; cancel != nil {
		cancel()
		delete(q.open, gate)
	}
}

func (q *questions) close() {
	for gate := range q.open {
		q.withdraw(gate)
	}
	q.pending.Wait()
}
