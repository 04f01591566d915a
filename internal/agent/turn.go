package agent

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

// ask gets the model's next reply and adds it to the conversation, which it
// shortens as often as it takes to fit the model's window.
func (r *run) ask(ctx context.Context) (model.Message, error) {
	r.turn++
	if err := r.makeRoom(ctx); err != nil {
		return model.Message{}, err
	}
	for {
		reply, err := r.stream(ctx)
		if fault, ok := errors.AsType[*model.Error](err); ok && fault.Kind == model.Overflow {
			if err := r.recoverRoom(ctx, fault); err != nil {
				return model.Message{}, err
			}
			continue
		}
		if next, ok := model.SuccessorOf(r.Model, err); ok {
			r.notice(protocol.Warn, "the default model, %s, has been retired: going on with %s", r.Options.Model, next.Name)
			r.Model = next.Model
			r.Info = next.Info
			continue
		}
		r.remember(reply.Message)
		if err == nil {
			r.Conversation.measured(reply.Usage.Prompt() + reply.Usage.Output)
		}
		return reply.Message, err
	}
}

// stream makes one request, with its retries, and shows the reply as it comes.
func (r *run) stream(ctx context.Context) (model.Reply, error) {
	secrets := r.Redactor.Stream()
	show := func(delta string) {
		if delta != "" {
			r.Emit(protocol.TextDelta{Turn: r.turn, Text: delta})
		}
	}
	observer := r.observer()
	observer.Text = func(delta string) { show(secrets.Write(delta)) }
	observer.Discard = func(reason string) {
		secrets.Flush()
		r.Emit(protocol.TurnDiscarded{Turn: r.turn, Reason: reason})
	}
	request := r.request
	request.Messages = r.Conversation.messages
	reply, err := r.send(ctx, request, observer)
	show(secrets.Flush())
	return reply, err
}

// send is [model.Ask], but keeps a budget even at a host that counts no tokens.
func (r *run) send(ctx context.Context, request model.Request, observer model.Observer) (model.Reply, error) {
	reply, err := r.askWithImages(ctx, request, observer)
	if err != nil || reply.Usage != (model.Usage{}) || r.Options.MaxCost == 0 {
		return reply, err
	}
	if !r.guessedCost.Swap(true) {
		r.notice(protocol.Warn, "the host reports no token counts, so the cost that --max-cost limits is estimated from the size of the text")
	}
	sent := len(request.System) + size(request.Messages)
	for _, tool := range request.Tools {
		sent += len(tool.Description) + len(tool.Schema)
	}
	r.charge(model.Usage{Input: int64(sent / bytesPerToken), Output: int64(size([]model.Message{reply.Message}) / bytesPerToken)})
	return reply, nil
}

// observer keeps the accounts and the budget, for any request of the run.
func (r *run) observer() model.Observer {
	return model.Observer{
		Usage: r.charge,
		Retry: func(message string, wait time.Duration) {
			r.Emit(protocol.Notice{Level: protocol.Warn, Message: message, WaitMS: wait.Milliseconds()})
		},
		Proceed: func() error {
			if err := r.withinBudget(); err != nil {
				return err
			}
			if why := r.Verifier.Blocked(); why != "" {
				return end(protocol.StatusBlocked, "%s", why)
			}
			return nil
		},
	}
}

// remember adds a reply to the conversation, without any secret in it. The
// calls themselves are run as the model wrote them.
func (r *run) remember(reply model.Message) {
	reply.Text = r.Redactor.String(reply.Text)
	reply.Calls = slices.Clone(reply.Calls)
	for i, call := range reply.Calls {
		reply.Calls[i].Args = r.Redactor.JSON(call.Args)
	}
	said := strings.TrimSpace(reply.Text)
	if said != "" {
		r.summary = said
	}
	if said != "" || len(reply.Calls) > 0 {
		r.Conversation.Add(reply)
	}
}
