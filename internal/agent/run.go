package agent

import (
	"context"
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/protocol"
)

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
	// Rest says that the model has stopped, and so should what it left in the background.
	Rest(context.Context)
	// TakeBack undoes all that the run has changed.
	TakeBack(context.Context) error
}

// Hooks are the user's say at the two ends of the model's work.
type Hooks interface {
	// Prompted returns what they add to some words of the user's, or why they drop those.
	Prompted(ctx context.Context, prompt string) (said, refusal string)
	// Objection returns what they want done before the model stops, if anything.
	Objection(ctx context.Context, lastWords string, earlier int) string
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
	// Context goes before the prompt. Unlike the prompt, it can be lost in a compaction.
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
	Hooks       Hooks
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

	// An escalation starts from the conversation before the run, and the run's
	// first message with all that the user has added since.
	earlier []model.Message
	opening string
}

// progress is the state of one model's attempt at the task.
type progress struct {
	firstTurn, firstIteration int // the run's counts when it began
	circles                   circles
	summary                   string
	judgedTree, judgedSummary string // what the latest feedback was about
	deniedTool                string // of the latest write or command that was refused
	denial                    string // why it was
	declined                  bool   // a gate was answered no
	gaveUp                    bool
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

// open gives the model the task.
func (r *run) open() {
	r.Conversation.Pin(r.Prompt)
	r.earlier = slices.Clone(r.Conversation.messages)
	r.opening = r.undoneNote() + r.Context + r.Prompt + r.attachments()
	r.Conversation.Add(model.Message{Role: model.User, Text: r.opening, Images: r.Images})
}

// tell adds a message for the model.
func (r *run) tell(text string) {
	r.Conversation.Add(model.Message{Role: model.User, Text: text})
}

func (r *run) notice(level protocol.Level, format string, args ...any) {
	r.Emit(protocol.Notice{Level: level, Message: fmt.Sprintf(format, args...)})
}
