package chat

import (
	"slices"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// target is the latest run or, with the argument "all", every run of the session.
func (m *model) target(argument string) protocol.Target {
	return protocol.Target{Session: m.session.Session, All: argument == "all"}
}

func (m *model) diff(argument string) {
	const maxShown = 256 << 10
	call(m, m.client.Diff, m.target(argument), func(diff protocol.Diff) {
		switch {
		case diff.Run == "":
			m.note("no run of this session has changed anything")
		case len(diff.Patch) == 0:
			m.note("no change is left")
		}
		m.print(m.style.Diff(text.Head(string(diff.Patch), maxShown)))
		if len(diff.Patch) > maxShown {
			m.note("that is the first " + text.Size(maxShown) + ": helix diff shows it all")
		}
	})
}

func (m *model) undo(argument string) {
	target := m.target(argument)
	target.Back = true
	call(m, m.client.Undo, target, func(undone protocol.Undone) {
		m.showUndone(undone, "there is nothing to undo")
	})
}

func (m *model) redo(argument string) {
	call(m, m.client.Redo, m.target(argument), func(redone protocol.Undone) {
		m.showUndone(redone, "there is nothing to redo")
		if len(redone.Files) > 0 {
			m.context += "[The user has made undone changes again, to: " + text.List(redone.Files, 20) + "]\n"
		}
	})
}

func (m *model) showUndone(undone protocol.Undone, ifNothing string) {
	m.editor.forgetFiles()
	done, problems := render.Undone(undone)
	for _, line := range done {
		m.note(line)
	}
	m.warn(problems...)
	m.warn(undone.Gaps...)
	if len(done)+len(problems) == 0 {
		m.note(ifNothing)
	}
}

// rewind goes back to before a message, and returns that to the editor.
func (m *model) rewind(string) {
	session := m.session.Session
	call(m, m.client.History, session, func(history protocol.History) {
		exchanges := history.Exchanges
		if len(exchanges) == 0 {
			m.note("there is no message to go back to")
			return
		}
		slices.Reverse(exchanges)
		m.picker = &picker{title: "Take files and conversation back to before:", take: func(i int) {
			m.start(func() (protocol.RunRef, error) { return m.client.Rewind(m.ctx, session, exchanges[i].Run) })
			m.run.rewindsTo = exchanges[i].Prompt
		}}
		for _, exchange := range exchanges {
			m.picker.labels = append(m.picker.labels, exchange.Prompt)
		}
	})
}

func (m *model) rewound(p protocol.SessionRewound) {
	m.showUndone(p.Undone, "no file had to change")
	m.note("the conversation is back to before: " + text.Line(m.run.rewindsTo, 200))
	m.context = ""
	m.planned = false
	m.spent.ContextTokens, m.spent.ContextWindow = 0, 0 // the next reply tells both
	m.giveBack(m.run.rewindsTo)
}
