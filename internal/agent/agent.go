// Package agent is the loop: the model works, the tests run, and what they say
// goes back to the model. It only emits events, and knows nothing of clients.
package agent

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/protocol"
)

const (
	maxSteps = 300 // replies in a run
	// maxTruncated counts replies in a row that reached the output limit.
	maxTruncated = 3
)

// Tools carries out the model's calls.
type Tools interface {
	Specs() []model.Tool
	Prepare(context.Context, model.Call) tools.Step
}

// Verifier knows what a run has changed, and judges that.
type Verifier interface {
	Changes() workbench.Changes
	Verify(ctx context.Context, iteration int) (verify.Verdict, error)
	// Blocked says why the run cannot go on, or is empty.
	Blocked() string
}

// Agent is the part of a session that lasts from run to run.
type Agent struct {
	Session      string
	Conversation *Conversation
	Instructions *Instructions
	Redactor     *redact.Redactor
	Emit         func(protocol.Payload)
}

// Task is what one run is to do, and with what.
type Task struct {
	Prompt string
	// Undone is the latest run, if the user has taken it back.
	Undone *UndoneRun
	// Options has a Test only if the run is verified.
	Options  protocol.Options
	Model    model.Model
	Info     model.Info
	Tools    Tools
	Verifier Verifier
}

// run is the state of one task.
type run struct {
	*Agent
	Task
	request model.Request // without its messages
	cost    protocol.CostUpdated
	circles circles

	turn, iterations int
	summary          string
	retrieved        []string
	deniedTool       string // of the latest write or command that was refused
	denial           string // why it was
	declined         bool   // a gate was answered no
	guessedCost      bool
}

// ending stops a run early, with a status of its own.
type ending struct {
	status protocol.Status
	reason string
}

func (e *ending) Error() string { return e.reason }

func end(status protocol.Status, format string, args ...any) error {
	return &ending{status, fmt.Sprintf(format, args...)}
}

// modelFailed reports whether err stopped a model that was getting nowhere.
func modelFailed(err error) bool {
	e, ok := errors.AsType[*ending](err)
	return ok && e.status == protocol.StatusFailed
}

// Run carries out a task. The caller emits the events that frame it.
func (a *Agent) Run(ctx context.Context, task Task) protocol.RunCompleted {
	if limit := time.Duration(task.Options.Timeout); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, end(protocol.StatusOverBudget, "The time limit of %s was reached.", limit))
		defer cancel()
	}
	r := a.begin(task)
	a.Conversation.Pin(task.Prompt)
	r.tell(r.undoneNote() + task.Prompt)
	verdict, err := r.iterate(ctx)
	return r.conclude(ctx, verdict, err)
}

func (a *Agent) begin(task Task) *run {
	r := &run{Agent: a, Task: task}
	r.request = model.Request{
		System:   a.Redactor.String(systemPrompt(task.Options, a.Instructions.Root())),
		Tools:    task.Tools.Specs(),
		CacheKey: a.Session,
	}
	r.cost.Priced = task.Info.Priced
	return r
}

// iterate lets the model work and verifies the outcome, until that is good or
// the iterations run out.
func (r *run) iterate(ctx context.Context) (verify.Verdict, error) {
	for {
		stopped := r.work(ctx)
		// After a model that failed, the user still learns what state it left the tests in.
		if stopped != nil && !modelFailed(stopped) {
			return verify.Verdict{}, stopped
		}
		verdict, err := r.Verifier.Verify(ctx, r.iterations+1)
		if err != nil {
			return verdict, err
		}
		r.iterations++
		if stopped != nil || !r.worthAnotherRound(verdict) {
			return verdict, stopped
		}
		r.tell(r.Redactor.String(verdict.Feedback))
	}
}

func (r *run) worthAnotherRound(verdict verify.Verdict) bool {
	keptFromWork := r.declined && len(r.Verifier.Changes().Files) == 0
	improvable := verdict.Status != protocol.StatusOK && verdict.Feedback != ""
	return improvable && !keptFromWork && r.iterations < r.Options.MaxIters
}

// work runs the model until it stops calling tools.
func (r *run) work(ctx context.Context) error {
	truncated := 0
	for r.turn < maxSteps {
		reply, err := r.ask(ctx)
		if isFault(err, model.Truncated) && truncated < maxTruncated {
			truncated++
			r.notice(protocol.Warn, "the reply reached the output limit and was dropped; asking for smaller pieces")
			r.tell(cutOffAdvice)
			continue
		}
		if err != nil || len(reply.Calls) == 0 {
			return err
		}
		truncated = 0
		if err := r.callTools(ctx, reply.Calls); err != nil {
			return err
		}
	}
	return end(protocol.StatusFailed, "The model was stopped after %d steps.", maxSteps)
}

func isFault(err error, kind model.Kind) bool {
	fault, ok := errors.AsType[*model.Error](err)
	return ok && fault.Kind == kind
}

// tell adds a message for the model.
func (r *run) tell(text string) {
	r.Conversation.Add(model.Message{Role: model.User, Text: text})
}

func (r *run) notice(level protocol.Level, format string, args ...any) {
	r.Emit(protocol.Notice{Level: level, Message: fmt.Sprintf(format, args...)})
}
