// Package agent is the loop: the model works, the tests run, and what they say
// goes back to the model. It only emits events, and knows nothing of clients.
package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

const (
	maxSteps = 300 // replies in a run
	// maxTruncated counts replies in a row that reached the output limit.
	maxTruncated = 3
)

// Agent is the part of a session that lasts from run to run.
type Agent struct {
	Session      string
	Conversation *Conversation
	Instructions *Instructions
	Tools        *tools.Box
	Snapshots    *snapshot.Store
	Redactor     *redact.Redactor
	// Emit may be called from several goroutines.
	Emit func(protocol.Payload)

	current atomic.Pointer[run]
}

// Task is what one run is to do, and with what.
type Task struct {
	ID, Prompt string
	Options    protocol.Options
	Model      model.Model
	Info       model.Info
	Suite      *verify.Suite // nil: the run is not verified
}

// run is the state of one task.
type run struct {
	*Agent
	Task
	snapshot *snapshot.Run
	trial    *verify.Trial // nil without a suite
	request  model.Request // without its messages
	cost     protocol.CostUpdated
	circles  circles

	turn, iterations int
	summary          string
	retrieved        []string
	denied, denial   string // the latest write or command that was refused, and why
	unrecorded       error  // the latest failure to snapshot a change, as on a full disk
	gateShut         atomic.Bool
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

// Run carries out a task. The caller emits the events that frame it.
func (a *Agent) Run(ctx context.Context, task Task) protocol.RunCompleted {
	if limit := time.Duration(task.Options.Timeout); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, end(protocol.StatusOverBudget, "The time limit of %s was reached.", limit))
		defer cancel()
	}
	r := a.begin(task)
	if task.Suite != nil {
		r.trial = task.Suite.Begin(ctx, r.snapshot, a.Emit)
		defer r.trial.Close()
		if !task.Options.Interactive {
			r.trial.StartBaseline()
		}
	}
	a.Conversation.Pin(task.Prompt)
	a.Conversation.Add(model.Message{Role: model.User, Text: a.undoneNote() + task.Prompt})
	verdict, err := r.iterate(ctx)
	return r.conclude(ctx, verdict, err)
}

// undoneNote tells the model, once, that the user has taken its last changes back.
func (a *Agent) undoneNote() string {
	if len(a.Conversation.messages) == 0 {
		return ""
	}
	last, err := a.Snapshots.Latest(a.Session)
	if err != nil || last == nil || !last.Undone() {
		return ""
	}
	note := fmt.Sprintf(undoneFormat, last.ID(), text.Line(text.List(ChangedFiles(last), 20), 1000))
	if slices.ContainsFunc(a.Conversation.messages, func(m model.Message) bool { return strings.Contains(m.Text, note) }) {
		return ""
	}
	return note
}

func (a *Agent) begin(task Task) *run {
	r := &run{Agent: a, Task: task, snapshot: a.Snapshots.Begin(a.Session, task.ID)}
	r.request = model.Request{System: a.Redactor.String(systemPrompt(task, a.Instructions.Root())), Tools: a.Tools.Specs(), CacheKey: a.Session}
	r.cost.Priced = task.Info.Priced
	a.current.Store(r)
	return r
}

// iterate lets the model work and verifies the outcome, until that is good or
// the iterations run out.
func (r *run) iterate(ctx context.Context) (verify.Verdict, error) {
	for {
		stopped := r.work(ctx)
		// A model that had to be stopped has failed, but the user still learns
		// what state it left the tests in.
		if e, ok := errors.AsType[*ending](stopped); stopped != nil && (!ok || e.status != protocol.StatusFailed) {
			return verify.Verdict{}, stopped
		}
		verdict, err := r.verify(ctx)
		if err != nil {
			return verdict, err
		}
		r.iterations++
		hopeless := r.gateShut.Load() && len(r.snapshot.Changes()) == 0
		if stopped != nil || hopeless || verdict.Feedback == "" || verdict.Status == protocol.StatusOK || r.iterations == r.Options.MaxIters {
			return verdict, stopped
		}
		r.Conversation.Add(model.Message{Role: model.User, Text: r.Redactor.String(verdict.Feedback)})
	}
}

// work runs the model until it stops calling tools.
func (r *run) work(ctx context.Context) error {
	for truncated := 0; r.turn < maxSteps; {
		reply, err := r.ask(ctx)
		if fault, ok := errors.AsType[*model.Error](err); ok && fault.Kind == model.Truncated && truncated < maxTruncated {
			truncated++
			r.notice(protocol.Warn, "the reply reached the output limit and was dropped; asking for smaller pieces")
			r.Conversation.Add(model.Message{Role: model.User, Text: cutOffAdvice})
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

func (r *run) verify(ctx context.Context) (verify.Verdict, error) {
	unverified := verify.Verdict{Status: protocol.StatusOK, Proof: protocol.ProofNone}
	changed := len(r.snapshot.Changes()) > 0
	switch {
	case r.Options.ReadOnly:
		unverified.Reason = "The run was read-only, so no tests ran."
	case r.trial == nil:
		unverified.Reason = "No tests were run, so the result is unverified."
		if changed {
			unverified.Risks = []string{"The changes are unverified: no tests were run."}
		}
	case r.Options.Interactive && !changed:
		unverified.Reason = "Nothing was changed, so no tests ran."
	default:
		return r.trial.Verify(ctx, r.iterations+1)
	}
	return unverified, ctx.Err()
}

func (r *run) blocked() error {
	if r.trial != nil && r.trial.Blocked() != "" {
		return end(protocol.StatusBlocked, "%s", r.trial.Blocked())
	}
	return nil
}

// Change is the way of every side effect on the workspace: after the baseline,
// which must see the tree untouched, and on the record.
func (a *Agent) Change(ctx context.Context, paths []string, do func() error) error {
	r := a.current.Load()
	if r.trial != nil {
		if err := r.trial.AwaitBaseline(ctx); err != nil {
			return err
		}
	}
	if err := r.blocked(); err != nil {
		return err
	}
	var own error
	err := r.snapshot.Record(ctx, paths, func() error {
		own = do()
		return own
	})
	if err != nil && own == nil && ctx.Err() == nil {
		r.unrecorded = err
	}
	return err
}

// Refused notes that a gate was answered no, with the user's reason if any.
func (a *Agent) Refused(call model.Call, reason string) {
	a.current.Load().gateShut.Store(true)
	if reason != "" {
		a.Conversation.Pin(fmt.Sprintf("(On refusing %s %s) %s", call.Name, text.Line(a.Redactor.String(string(call.Args)), 200), reason))
	}
}

func (r *run) notice(level protocol.Level, format string, args ...any) {
	r.Emit(protocol.Notice{Level: level, Message: fmt.Sprintf(format, args...)})
}
