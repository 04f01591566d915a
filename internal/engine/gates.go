package engine

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/protocol"
)

const byNobody = "no_responder"

// gates puts a session's questions to its responder.
type gates struct {
	autonomy  bool
	allowExec bool
	responder atomic.Bool
	log       *eventLog

	mu     sync.Mutex
	open   map[string]chan protocol.GateAnswer
	always map[string]bool
}

func newGates(o protocol.Options, log *eventLog) *gates {
	g := &gates{autonomy: o.Autonomy, allowExec: o.AllowExec, log: log, open: map[string]chan protocol.GateAnswer{}, always: map[string]bool{}}
	g.responder.Store(o.Responder == nil || *o.Responder)
	return g
}

// ask returns nil if the call may run, and otherwise what to tell the model.
func (g *gates) ask(ctx context.Context, q tools.Question) error {
	call := q.Call
	id := newID("g")
	key := callKey(call)
	resolve := func(decision protocol.Decision, by string) {
		g.log.emit(agent.Inside(q.Parent, protocol.PermissionResolved{Gate: id, Call: call.ID, Decision: decision, By: by}))
	}
	g.mu.Lock()
	always := g.always[key]
	g.mu.Unlock()
	switch {
	case g.autonomy && !g.needsPerson(q.Op):
		resolve(protocol.Allow, "autonomy")
		return nil
	case always:
		resolve(protocol.Allow, "always")
		return nil
	}
	request := protocol.PermissionRequested{Gate: id, Call: call.ID, Tool: call.Name, Args: call.Args, Diff: q.Diff, Rules: q.Rules, Proposed: protocol.Deny}
	answer, by := g.await(ctx, q.Parent, request)
	resolve(answer.Decision, by)
	switch {
	case answer.Decision == protocol.Allow:
		return nil
	case answer.Decision == protocol.Always:
		g.mu.Lock()
		defer g.mu.Unlock()
		g.always[key] = true
		return nil
	case ctx.Err() != nil:
		return errors.New("the run was stopped before anyone answered")
	}
	no := &tools.Declined{Reason: g.log.redactor.String(answer.Reason)}
	switch {
	case by == byNobody:
		no.Message = "this call needs approval, and nobody is there to give it; stop, and say what you would have done"
	case no.Reason != "":
		no.Message = "the user refused this call, saying: " + no.Reason
	default:
		no.Message = "the user refused this call; do not repeat it"
	}
	return no
}

// needsPerson reports whether autonomy alone leaves a gate shut.
func (g *gates) needsPerson(op string) bool {
	return op == protocol.ReviewTool || op == "exec.run" && !g.allowExec
}

// review asks whether changed tests are meant.
func (g *gates) review(ctx context.Context, review protocol.Review) error {
	args, _ := json.Marshal(review) // it holds only text
	return g.ask(ctx, tools.Question{Op: protocol.ReviewTool, Call: model.Call{ID: newID("c"), Name: protocol.ReviewTool, Args: args}})
}

func (g *gates) await(ctx context.Context, parent string, request protocol.PermissionRequested) (answer protocol.GateAnswer, by string) {
	no := protocol.GateAnswer{Decision: protocol.Deny}
	if !g.responder.Load() {
		g.log.emit(agent.Inside(parent, request))
		return no, byNobody
	}
	answers := make(chan protocol.GateAnswer, 1)
	g.mu.Lock()
	g.open[request.Gate] = answers
	g.mu.Unlock()
	defer g.take(request.Gate)
	g.log.emit(agent.Inside(parent, request))
	select {
	case answer := <-answers:
		return answer, "user"
	case <-ctx.Done():
		return no, "cancel"
	}
}

// take closes a gate to further answers, and returns nil if it was not open.
func (g *gates) take(id string) chan<- protocol.GateAnswer {
	g.mu.Lock()
	defer g.mu.Unlock()
	answers := g.open[id]
	delete(g.open, id)
	return answers
}

func (g *gates) answer(a protocol.GateAnswer) error {
	if a.Decision != protocol.Allow && a.Decision != protocol.Always && a.Decision != protocol.Deny {
		return refuse(protocol.CodeInvalidParams, "unknown decision %q: use allow, always or deny", a.Decision)
	}
	answers := g.take(a.Gate)
	if answers == nil {
		return refuse(protocol.CodeNotFound, "no gate %q is open: it may have been answered already", a.Gate)
	}
	answers <- a
	return nil
}

// callKey is equal for equal calls, however their arguments are ordered.
func callKey(call model.Call) string {
	var args map[string]json.RawMessage
	if json.Unmarshal(call.Args, &args) != nil {
		return call.Name + string(call.Args)
	}
	sorted, _ := json.Marshal(args)
	return call.Name + string(sorted)
}
