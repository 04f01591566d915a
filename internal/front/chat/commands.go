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

// onlyAll is the argument of a command that takes no other.
const onlyAll = "[all]"

func commands() []command {
	return []command{
		{"/diff", onlyAll, "show what the latest run changed, or every run", true, (*model).diff},
		{"/undo", onlyAll, "take a run's changes back; again for the one before", false, (*model).undo},
		{"/redo", onlyAll, "make undone changes again", false, (*model).redo},
		{"/rewind", "", "take files and conversation back to an earlier message", false, (*model).rewind},
		{"/plan", "[TASK]", "change nothing until you accept a plan", false, (*model).plan},
		{"/test", "[TEST…]", "run the tests", false, (*model).test},
		{"/init", "", "draft an AGENTS.md", false, func(m *model, _ string) { m.send(initPrompt) }},
		{"/allow", "RULE", "stop asking about write, exec.run(go test *) or the like", true, (*model).allow},
		{"/read-only", "", "forbid changes and commands; again to permit them", false, (*model).toggleReadOnly},
		{"/model", "[PROVIDER] ID", "go on with another model", false, (*model).switchModel},
		{"/effort", "LEVEL", "set how hard the model thinks", false, (*model).effort},
		{"/cost", "", "show what the session has cost", true, (*model).cost},
		{"/compact", "", "replace the conversation with a summary", false, (*model).compact},
		{"/clear", "", "start a new session", false, func(m *model, _ string) { m.switchTo("") }},
		{"/resume", "", "go on with another session of this folder", false, (*model).resume},
		{"/help", "", "show this", true, (*model).help},
		{"/quit", "", "leave", true, func(m *model, _ string) { m.leaving = true }},
	}
}

var keyHelp = [][2]string{
	{"Enter", "send; during a run, the model reads it at its next step"},
	{"!COMMAND", "run it yourself; the model sees the output"},
	{"Ctrl-J", `new line; also Alt-Enter, Shift-Enter, or \ then Enter`},
	{"Up, Down", "earlier messages"},
	{"@, Tab", "complete a path"},
	{"Esc", "interrupt the run; twice between runs to rewind"},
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

// isMessage tells words for the model from a command. They may well start with a
// path, which has a second slash or a dot.
func isMessage(input string) bool {
	first := strings.Fields(input)[0]
	return first[0] != '!' && (first[0] != '/' || strings.ContainsAny(first[1:], "/."))
}

// dispatch carries out a command, or sends a message.
func (m *model) dispatch(input string) {
	m.print(m.style.Said(input))
	first := strings.Fields(input)[0]
	c, argument := parseCommand(input)
	switch {
	case c != nil && c.argument == "" && argument != "":
		m.warn(c.name + " takes no argument")
	case c != nil && c.argument == onlyAll && argument != "" && argument != "all":
		m.warn(c.name + " takes only the argument all")
	case c != nil:
		c.do(m, argument)
	case input[0] == '!':
		m.runShell(strings.TrimSpace(input[1:]))
	case !isMessage(input):
		m.sendCommandFile(first, input)
	default:
		m.send(input)
	}
}

func (m *model) configure(change protocol.Configure, then func()) {
	change.Session = m.session.Session
	call(m, m.client.Configure, change, func(info protocol.SessionInfo) {
		m.session = info
		m.warn(info.Warnings...)
		then()
	})
}

func (m *model) switchModel(argument string) {
	report := func() { m.note("the model is " + m.session.Model + ", from " + m.session.Provider) }
	provider := m.session.Provider
	switched := func() {
		m.options.Provider, m.options.Model = m.session.Provider, m.session.Model
		if m.options.Provider != provider {
			m.options.BaseURL = ""
		}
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
	m.configure(protocol.Configure{Allow: []string{rule}}, func() {
		if m.session.Warnings == nil {
			m.note(rule + " is allowed for the rest of this session")
		}
	})
}

func (m *model) effort(level string) {
	if level == "" {
		m.note("to set the effort: /effort LEVEL, such as low, medium or high")
		return
	}
	m.configure(protocol.Configure{Effort: level}, func() {
		m.options.Effort = level
		m.note("the effort is " + level)
	})
}

func (m *model) cost(string) {
	total := m.totals()
	m.note("this session has cost " + text.USD(total.USD, total.Priced))
	if total.OutputTokens > 0 {
		m.note(fmt.Sprintf("tokens since it was opened: %d in, %d read from the cache, %d written to it, %d out",
			total.InputTokens, total.CacheReadTokens, total.CacheWriteTokens, total.OutputTokens))
	}
}

func (m *model) test(names string) {
	session := m.session.Session
	m.start(func() (protocol.RunRef, error) { return m.client.Test(m.ctx, session, strings.Fields(names)) })
}

func (m *model) toggleReadOnly(string) {
	m.setMode(!m.readOnly, false, func() {
		if m.readOnly {
			m.note("read-only: the model can change and run nothing")
		} else {
			m.note("no longer read-only")
		}
	})
}

func (m *model) compact(string) {
	session := m.session.Session
	m.start(func() (protocol.RunRef, error) { return m.client.Compact(m.ctx, session) })
}

func (m *model) help(string) {
	row := func(name, help string) {
		m.print(m.style.Sentence("  "+m.style.Paint(render.Cyan, fmt.Sprintf("%-20s ", name)), "", help))
	}
	m.withCommandFiles(func() {
		for _, c := range m.editor.allCommands() {
			row(text.Line(c.name+" "+c.argument, 40), c.help)
		}
		for _, key := range keyHelp {
			row(key[0], key[1])
		}
	})
}
