// Package agent is the loop: the model works, the tests run, and what they say
// goes back to the model. It only emits events, and knows nothing of clients.
package agent

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/protocol"
)

// maxSteps counts a model's replies in a run.
const maxSteps = 300

// Tools carries out the model's calls.
type Tools interface {
	Specs() []model.Tool
	// Guides lists the installed guides, as the end of a system prompt.
	Guides() string
	Prepare(context.Context, model.Call) tools.Step
}

// Verifier knows what a run has changed, and judges that.
type Verifier interface {
	Changes() workbench.Changes
	Verify(ctx context.Context, iteration int) (verify.Verdict, error)
	// Blocked says why the run cannot go on, or is empty.
	Blocked() string
	// Fingerprint differs whenever the workspace does.
	Fingerprint(context.Context) string
	// News is what the model has yet to be told, such as a red baseline.
	News() string
	// Prompted is what the user's hooks add to some words of the user's, or why they drop them.
	Prompted(ctx context.Context, prompt string) (said, refusal string)
	// Objection is what the user's hooks want done before the model stops, if anything.
	Objection(ctx context.Context, lastWords string, earlier int) string
	// Rest says that the model has stopped, and so should what it left in the background.
	Rest(context.Context)
	// TakeBack undoes all that the run has changed.
	TakeBack(context.Context) error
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
	Images []model.Image
	// Brief describes the workspace. It is empty if the conversation has had one.
	Brief string
	// Context goes before the prompt.
	Context string
	// Undone is the latest run, if the user has taken it back.
	Undone *UndoneRun
	// Options has a Test only if the run is verified.
	Options protocol.Options
	Contender
	// Escalations take over, in order, when the run would end as failed.
	Escalations []Contender
	Tools       Tools
	Verifier    Verifier
	Inbox       *Inbox
	// Review, if set, asks the user to accept changed tests. A no is a [tools.Declined].
	Review func(context.Context, protocol.Review) error
}

// run is the state of one task.
type run struct {
	*Agent
	Task
	request model.Request // without its messages
	*ledger
	progress

	turn, iterations int
	maxSteps         int
	subagent         bool
	steered          string // all that came from the inbox
}

// progress is the state of one model's attempt at the task.
type progress struct {
	firstTurn, firstIteration int // the run's counts when it began
	circles                   circles
	summary                   string
	deniedTool                string // of the latest write or command that was refused
	denial                    string // why it was
	declined                  bool   // a gate was answered no
	gaveUp                    bool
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
	if len(task.Escalations) > 0 {
		// The session's next run starts with its own model again.
		defer a.Conversation.ModelChanged()
	}
	return r.attempt(ctx)
}

func (a *Agent) begin(task Task) *run {
	r := &run{Agent: a, Task: task, ledger: &ledger{}, maxSteps: maxSteps}
	r.request = model.Request{
		System:   a.Redactor.String(systemPrompt(task.Options, a.Instructions.Root()) + task.Tools.Guides()),
		Tools:    task.Tools.Specs(),
		CacheKey: a.Session,
	}
	r.cost.Priced = task.Info.Priced
	return r
}

// iterate lets the model work and verifies the outcome, until that is good or
// the iterations run out.
func (r *run) iterate(ctx context.Context) (verify.Verdict, error) {
	var judged, account string // the tree and the summary that the last feedback was about
	for {
		stopped := r.workUntilLetGo(ctx)
		// After a model that failed, the user still learns what state it left the tests in.
		if stopped != nil && !modelFailed(stopped) {
			return verify.Verdict{}, stopped
		}
		onlyAnswered := judged != "" && judged == r.Verifier.Fingerprint(ctx)
		if onlyAnswered && account != r.summary {
			r.summary = strings.TrimSpace(account + "\n\n" + r.summary)
		}
		verdict, err := r.judge(ctx, stopped != nil || onlyAnswered)
		if errors.Is(err, errSteered) {
			judged = ""
			continue
		}
		if err != nil {
			return verdict, err
		}
		r.iterations++
		if stopped != nil || onlyAnswered || !r.worthAnotherRound(verdict) {
			return verdict, stopped
		}
		judged = r.Verifier.Fingerprint(ctx)
		account = r.summary
		r.tell(r.Redactor.String(verdict.Feedback))
	}
}

func (r *run) worthAnotherRound(verdict verify.Verdict) bool {
	keptFromWork := r.declined && len(r.Verifier.Changes().Files) == 0
	improvable := verdict.Status != protocol.StatusOK && verdict.Feedback != ""
	return improvable && !keptFromWork && r.iterations-r.firstIteration < r.Options.MaxIters
}

// workUntilLetGo sends the model back to work for as long as a hook objects to its stopping.
func (r *run) workUntilLetGo(ctx context.Context) error {
	defer r.Verifier.Rest(ctx)
	for objections := 0; ; objections++ {
		if err := r.work(ctx); err != nil {
			return err
		}
		objection := r.Verifier.Objection(ctx, r.summary, objections)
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
