package chat

import (
	"context"
	"slices"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// recalledSessions is how many sessions give their prompts to the Up key.
const recalledSessions = 5

// enter follows the session from here on, and shows where it was left.
func (m *model) enter() {
	m.warn(m.session.Warnings...)
	m.subscribe()
	if m.session.Seq == 0 {
		return
	}
	call(m, m.client.History, m.session.Session, func(history protocol.History) {
		m.spent.USD = history.CostUSD
		n := len(history.Exchanges)
		if n == 0 {
			return
		}
		last := history.Exchanges[n-1]
		m.note("going on after " + text.Count(n, "message") + ", of which this was the last:")
		m.print(m.style.Said(last.Prompt))
		m.print(m.style.Reply(last.Summary))
		if last.Status != protocol.StatusOK {
			m.warn("that run ended: " + string(last.Status))
		}
	})
}

// switchTo leaves the session for a stored one or, without an id, for a new one.
func (m *model) switchTo(id string) {
	options, old := m.options, m.session
	options.Workspace = old.Workspace
	options.Continue = false
	options.Image = nil
	options.Session = id
	options.ReadOnly = m.readOnly
	call(m, m.client.Create, options, func(info protocol.SessionInfo) {
		m.unsubscribe()
		m.background(func() reply {
			_ = m.client.Close(m.ctx, old.Session) // it is idle, and stored
			return func() {}
		})
		m.conversation = newConversation(info, options.ReadOnly)
		if id == "" {
			m.note("this is a new session; /resume goes back")
		}
		m.enter()
	})
}

func (m *model) resume(string) {
	call(m, m.otherSessions, m.session, func(sessions []protocol.SessionInfo) {
		if len(sessions) == 0 {
			m.note("this folder has no other session")
			return
		}
		m.picker = &picker{title: "Go on with:", take: func(i int) { m.switchTo(sessions[i].Session) }}
		for _, s := range sessions {
			m.picker.labels = append(m.picker.labels, s.Updated.Local().Format("Jan 02 15:04")+" · "+s.Title)
		}
	})
}

// otherSessions lists the stored sessions of the same workspace, newest first.
func (m *model) otherSessions(ctx context.Context, current protocol.SessionInfo) ([]protocol.SessionInfo, error) {
	sessions, err := m.client.List(ctx)
	return slices.DeleteFunc(sessions, func(s protocol.SessionInfo) bool {
		return s.Workspace != current.Workspace || s.Session == current.Session || s.Bytes == 0 || s.Title == ""
	}), err
}

// recallPrompts gives the editor those of the workspace's latest sessions. They
// are stored and redacted already, so its history needs no file of its own.
func (m *model) recallPrompts() {
	current := m.session
	m.background(func() reply {
		ctx, cancel := context.WithTimeout(m.ctx, 3*time.Second)
		defer cancel()
		sessions, _ := m.otherSessions(ctx, current) // the chat works without them
		if current.Seq > 0 {
			sessions = slices.Insert(sessions, 0, current)
		}
		var earlier []string
		for _, session := range slices.Backward(sessions[:min(len(sessions), recalledSessions)]) {
			history, _ := m.client.History(ctx, session.Session)
			for _, exchange := range history.Exchanges {
				earlier = append(earlier, exchange.Prompt)
			}
		}
		return func() { m.editor.history = append(slices.Compact(earlier), m.editor.history...) }
	})
}
