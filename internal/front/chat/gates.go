package chat

import (
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// editTools are what one key at a gate allows for the rest of the session.
var editTools = []string{"write_file", "edit_file", "delete_file"}

// A choice is an answer to a gate.
type choice struct {
	key, label string
	do         func()
}

// answering reports whether keys answer a gate. They do not while a message is
// being typed, or its next letter could approve a call that nobody has read.
func (m *model) answering() bool {
	return m.run != nil && len(m.run.gates) > 0 && !m.run.explaining && m.editor.empty()
}

// choices lists the answers to the first gate. Those that allow further commands
// have keys with which no message begins.
func (m *model) choices() []choice {
	gate := m.run.gates[0]
	allow := func(rules []string, save bool, note string) func() {
		return func() { m.answer(protocol.Allow, "", protocol.Configure{Allow: rules, Save: save}, note) }
	}
	all := []choice{{"y", "[y]es", func() {
		m.expectRestOfAnswer("es")
		allow(nil, false, "")()
	}}}
	switch {
	case gate.Tool == protocol.ReviewTool:
	case slices.Contains(editTools, gate.Tool):
		all = append(all, choice{"e", "all [e]dits", allow(editTools, false, "edits are allowed for the rest of this session")})
	case len(gate.Rules) > 0:
		prefixes := prefixesOf(gate.Rules)
		all = append(all,
			choice{"*", "[*] always " + prefixes, allow(gate.Rules, false, "allowed for the rest of this session: "+prefixes)},
			choice{"ctrl+s", "[Ctrl-S] always, and save", allow(gate.Rules, true, "allowed in this folder from now on: "+prefixes)})
	default:
		all = append(all, choice{"a", "[a]lways this call", func() { m.answer(protocol.Always, "", protocol.Configure{}, "") }})
	}
	no := func() {
		m.expectRestOfAnswer("o")
		m.refuse("")
	}
	return append(all, choice{"n", "[n]o", no}, choice{"r", "no + [r]eason", func() { m.run.explaining = true }})
}

func prefixesOf(rules []string) string {
	var prefixes []string
	for _, rule := range rules {
		prefixes = append(prefixes, strings.TrimSuffix(strings.TrimPrefix(rule, "exec.run("), ")"))
	}
	return text.Line(strings.Join(prefixes, ", "), 400)
}

// gatePhrases is the question of the first gate, and its answers.
func (m *model) gatePhrases() []string {
	phrases := []string{m.run.question}
	for _, c := range m.choices() {
		phrases = append(phrases, c.label)
	}
	return phrases
}

// pressAtGate lets any other letter begin a message, or a later one of "please
// stop" would be taken for an answer.
func (m *model) pressAtGate(press tea.KeyPressMsg) {
	for _, c := range m.choices() {
		if c.key == strings.ToLower(press.String()) {
			c.do()
			return
		}
	}
	if press.Text != "" {
		m.editor.press(press)
	}
}

func (m *model) refuse(reason string) {
	m.run.refused = true
	if reason != "" {
		m.note("your reason: " + text.Line(reason, 400))
	}
	m.answer(protocol.Deny, reason, protocol.Configure{}, "")
}

// answer closes the first gate. Rules go in before it, to cover the very next
// call, and the note confirms them.
func (m *model) answer(decision protocol.Decision, reason string, rules protocol.Configure, note string) {
	answer := protocol.GateAnswer{Session: m.session.Session, Gate: m.run.gates[0].Gate, Decision: decision, Reason: reason}
	rules.Session = answer.Session
	m.closeGate(answer.Gate)
	m.background(func() reply {
		var info protocol.SessionInfo
		var err error
		if len(rules.Allow) > 0 {
			info, err = m.client.Configure(m.ctx, rules)
		}
		err = errors.Join(err, m.client.Answer(m.ctx, answer))
		return func() {
			m.warn(info.Warnings...)
			if err != nil {
				m.warn(err.Error())
			} else if note != "" && info.Warnings == nil {
				m.note(note)
			}
		}
	})
}

func (m *model) showGate() {
	r := m.run
	m.endLine()
	var details string
	details, r.question = r.calls.Question(m.style, r.gates[0], r.started.Sandbox)
	m.print(details)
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
