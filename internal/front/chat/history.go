package chat

import (
	"context"
	"slices"
	"time"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/protocol"
)

const (
	historySessions = 5
	historyWait     = 3 * time.Second
)

// loadHistory recalls the prompts of the workspace's latest sessions. These are
// stored and redacted already, so the history needs no file of its own.
func (m *model) loadHistory() {
	current := m.session
	m.background(func() reply {
		ctx, cancel := context.WithTimeout(m.ctx, historyWait)
		defer cancel()
		sessions, _ := m.client.List(ctx) // the chat works without a history
		sessions = slices.DeleteFunc(sessions, func(s protocol.SessionInfo) bool {
			return s.Workspace != current.Workspace || s.Session == current.Session || s.Bytes == 0
		})
		if current.Seq > 0 {
			sessions = slices.Insert(sessions, 0, current)
		}
		var earlier []string
		for _, session := range slices.Backward(sessions[:min(len(sessions), historySessions)]) {
			earlier = append(earlier, prompts(ctx, m.client, session.Session)...)
		}
		return func() { m.editor.history = append(slices.Compact(earlier), m.editor.history...) }
	})
}

func prompts(ctx context.Context, c *client.Client, id string) (all []string) {
	session, err := c.Get(ctx, id) // a list does not say how far an open session has come
	if err != nil {
		return nil
	}
	for event, err := range c.Events(ctx, id, 0) {
		if event.Type == (protocol.RunStarted{}).EventType() {
			if started, _ := event.Payload().(protocol.RunStarted); started.Prompt != "" {
				all = append(all, started.Prompt)
			}
		}
		// The stream of an open session would wait for more.
		if err != nil || event.Seq == session.Seq {
			break
		}
	}
	return all
}
