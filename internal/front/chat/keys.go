package chat

import (
	"errors"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

func (m *model) press(key tea.KeyPressMsg) {
	name := key.String()
	afterCtrlC := m.afterCtrlC
	m.afterCtrlC = false
	switch {
	case m.finishesYes(key):
	case name == "ctrl+c":
		m.controlC(afterCtrlC)
	case name == "ctrl+d" && m.editor.empty():
		m.leaving = true
	case name == "ctrl+z":
		m.work = append(m.work, tea.Suspend)
	case m.editor.steerMenu(name):
	case name == "esc" && m.run != nil && m.run.explaining:
		m.run.explaining = false
		m.editor.take()
	case name == "esc" && m.run != nil:
		m.interrupt()
	case m.answering():
		m.pressAtGate(key)
	case name == "enter" && !m.editor.continueLine():
		m.submit()
	case name != "enter":
		m.editor.press(key)
	}
}

// finishesYes takes the rest of a typed "yes", whose e would allow all edits at the next gate.
func (m *model) finishesYes(key tea.KeyPressMsg) bool {
	const typing = 500 * time.Millisecond // from one letter to the next, at most
	rest, fits := strings.CutPrefix(m.yesRest, strings.ToLower(key.Text))
	if !fits || key.Text == "" || time.Since(m.yesAt) > typing {
		m.yesRest = ""
		return false
	}
	m.expectRestOfYes(rest)
	return true
}

func (m *model) expectRestOfYes(rest string) {
	m.yesRest = rest
	m.yesAt = time.Now()
}

// controlC stops the run or else clears the editor. A second in a row leaves.
func (m *model) controlC(again bool) {
	m.afterCtrlC = true
	switch {
	case again, m.run != nil && m.run.stopping:
		m.leaving = true
	case m.run != nil:
		m.interrupt()
	default:
		m.editor.take()
	}
}

func (m *model) submit() {
	input := m.editor.take()
	command, _ := parseCommand(input)
	switch {
	case m.run != nil && m.run.explaining:
		m.answer(protocol.Deny, input)
	case input == "":
	case command != nil && command.anytime:
		m.dispatch(input)
	default:
		m.queue = append(m.queue, input)
	}
}

// answering reports whether keys answer a gate. They do not while a message is
// being typed, or its next letter could approve a call that nobody has read.
func (m *model) answering() bool {
	return m.run != nil && len(m.run.gates) > 0 && !m.run.explaining && m.editor.empty()
}

// editTools are what one key at a gate allows for the rest of the session.
var editTools = []string{"write_file", "edit_file", "delete_file"}

func (m *model) gateIsEdit() bool { return slices.Contains(editTools, m.run.gates[0].Tool) }

// pressAtGate lets any other letter begin a message, or a later one of "please
// stop" would be taken for an answer.
func (m *model) pressAtGate(press tea.KeyPressMsg) {
	key := strings.ToLower(press.String())
	switch {
	case key == "y":
		m.expectRestOfYes("es")
		m.answer(protocol.Allow, "")
	case key == "a":
		m.answer(protocol.Always, "")
	case key == "e" && m.gateIsEdit():
		m.answer(protocol.Allow, "", editTools...)
		m.note("edits are allowed for the rest of this session")
	case key == "n":
		m.answer(protocol.Deny, "")
	case key == "r":
		m.run.explaining = true
	case press.Text != "":
		m.editor.press(press)
	}
}

// answer closes the first gate. Rules go in before it, to cover the very next call.
func (m *model) answer(decision protocol.Decision, reason string, rules ...string) {
	answer := protocol.GateAnswer{Session: m.session.Session, Gate: m.run.gates[0].Gate, Decision: decision, Reason: reason}
	if reason != "" {
		m.note("your reason: " + text.Line(reason, 400))
	}
	m.closeGate(answer.Gate)
	m.background(func() reply {
		var err error
		if len(rules) > 0 {
			_, err = m.client.Configure(m.ctx, protocol.Configure{Session: answer.Session, Allow: rules})
		}
		err = errors.Join(err, m.client.Answer(m.ctx, answer))
		return func() {
			if err != nil {
				m.warn(err.Error())
			}
		}
	})
}

func (m *model) showGate() {
	gate := m.run.gates[0]
	m.run.shown = gate.Call
	m.endLine()
	m.print(m.style.Gate(gate))
}

// closeGate forgets a gate, and shows the next if that one was being asked.
func (m *model) closeGate(id string) {
	r := m.run
	i := slices.IndexFunc(r.gates, func(g protocol.PermissionRequested) bool { return g.Gate == id })
	if i >= 0 {
		r.gates = slices.Delete(r.gates, i, i+1)
	}
	if i == 0 {
		r.explaining = false
		if len(r.gates) > 0 {
			m.showGate()
		}
	}
}
