package chat

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// run is what the screen needs to know of the run that is going.
type run struct {
	compacting bool
	stopping   bool
	activity   string
	since      time.Time // the start of the activity
	retryAt    time.Time
	line       strings.Builder // the model's words since its last line break
	gates      []protocol.PermissionRequested
	explaining bool   // the editor holds the reason for a refusal
	shown      string // the call whose diff a gate has shown
	cost       protocol.CostUpdated
}

func (r *run) doing(activity string) {
	r.activity = activity
	r.since = time.Now()
}

// start begins a run. Its events may overtake the engine's answer, so it counts as going from now.
func (m *model) start(compacting bool, call func() (protocol.RunRef, error), refused func()) {
	m.run = &run{compacting: compacting}
	m.run.doing("thinking")
	m.background(func() reply {
		_, err := call()
		return func() {
			if err != nil {
				m.run = nil
				m.warn(err.Error())
				refused()
			}
		}
	})
}

func (m *model) send(prompt string) {
	start := protocol.RunStart{Session: m.session.Session, Prompt: prompt, Image: new(attachedImages(prompt, m.session.Workspace))}
	m.start(false, func() (protocol.RunRef, error) { return m.client.StartWith(m.ctx, start) }, func() { m.giveBack(prompt) })
}

func (m *model) interrupt() {
	m.run.stopping = true
	session := m.session.Session
	m.background(func() reply {
		_ = m.client.Cancel(m.ctx, session) // the run may have just ended, or not yet begun
		return func() {}
	})
}

// giveBack returns unsent and queued messages to the editor: they were written for a run that went well.
func (m *model) giveBack(unsent ...string) {
	m.editor.prepend(slices.Concat(unsent, m.queue))
	m.queue = nil
}

// subscribe follows the session's events for as long as the chat lasts.
func (m *model) subscribe() {
	stream := m.client.Events(m.ctx, m.session.Session, m.session.Seq)
	m.background(func() reply {
		defer close(m.events)
		failure := errors.New("the session was closed")
		for event, err := range stream {
			if err != nil {
				failure = err
				break
			}
			select {
			case m.events <- event:
			case <-m.ctx.Done():
			}
		}
		return func() {
			m.err = failure
			m.leaving = true
		}
	})
	m.receive()
}

// receive takes all the events that are waiting, so that a burst is drawn once.
func (m *model) receive() {
	m.background(func() reply {
		first, open := <-m.events
		if !open {
			return func() {}
		}
		events := []protocol.Event{first}
		for range len(m.events) {
			events = append(events, <-m.events)
		}
		return func() {
			for _, event := range events {
				m.apply(event.Payload())
			}
			m.receive()
		}
	})
}

func (m *model) apply(payload protocol.Payload) {
	r := m.run
	if r == nil {
		m.print(m.style.Event(payload))
		return
	}
	switch p := payload.(type) {
	case protocol.RunStarted:
		if r.stopping {
			m.interrupt()
		}
		return
	case protocol.TextDelta:
		m.stream(p.Text)
		return
	case protocol.CostUpdated:
		r.cost = p
		return
	case protocol.ToolRequested:
		r.doing(text.Line(p.Tool, 80))
	case protocol.PermissionRequested:
		r.gates = append(r.gates, p)
		if len(r.gates) == 1 {
			m.showGate()
		}
	case protocol.PermissionResolved:
		r.doing("working")
		defer m.closeGate(p.Gate)
	case protocol.ToolCompleted:
		r.doing("thinking")
		if p.Call == r.shown {
			p.Diff = ""
			payload = p
		}
	case protocol.VerifyStarted:
		r.doing("testing: " + text.Line(p.Command, 80))
	case protocol.VerifyBaseline, protocol.VerifyResult, protocol.VerifyProbe:
		r.doing("thinking")
	case protocol.Notice:
		r.retryAt = time.Now().Add(time.Duration(p.WaitMS) * time.Millisecond)
	case protocol.RunCompleted:
		m.complete(p)
	}
	if lines := m.style.Event(payload); lines != "" {
		m.endLine()
		m.print(lines)
	}
}

// stream prints the model's words line by line. The unfinished line is in the view.
func (m *model) stream(words string) {
	for piece := range strings.Lines(words) {
		m.run.line.WriteString(piece)
		if strings.HasSuffix(piece, "\n") {
			m.endLine()
		}
	}
}

func (m *model) endLine() {
	if m.run != nil {
		m.print(indent(text.Clean(m.run.line.String())))
		m.run.line.Reset()
	}
}

// indent keeps the model's words from the margin, where they could pass for Helix's.
func indent(lines string) string {
	var out strings.Builder
	for line := range strings.Lines(lines) {
		out.WriteString("  " + line)
	}
	return out.String()
}

func (m *model) complete(result protocol.RunCompleted) {
	m.endLine()
	r := m.run
	ok := result.Status == protocol.StatusOK
	m.spent = m.totals()
	m.run = nil
	m.editor.forgetPaths()
	switch {
	case r.compacting && ok:
		m.note(result.Reason)
	case len(result.ChangedFiles) > 0:
		// Both are on the screen already.
		result.Summary = ""
		result.RetrievedFiles = nil
		m.print(m.style.Result(result, r.cost))
	case !ok:
		m.warn(append([]string{string(result.Status) + ": " + result.Reason}, result.OpenRisks...)...)
	default:
		m.warn(result.OpenRisks...)
	}
	if r.stopping || result.Status == protocol.StatusError {
		m.giveBack()
	}
}

// totals is the cost of all runs so far, and the size of the conversation now.
func (m *model) totals() protocol.CostUpdated {
	if m.run == nil || m.run.cost == (protocol.CostUpdated{}) {
		return m.spent
	}
	total := m.run.cost
	total.USD += m.spent.USD
	total.Priced = total.Priced && m.spent.Priced
	return total
}
