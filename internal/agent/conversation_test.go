package agent

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/model"
)

// Whatever lines of a stored session are lost, what is left must be a
// conversation that providers accept.
func TestAnyStoredMessagesMakeAValidConversation(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		var stored journal.Content
		for turn := range rapid.IntRange(0, 8).Draw(t, "turns") {
			reply, answer := model.Message{Role: model.Assistant, Text: "reply"}, model.Message{Role: model.User}
			for i := range rapid.IntRange(0, 2).Draw(t, "calls") {
				id := fmt.Sprint(turn, "-", i)
				reply.Calls, answer.Results = append(reply.Calls, model.Call{ID: id}), append(answer.Results, model.Result{ID: id})
			}
			for _, m := range []model.Message{{Role: model.User, Text: "prompt"}, reply, answer} {
				if rapid.Bool().Draw(t, "kept") {
					stored.Messages = append(stored.Messages, m)
				}
			}
		}
		c := NewConversation(stored, func(journal.Record) {})
		c.Add(model.Message{Role: model.User, Text: "go on"})
		var open []model.Call
		for i, m := range c.messages {
			if (m.Role == model.User) != (i%2 == 0) || len(m.Results) != len(open) || m.Text == "" && len(m.Results) == 0 {
				t.Fatalf("message %d of %+v", i, c.messages)
			}
			for j, call := range open {
				if m.Results[j].ID != call.ID {
					t.Fatalf("message %d answers other calls: %+v", i, c.messages)
				}
			}
			open = m.Calls
		}
	})
}
