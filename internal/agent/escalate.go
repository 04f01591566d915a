package agent

import (
	"context"
	"fmt"
	"slices"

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

// attempt has the run's model try the task, and then each escalation afresh, for
// as long as the result is a failure.
func (r *run) attempt(ctx context.Context) protocol.RunCompleted {
	earlier := slices.Clone(r.Conversation.messages)
	opening := r.undoneNote() + r.Context + r.Prompt + r.attachments()
	r.Conversation.Add(model.Message{Role: model.User, Text: opening, Images: r.Images})
	for {
		verdict, stopped := r.iterate(ctx)
		result := r.conclude(ctx, verdict, stopped)
		if result.Status != protocol.StatusFailed || len(r.Escalations) == 0 {
			return result
		}
		if err := r.withinBudget(); err != nil {
			result.OpenRisks = append(result.OpenRisks, "The run was not escalated. "+err.Error())
			return result
		}
		if err := r.Verifier.TakeBack(ctx); err != nil {
			result.ChangedFiles = r.Verifier.Changes().Files
			result.OpenRisks = append(result.OpenRisks, fmt.Sprintf("The run was not escalated, since its changes could not all be taken back: %v.", err))
			return result
		}
		r.handOver(result)
		r.Conversation.replace(followedBy(earlier, opening+r.steered+failureNote(result), r.Images...))
	}
}

// handOver gives the run to the next model. The costs and the counts go on.
func (r *run) handOver(failure protocol.RunCompleted) {
	next := r.Escalations[0]
	r.notice(protocol.Info, "escalating to %s, after taking back the changes of %s. %s", next.Name, r.Name, failure.Reason)
	r.Contender = next
	r.Escalations = r.Escalations[1:]
	r.cost.Priced = r.cost.Priced && next.Info.Priced
	r.cost.EscalatedTo = next.ID
	r.progress = progress{firstTurn: r.turn, firstIteration: r.iterations}
	r.Conversation.ModelChanged()
	r.Instructions.Forget()
}

func failureNote(failure protocol.RunCompleted) string {
	changed := text.Line(text.List(failure.ChangedFiles, 10), 300)
	if changed == "" {
		changed = "nothing"
	}
	return fmt.Sprintf(failedAttemptFormat, changed, text.Line(failure.Reason, 300), text.Line(failure.Summary, 500))
}
