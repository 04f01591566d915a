package agent

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/protocol"
)

const (
	// fullPercent of the window leaves room for a turn's results and a summary.
	fullPercent = 80
	droppedNote = "[Old output dropped to save room. Call again if you need it.]"
)

func (r *run) window() int64 { return cmp.Or(r.Conversation.window, r.Info.Window) }

// makeRoom compacts before the window fills.
func (r *run) makeRoom(ctx context.Context) error {
	r.limitImages()
	window := r.window()
	used := r.Conversation.estimate()
	if window == 0 || used < window*fullPercent/100 {
		return nil
	}
	// Down to half the window, so that the cache is not lost again next turn.
	_, err := r.shrink(ctx, int(int64(size(r.Conversation.messages))*window/(2*used)))
	return err
}

// recoverRoom compacts after the provider has refused the conversation as too long.
func (r *run) recoverRoom(ctx context.Context, overflow *model.Error) error {
	r.Conversation.window = cmp.Or(overflow.Window, r.Conversation.window)
	shrank, err := r.shrink(ctx, size(r.Conversation.messages)/2)
	if err == nil && !shrank {
		overflow.Fix = "the prompts and instructions alone do not fit: shorten them, start a new session, or use a model with a larger window"
		return overflow
	}
	return err
}

// shrink brings the conversation down to target bytes, or as near as it can, by
// the cheapest means first. It reports whether that gained anything.
func (r *run) shrink(ctx context.Context, target int) (bool, error) {
	c := r.Conversation
	before := size(c.messages)
	messages := dropOutput(dropImages(c.messages, target), target)
	how := "dropped old tool output"
	if len(imagesIn(messages)) < len(imagesIn(c.messages)) {
		how += ", images first"
	}
	pinned := size(r.restart(""))
	summaryPays := size(messages)-pinned > before/10
	if size(messages) > target && summaryPays {
		summary, err := r.summarize(ctx, messages)
		if err != nil {
			return false, err
		}
		// A long summary must not undo the gain.
		messages = r.restart(text.Clip(summary, max(target-pinned, before/20)))
		how = "summarised the work so far"
	}
	if size(messages) >= before {
		return false, nil
	}
	r.adopt(messages, how)
	return true, nil
}

func (r *run) adopt(messages []model.Message, how string) {
	r.notice(protocol.Info, "compacted the conversation from %s to %s: %s",
		text.Size(int64(size(r.Conversation.messages))), text.Size(int64(size(messages))), how)
	r.Conversation.replace(messages)
	r.Instructions.Forget()
}

// dropOutput returns messages without their oldest tool output. The latest
// results, which the model has not seen yet, are only cut short, and only if
// they alone take up much of the target.
func dropOutput(messages []model.Message, target int) []model.Message {
	messages = slices.Clone(messages)
	excess := size(messages) - target
	for i := range messages {
		results := slices.Clone(messages[i].Results)
		messages[i].Results = results
		for j, result := range results {
			short := droppedNote
			if i == len(messages)-1 {
				short = text.Clip(result.Output, max(target/(2*len(results)), minOutput))
			}
			if saved := len(result.Output) - len(short); excess > 0 && saved > 0 {
				results[j].Output = short
				excess -= saved
			}
		}
	}
	return messages
}

// summarize asks the model for a summary. If even that request is too long, or
// the reply is empty, a plain list of the latest calls stands in.
func (r *run) summarize(ctx context.Context, messages []model.Message) (string, error) {
	request := r.request
	request.Messages = followedBy(messages, summaryRequest)
	request.NoCalls = true
	reply, err := r.send(ctx, request, r.observer())
	if isFault(err, model.Overflow) || isFault(err, model.Truncated) {
		err = nil
	}
	if summary := strings.TrimSpace(reply.Message.Text); summary != "" || err != nil {
		return r.Redactor.String(summary), err
	}
	var calls strings.Builder
	for _, m := range messages {
		for _, call := range m.Calls {
			fmt.Fprintf(&calls, "%s %s\n", call.Name, text.Line(string(call.Args), 100))
		}
	}
	return "Your latest calls were:\n" + text.Tail(calls.String(), 2<<10), nil
}

// restart is a conversation of one message: the user's words, then a summary.
func (r *run) restart(summary string) []model.Message {
	return []model.Message{{Role: model.User, Text: fmt.Sprintf(restartFormat, strings.Join(r.Conversation.pins, "\n\n---\n\n"), summary)}}
}

// Compact is a run that only replaces the conversation with a summary.
func (a *Agent) Compact(ctx context.Context, task Task) protocol.RunCompleted {
	r := a.begin(task)
	verdict := verify.Verdict{Status: protocol.StatusOK, Reason: "The conversation is too short to compact."}
	messages := a.Conversation.messages
	if size(messages) <= size(r.restart("")) {
		return r.conclude(ctx, verdict, nil)
	}
	summary, err := r.summarize(ctx, messages)
	if short := r.restart(summary); err == nil && size(short) < size(messages) {
		r.adopt(short, "summarised the work so far")
		verdict.Reason = "The conversation was compacted."
	}
	return r.conclude(ctx, verdict, err)
}
