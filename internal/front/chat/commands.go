package chat

import (
	"fmt"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

type command struct {
	name, argument, help string
	anytime              bool // it need not wait for a run to end
	do                   func(m *model, argument string)
}

func commands() []command {
	return []command{
		{"/diff", "", "show what the latest run changed", false, (*model).diff},
		{"/undo", "", "take that back; again to redo", false, (*model).undo},
		{"/model", "[PROVIDER] ID", "go on with another model", false, (*model).switchModel},
		{"/allow", "RULE", "stop asking about write, exec.run(go test *) or the like", true, (*model).allow},
		{"/read-only", "", "forbid changes and commands; again to permit them", false, (*model).toggleReadOnly},
		{"/compact", "", "replace the conversation with a summary", false, (*model).compact},
		{"/help", "", "show this", true, (*model).help},
		{"/quit", "", "leave", true, func(m *model, _ string) { m.leaving = true }},
	}
}

var keyHelp = [][2]string{
	{"Enter", "send; during a run, queue"},
	{"Ctrl-J", `new line; also Alt-Enter, Shift-Enter, or \ then Enter`},
	{"Up, Down", "earlier messages"},
	{"@, Tab", "complete a path"},
	{"Esc", "interrupt the run"},
	{"Ctrl-C", "interrupt, or clear the input; twice to leave"},
}

// parseCommand returns nil if input names no command.
func parseCommand(input string) (c *command, argument string) {
	for _, c := range commands() {
		if rest, ok := strings.CutPrefix(input, c.name); ok && (rest == "" || rest[0] == ' ' || rest[0] == '\n') {
			return &c, strings.TrimSpace(rest)
		}
	}
	return nil, ""
}

// dispatch carries out a command, or sends a message.
func (m *model) dispatch(input string) {
	m.echo(input)
	first := strings.Fields(input)[0]
	c, argument := parseCommand(input)
	switch {
	case c != nil && c.argument == "" && argument != "":
		m.warn(c.name + " takes no argument")
	case c != nil:
		c.do(m, argument)
	// A message may well start with a path, which has a second slash or a dot.
	case first[0] == '/' && !strings.ContainsAny(first[1:], "/."):
		m.warn("there is no command " + text.Line(first, 40) + ": /help lists them")
	default:
		m.send(input)
	}
}

// call asks the engine for something, and holds back the queue until it has answered.
func call[T any](m *model, ask func() (T, error), then func(T)) {
	m.calls++
	m.background(func() reply {
		result, err := ask()
		return func() {
			m.calls--
			if err != nil {
				m.warn(err.Error())
				m.giveBack()
				return
			}
			then(result)
		}
	})
}

func (m *model) diff(string) {
	const maxShown = 256 << 10
	target := protocol.Target{Session: m.session.Session}
	call(m, func() (protocol.Diff, error) { return m.client.Diff(m.ctx, target) }, func(diff protocol.Diff) {
		if diff.Run == "" {
			m.note("no run of this session has changed anything")
		}
		m.print(m.style.Diff(text.Head(string(diff.Patch), maxShown)))
		if len(diff.Patch) > maxShown {
			m.note("that is the first " + text.Size(maxShown) + ": helix diff shows it all")
		}
	})
}

func (m *model) undo(string) {
	target := protocol.Target{Session: m.session.Session}
	call(m, func() (protocol.Undone, error) { return m.client.Undo(m.ctx, target) }, func(undone protocol.Undone) {
		m.editor.forgetPaths()
		done, problems := render.Undone(undone)
		for _, line := range done {
			m.note(line)
		}
		m.warn(problems...)
		m.warn(undone.Gaps...)
		if len(undone.Files)+len(undone.Conflicts) == 0 {
			m.note("there is nothing to undo")
		}
	})
}

func (m *model) configure(change protocol.Configure, then func()) {
	change.Session = m.session.Session
	call(m, func() (protocol.SessionInfo, error) { return m.client.Configure(m.ctx, change) }, func(info protocol.SessionInfo) {
		m.session = info
		m.warn(info.Warnings...)
		then()
	})
}

func (m *model) switchModel(argument string) {
	report := func() { m.note("the model is " + m.session.Model + ", from " + m.session.Provider) }
	switched := func() {
		m.spent.ContextWindow = 0 // the next reply tells the new one
		report()
	}
	words := strings.Fields(argument)
	switch len(words) {
	case 1:
		m.configure(protocol.Configure{Model: words[0]}, switched)
	case 2:
		m.configure(protocol.Configure{Provider: words[0], Model: words[1]}, switched)
	default:
		report()
		m.note("to change it: /model ID, or /model PROVIDER ID")
	}
}

func (m *model) allow(rule string) {
	if rule == "" {
		m.warn("name a rule, as in /allow write, /allow write(docs/**) or /allow exec.run(go test *)")
		return
	}
	m.configure(protocol.Configure{Allow: []string{rule}}, func() { m.note(rule + " is allowed for the rest of this session") })
}

func (m *model) toggleReadOnly(string) {
	readOnly := !m.readOnly
	m.configure(protocol.Configure{ReadOnly: &readOnly}, func() {
		m.readOnly = readOnly
		if readOnly {
			m.note("read-only: the model can change and run nothing")
		} else {
			m.note("no longer read-only")
		}
	})
}

func (m *model) compact(string) {
	session := m.session.Session
	m.start(true, func() (protocol.RunRef, error) { return m.client.Compact(m.ctx, session) }, func() { m.giveBack() })
	m.run.doing("compacting")
}

func (m *model) help(string) {
	row := func(name, help string) { m.print("  " + m.style.Paint(render.Cyan, fmt.Sprintf("%-21s", name)) + help) }
	for _, c := range commands() {
		row(c.name+" "+c.argument, c.help)
	}
	for _, key := range keyHelp {
		row(key[0], key[1])
	}
}
