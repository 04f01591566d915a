package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"

	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/protocol"
)

// maxSubagentSteps counts a subagent's replies before the one in which it must answer.
const maxSubagentSteps = 50

const (
	subagentNote = "\nYou are a subagent: another agent gave you the task, and sees nothing but your last reply. Put all that it needs in that."
	namedNote    = "\n\nYour role follows. Where it has you edit or run something, say what should be done instead.\n\n"
	answerAdvice = "You have no turns left. Reply now with what you have found, and say what you have not."
)

// Nested is an event from inside a call, that of a script or a subagent.
type Nested struct {
	Parent string
	protocol.Payload
}

// Inside makes an event one from inside the call parent, if there is such a call.
func Inside(parent string, p protocol.Payload) protocol.Payload {
	if parent == "" {
		return p
	}
	return Nested{parent, p}
}

// host is the [tools.Host] of one call.
type host struct {
	run  *run
	call string
}

// Run implements [tools.Host]. A script runs alone, so nothing else uses the run meanwhile.
func (h host) Run(ctx context.Context, inner tools.Step) tools.Outcome {
	steps := []step{{Step: inner}}
	h.run.runTogether(ctx, steps)
	return steps[0].Outcome
}

// Converse implements [tools.Host]. The subagent is a run of its own that shares
// only the ledger. Its conversation is not stored.
func (h host) Converse(ctx context.Context, sub tools.Subagent) (string, error) {
	outer := h.run
	r := &run{
		Agent: &Agent{
			Session:      outer.Session,
			Conversation: NewConversation(journal.Content{}, func(journal.Record) {}),
			Instructions: outer.Instructions.fork(),
			Redactor:     outer.Redactor,
			Emit:         h.emit,
		},
		Task:     Task{Options: outer.Options, Contender: outer.Contender, Tools: sub.Tools, Verifier: outer.Verifier},
		ledger:   outer.ledger,
		subagent: true,
		maxSteps: maxSubagentSteps,
	}
	if sub.MaxTurns > 0 {
		r.maxSteps = min(sub.MaxTurns, maxSteps)
	}
	system := fmt.Sprintf(readerPrompt, runtime.GOOS) + subagentNote + r.Instructions.Root() + sub.Tools.Guides()
	if sub.Prompt != "" {
		system += namedNote + sub.Prompt
	}
	r.request = model.Request{System: r.Redactor.String(system), Tools: sub.Tools.Specs(), CacheKey: r.Session}
	task := r.Redactor.String(sub.Task)
	r.Conversation.Pin(task)
	r.tell(task)

	err := r.work(ctx)
	if modelFailed(err) { // what it has read until then is paid for
		r.tell(answerAdvice)
		r.request.NoCalls = true
		r.summary = ""
		_, err = r.ask(ctx)
	}
	if err != nil || r.summary == "" {
		return "", fmt.Errorf("the subagent gave no answer: %w", cmp.Or(err, errors.New("its reply was empty")))
	}
	return r.summary, nil
}

// emit passes a subagent's events on. A client that knows nothing of nesting would
// take its words for the model's, so they come only as the call's output.
func (h host) emit(p protocol.Payload) {
	switch p.(type) {
	case protocol.TextDelta, protocol.TurnDiscarded:
	case protocol.Notice:
		h.run.Emit(Nested{h.call, p})
	default:
		h.run.Emit(p)
	}
}
