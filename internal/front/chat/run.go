package chat

import (
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// run is what the screen needs to know of the run that is going.
type run struct {
	stop       func() // set for a command of the user's own
	chore      string
	sandbox    string
	rewindsTo  string // a prompt
	steerable  bool
	unread     []string // sent to the model, which has yet to get them
	refused    bool     // a gate was answered no
	question   string   // of the first gate
	stopping   bool
	activity   string
	since      time.Time // the start of the activity
	retryAt    time.Time
	words      render.Stream
	calls      render.Calls
	output     atomic.Value // a string: the end of what the running command has printed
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
func (m *model) start(call func() (protocol.RunRef, error), refused func()) {
	m.run = &run{}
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
	start := protocol.RunStart{Session: m.session.Session, Prompt: prompt, Context: m.context, Image: new(attachedImages(prompt, m.session.Workspace))}
	if m.planning {
		start.Context += planContext
	}
	unsent := m.context
	m.context = ""
	m.start(func() (protocol.RunRef, error) { return m.client.StartWith(m.ctx, start) }, func() {
		m.context = unsent
		m.giveBack(prompt)
	})
}

// chore starts a run that has no prompt.
func (m *model) chore(activity string, call func() (protocol.RunRef, error)) {
	m.start(call, func() { m.giveBack() })
	m.run.doing(activity)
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

func (m *model) apply(event protocol.Event) {
	payload := event.Payload()
	r := m.run
	if r == nil {
		m.print(m.style.Event(payload))
		return
	}
	switch p := payload.(type) {
	case protocol.RunSteered:
		r.unread = r.unread[min(1, len(r.unread)):]
		r.doing("thinking")
		m.endLine()
		m.echo(p.Text)
		return
	case protocol.SessionRewound:
		m.rewound(p)
	case protocol.RunStarted:
		r.chore = p.Chore
		r.steerable = p.Chore == ""
		r.sandbox = p.Sandbox
		if r.stopping {
			m.interrupt()
		}
		return
	case protocol.TextDelta:
		m.print(r.words.Write(m.style, p.Text))
		return
	case protocol.CommandOutput:
		r.output.Store(strings.Join(p.Lines, "\n"))
		return
	case protocol.CostUpdated:
		r.cost = p
		return
	case protocol.ToolRequested:
		m.endLine()
		r.doing(text.Line(p.Tool, 80))
	case protocol.PermissionRequested:
		r.gates = append(r.gates, p)
		if len(r.gates) == 1 {
			m.showGate()
		}
	case protocol.PermissionResolved:
		r.doing("working")
		defer m.closeGate(p.Gate)
		if p.By == "cancel" {
			return // what stopped it shows next
		}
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

// asCommands turns advice for the command line into advice for the chat.
var asCommands = strings.NewReplacer("`helix diff`", "/diff", "`helix undo`", "/undo")

func (m *model) showTests(result protocol.RunCompleted) {
	m.context += "[The user ran the tests:]\n" + result.Summary + "\n"
	m.showOutput(result.Summary)
}

func (m *model) complete(result protocol.RunCompleted) {
	m.endLine()
	r := m.run
	ok := result.Status == protocol.StatusOK
	m.spent = m.totals()
	m.run = nil
	m.editor.forgetPaths()
	m.queue = slices.Concat(result.Unread, m.queue)
	m.planned = m.planning && ok && r.chore == ""
	for i, risk := range result.OpenRisks {
		result.OpenRisks[i] = asCommands.Replace(risk)
	}
	if result.Status == protocol.StatusCancelled && r.chore == "" {
		result.Reason = "The model is told that the request is withdrawn."
	}
	switch {
	case r.chore == "test" && result.Summary != "":
		m.showTests(result)
	case r.chore == "compact" && ok:
		m.note(result.Reason)
	case len(result.ChangedFiles) > 0:
		// Both are on the screen already.
		result.Summary = ""
		result.RetrievedFiles = nil
		m.print(m.style.Result(result, r.cost))
	case result.Status == protocol.StatusBlocked && r.refused: // which the user knows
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
	total.InputTokens += m.spent.InputTokens
	total.CacheReadTokens += m.spent.CacheReadTokens
	total.CacheWriteTokens += m.spent.CacheWriteTokens
	total.OutputTokens += m.spent.OutputTokens
	total.Priced = total.Priced && m.spent.Priced
	return total
}
