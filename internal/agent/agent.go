// Package agent is the loop: the model works, the tests run, and what they say
// goes back to the model. It only emits events, and knows nothing of clients.
package agent

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/protocol"
)

// maxSteps counts a model's replies in a run.
const maxSteps = 300

// Run has the model try a task, and then each escalation, for as long as the result
// is a failure. The caller emits the events that frame the run.
func (a *Agent) Run(ctx context.Context, task Task) protocol.RunCompleted {
	if limit := time.Duration(task.Options.Timeout); limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, end(protocol.StatusOverBudget, "The time limit of %s was reached.", limit))
		defer cancel()
	}
	r := a.begin(task)
	if len(task.Escalations) > 0 {
		// The session's next run starts with its own model again.
		defer a.Conversation.ModelChanged()
	}
	r.open()
	for {
		verdict, stopped := r.iterate(ctx)
		result := r.conclude(ctx, verdict, stopped)
		if result.Status != protocol.StatusFailed || len(r.Escalations) == 0 {
			return result
		}
		if err := r.escalate(ctx, result); err != nil {
			result.ChangedFiles = r.Verifier.Changes().Files
			result.OpenRisks = append(result.OpenRisks, err.Error())
			return result
		}
	}
}

// iterate lets the model work and verifies the outcome, until that is good or
// the iterations run out.
func (r *run) iterate(ctx context.Context) (verify.Verdict, error) {
	for {
		stopped := r.workUntilHooksAgree(ctx)
		// After a model that failed, the user still learns what state it left the tests in.
		if stopped != nil && !modelFailed(stopped) {
			return verify.Verdict{}, stopped
		}
		last := r.onlyAnswered(ctx) || stopped != nil
		verdict, err := r.judge(ctx, last)
		if errors.Is(err, errSteered) {
			r.judgedTree = ""
			continue
		}
		if err != nil {
			return verdict, err
		}
		r.iterations++
		if last || !r.worthAnotherIteration(verdict) {
			return verdict, stopped
		}
		r.judgedTree = r.Verifier.Fingerprint(ctx)
		r.judgedSummary = r.summary
		r.tell(r.Redactor.String(verdict.Feedback))
	}
}

// onlyAnswered reports whether the model met the feedback with words alone. Its
// account of the work then stays in the summary, before those words.
func (r *run) onlyAnswered(ctx context.Context) bool {
	if r.judgedTree == "" || r.judgedTree != r.Verifier.Fingerprint(ctx) {
		return false
	}
	if r.summary != r.judgedSummary {
		r.summary = strings.TrimSpace(r.judgedSummary + "\n\n" + r.summary)
	}
	return true
}

func (r *run) worthAnotherIteration(verdict verify.Verdict) bool {
	keptFromWork := r.declined && len(r.Verifier.Changes().Files) == 0
	improvable := verdict.Status != protocol.StatusOK && verdict.Feedback != ""
	return improvable && !keptFromWork && r.iterations-r.firstIteration < r.Options.MaxIters
}

// workUntilHooksAgree sends the model back to work for as long as a hook objects to its stopping.
func (r *run) workUntilHooksAgree(ctx context.Context) error {
	defer r.Verifier.Rest(ctx)
	for objections := 0; ; objections++ {
		if err := r.work(ctx); err != nil {
			return err
		}
		objection := r.Hooks.Objection(ctx, r.summary, objections)
		if objection == "" {
			return nil
		}
		r.tell(objection)
	}
}

// work runs the model until it finishes, or stops calling tools.
func (r *run) work(ctx context.Context) error {
	misfires := 0
	for r.turn-r.firstTurn < r.maxSteps {
		r.readInbox(ctx)
		reply, err := r.ask(ctx)
		if m := r.misfireOf(reply, err); m != nil {
			if misfires == maxMisfires {
				return m.err
			}
			misfires++
			r.notice(protocol.Warn, "%s", m.notice)
			r.tell(m.advice)
			continue
		}
		if err != nil || len(reply.Calls) == 0 {
			return err
		}
		misfires = 0
		finish, err := r.callTools(ctx, reply.Calls)
		if err != nil {
			return err
		}
		if finish != nil {
			return r.finish(*finish)
		}
	}
	return end(protocol.StatusFailed, "The model was stopped after %d steps.", r.maxSteps)
}

// finish shows the summary as the model's last words, which is what it is.
func (r *run) finish(f tools.Finish) error {
	r.summary = f.Summary
	r.Emit(protocol.TextDelta{Turn: r.turn, Text: f.Summary})
	if f.GaveUp {
		r.gaveUp = true
		return end(protocol.StatusFailed, "The model says that it cannot do the task.")
	}
	return nil
}
