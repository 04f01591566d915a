package chat

import (
	"slices"
	"sync/atomic"

	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// run is what the screen needs to know of the run that is going.
type run struct {
	started   protocol.RunStarted
	stop      func() // set for a command of the user's own
	stopping  bool
	rewindsTo string // a prompt
	steerable bool
	unread    []string // sent to the model, which has yet to get them

	activity render.Activity
	words    render.Stream
	calls    render.Calls
	output   atomic.Value // a string: the end of what the running command has printed

	gates      []protocol.PermissionRequested
	question   string // of the first gate
	explaining bool   // the editor holds the reason for a refusal
	refused    bool   // a gate was answered no
}

// start begins a run. Its events may overtake the engine's answer, so it counts as going from now.
func (m *model) start(call func() (protocol.RunRef, error), unsent ...string) {
	m.run = &run{}
	m.run.activity.Start("starting")
	m.background(func() reply {
		_, err := call()
		return func() {
			if err != nil {
				m.run = nil
				m.warn(err.Error())
				m.giveBack(unsent...)
			}
		}
	})
}

func (m *model) send(prompt string) {
	images := attachedImages(prompt, m.session.Workspace)
	start := protocol.RunStart{Session: m.session.Session, Prompt: prompt, Context: m.context, Image: &images}
	if m.planning {
		start.Context += planContext
	}
	m.start(func() (protocol.RunRef, error) { return m.client.StartWith(m.ctx, start) }, prompt)
}

// steer passes the first of the queue to the running model, if it is a message.
func (m *model) steer() {
	r := m.run
	if r == nil || !r.steerable || r.stopping || m.calls > 0 || len(m.queue) == 0 || !isMessage(m.queue[0]) {
		return
	}
	session, message := m.session.Session, m.queue[0]
	if len(attachedImages(message, m.session.Workspace)) > 0 {
		r.steerable = false // only a prompt carries images
		return
	}
	m.queue = m.queue[1:]
	r.unread = append(r.unread, message)
	m.calls++
	m.background(func() reply {
		err := m.client.Steer(m.ctx, session, message)
		return func() {
			m.calls--
			if err == nil {
				return
			}
			// Most likely the run has just ended, so it becomes the next prompt.
			r.steerable = false
			r.unread = r.unread[:len(r.unread)-1]
			m.queue = slices.Insert(m.queue, 0, message)
			if r.stopping {
				m.giveBack()
			}
		}
	})
}

func (m *model) interrupt() {
	m.run.stopping = true
	if m.run.stop != nil {
		m.run.stop()
		return
	}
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

// totals is the cost of all runs so far, and the size of the conversation now.
func (m *model) totals() protocol.CostUpdated {
	if m.run == nil || m.run.activity.Cost == (protocol.CostUpdated{}) {
		return m.spent
	}
	total := m.run.activity.Cost
	total.USD += m.spent.USD
	total.InputTokens += m.spent.InputTokens
	total.CacheReadTokens += m.spent.CacheReadTokens
	total.CacheWriteTokens += m.spent.CacheWriteTokens
	total.OutputTokens += m.spent.OutputTokens
	total.Priced = total.Priced && m.spent.Priced
	return total
}
