package chat

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
)

func (m *model) press(key tea.KeyPressMsg) {
	name := key.String()
	afterCtrlC, afterEsc := m.afterCtrlC, m.afterEsc
	m.afterCtrlC, m.afterEsc = false, false
	switch {
	case m.finishesAnswer(key):
	case m.pressInPicker(name):
	case name == "ctrl+c":
		m.controlC(afterCtrlC)
	case name == "ctrl+d" && m.editor.empty():
		m.leaving = true
	case name == "ctrl+z":
		m.work = append(m.work, tea.Suspend)
	case m.editor.pressInMenu(name):
	case name == "esc" && m.run != nil && m.run.explaining:
		m.run.explaining = false
		m.editor.take()
	case name == "esc" && m.run != nil:
		m.interrupt()
	case name == "esc" && afterEsc:
		m.queue = append(m.queue, "/rewind")
	case name == "esc":
		m.afterEsc = m.editor.empty()
	case m.answering():
		m.pressAtGate(key)
	case name == "enter" && !m.editor.continueLine():
		m.submit()
	case name != "enter":
		m.editor.press(key)
	}
}

// finishesAnswer takes the rest of a typed "yes" or "no". The e would allow all edits at the next gate.
func (m *model) finishesAnswer(key tea.KeyPressMsg) bool {
	const typing = 500 * time.Millisecond // from one letter to the next, at most
	rest, fits := strings.CutPrefix(m.answerRest, strings.ToLower(key.Text))
	if !fits || key.Text == "" || time.Since(m.answerAt) > typing {
		m.answerRest = ""
		return false
	}
	m.expectRestOfAnswer(rest)
	return true
}

func (m *model) expectRestOfAnswer(rest string) {
	m.answerRest = rest
	m.answerAt = time.Now()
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
		m.refuse(input)
	case input == "" && m.proposing():
		m.acceptPlan()
	case input == "":
	case command != nil && command.anytime:
		m.dispatch(input)
	default:
		m.queue = append(m.queue, input)
	}
}
