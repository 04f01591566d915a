package agent

import (
	"context"
	"fmt"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

// A Contender is a model that can take a task on.
type Contender struct {
	ID    string // as its provider knows it
	Name  string // for the user
	Model model.Model
	Info  model.Info
}

// escalate takes a failed attempt back, and gives the task to the next model in a
// fresh conversation. The costs and the counts go on.
func (r *run) escalate(ctx context.Context, failure protocol.RunCompleted) error {
	if err := r.withinBudget(); err != nil {
		return end(protocol.StatusFailed, "The run was not escalated. %v", err)
	}
	if err := r.Verifier.TakeBack(ctx); err != nil {
		return end(protocol.StatusFailed, "The run was not escalated, since its changes could not all be taken back: %v.", err)
	}
	next := r.Escalations[0]
	r.notice(protocol.Info, "escalating to %s, after taking back the changes of %s. %s", next.Name, r.Name, failure.Reason)
	r.Contender = next
	r.Escalations = r.Escalations[1:]
	r.cost.Priced = r.cost.Priced && next.Info.Priced
	r.cost.EscalatedTo = next.ID
	r.progress = progress{firstTurn: r.turn, firstIteration: r.iterations}
	r.Conversation.ModelChanged()
	r.Instructions.Forget()
	r.Conversation.replace(followedBy(r.earlier, r.opening+failureNote(failure), r.Images...))
	return nil
}

func failureNote(failure protocol.RunCompleted) string {
	changed := text.Line(text.List(failure.ChangedFiles, 10), 300)
	if changed == "" {
		changed = "nothing"
	}
	return fmt.Sprintf(failedAttemptFormat, changed, text.Line(failure.Reason, 300), text.Line(failure.Summary, 500))
}
