package acp

import (
	"context"
	"slices"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/helixcoder/helix/protocol"
)

// allowEdits is the option that allows this call and every later write. The
// other options are named after their decisions.
const allowEdits = "allow_edits"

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
func (q *questions) ask(ctx context.Context, gate string, call sdk.ToolCallUpdate) {
	ctx, q.open[gate] = context.WithCancel(ctx)
	q.pending.Go(func() {
		decision := q.decide(ctx, call)
		// This fails only if the gate has closed, and the run's events tell of that.
		if ctx.Err() == nil {
			_ = q.engine.Answer(ctx, protocol.GateAnswer{Session: string(q.id), Gate: gate, Decision: decision})
		}
	})
}

func (q *questions) decide(ctx context.Context, call sdk.ToolCallUpdate) protocol.Decision {
	always := sdk.PermissionOption{OptionId: sdk.PermissionOptionId(protocol.Always), Name: "Always allow this exact call", Kind: sdk.PermissionOptionKindAllowAlways}
	if kind, _ := call.Kind.Value(); kind == sdk.ToolKindEdit {
		always.OptionId = allowEdits
		always.Name = "Allow all file changes in this session"
	}
	options := []sdk.PermissionOption{
		{OptionId: sdk.PermissionOptionId(protocol.Allow), Name: "Allow", Kind: sdk.PermissionOptionKindAllowOnce},
		always,
		{OptionId: sdk.PermissionOptionId(protocol.Deny), Name: "Deny", Kind: sdk.PermissionOptionKindRejectOnce},
	}
	answer, err := q.editor.RequestPermission(ctx, sdk.RequestPermissionRequest{SessionId: q.id, ToolCall: call, Options: options})
	chosen := answer.Outcome.Selected
	isChosen := func(o sdk.PermissionOption) bool { return chosen != nil && o.OptionId == chosen.OptionId }
	if err != nil || !slices.ContainsFunc(options, isChosen) {
		return protocol.Deny
	}
	if chosen.OptionId == allowEdits {
		// Should the engine refuse the rule, the next write asks again.
		_, _ = q.engine.Configure(ctx, protocol.Configure{Session: string(q.id), Allow: []string{string(protocol.ClassWrite)}})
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
