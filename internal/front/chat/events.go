package chat

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// subscribe follows the session's events, until the chat leaves it.
func (m *model) subscribe() {
	ctx, cancel := context.WithCancel(m.ctx)
	m.unsubscribe = cancel
	stream := m.client.Events(ctx, m.session.Session, m.session.Seq)
	events := make(chan protocol.Event, 256)
	m.background(func() reply {
		defer close(events)
		failure := errors.New("the session was closed")
		for event, err := range stream {
			if err != nil {
				failure = err
				break
			}
			select {
			case events <- event:
			case <-ctx.Done():
			}
		}
		return func() {
			if ctx.Err() == nil {
				m.err = failure
				m.leaving = true
			}
		}
	})
	m.receive(events)
}

// receive takes all the events that are waiting, so that a burst is drawn once.
func (m *model) receive(events <-chan protocol.Event) {
	m.background(func() reply {
		first, open := <-events
		if !open {
			return func() {}
		}
		burst := []protocol.Event{first}
		for range len(events) {
			burst = append(burst, <-events)
		}
		return func() {
			for _, event := range burst {
				m.apply(event)
			}
			m.receive(events)
		}
	})
}

func (m *model) apply(event protocol.Event) {
	payload := event.Payload()
	r := m.run
	if r == nil {
		m.print(m.style.Event(payload))
		return
	}
	r.activity.Track(payload)
	switch p := payload.(type) {
	case protocol.RunStarted:
		m.begin(p)
		return
	case protocol.RunSteered:
		r.unread = r.unread[min(1, len(r.unread)):]
	case protocol.SessionRewound:
		m.rewound(p)
	case protocol.TextDelta:
		m.print(r.words.Write(m.style, p.Text))
	case protocol.CommandOutput:
		r.output.Store(strings.Join(p.Lines, "\n"))
	case protocol.ToolRequested:
		m.endLine()
	case protocol.PermissionRequested:
		r.gates = append(r.gates, p)
		if len(r.gates) == 1 {
			m.showGate()
		}
	case protocol.PermissionResolved:
		defer m.closeGate(p.Gate)
		if p.By == "cancel" {
			return // what stopped it shows next
		}
	case protocol.RunCompleted:
		m.complete(p)
	}
	if lines := r.calls.Event(m.style, event.Parent, payload); lines != "" {
		m.endLine()
		m.print(lines)
	}
}

// endLine prints the last of the model's words, which until now were only in the view.
func (m *model) endLine() {
	if m.run != nil {
		m.print(m.run.words.Flush(m.style))
	}
}

func (m *model) begin(started protocol.RunStarted) {
	m.run.started = started
	if started.Chore == "" {
		m.run.steerable = true
		m.context = "" // it went with the prompt
	}
	if m.run.stopping { // the engine had nothing to cancel then
		m.interrupt()
	}
}

func (m *model) complete(result protocol.RunCompleted) {
	m.endLine()
	r := m.run
	m.spent = m.totals()
	m.run = nil
	m.editor.forgetFiles()
	m.queue = slices.Concat(result.Unread, m.queue)
	if r.started.Chore == "" {
		// A model that tried to write as it planned is blocked, and may have a plan all the same.
		answered := result.Status == protocol.StatusOK || result.Status == protocol.StatusBlocked && result.Summary != ""
		m.planned = m.planning && answered
	}
	m.showResult(r, result)
	if r.stopping || result.Status == protocol.StatusError {
		m.giveBack()
	}
}

// asCommands turns advice for the command line into advice for the chat.
var asCommands = strings.NewReplacer("`helix diff`", "/diff", "`helix undo`", "/undo")

func (m *model) showResult(r *run, result protocol.RunCompleted) {
	chore := r.started.Chore
	ok := result.Status == protocol.StatusOK
	for i, risk := range result.OpenRisks {
		result.OpenRisks[i] = asCommands.Replace(risk)
	}
	if result.Status == protocol.StatusCancelled && chore == "" {
		result.Reason = "The model is told that the request is withdrawn."
	}
	switch {
	case chore == "test" && result.Summary != "":
		m.context += "[The user ran the tests:]\n" + result.Summary + "\n"
		m.showOutput(result.Summary)
	case chore == "compact" && ok:
		m.note(result.Reason)
	case len(result.ChangedFiles) > 0:
		// Both are on the screen already.
		result.Summary = ""
		result.RetrievedFiles = nil
		m.print("\n" + m.style.Result(result, render.Cost(r.activity.Cost)))
	case result.Status == protocol.StatusBlocked && (r.refused || m.planned): // which the user knows
	case !ok:
		m.warn(string(result.Status) + ": " + result.Reason)
		m.warn(result.OpenRisks...)
	default:
		m.warn(result.OpenRisks...)
	}
}
