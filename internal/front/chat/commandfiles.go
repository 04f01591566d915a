package chat

import (
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/front/render"
)

// askCommandFiles returns the user's own commands. The engine makes prompts of them.
func (m *model) askCommandFiles() func() ([]command, error) {
	session := m.session.Session
	return func() (files []command, err error) {
		list, err := m.client.Commands(m.ctx, session)
		for _, c := range list.Commands {
			if render.Name(c.Name) == c.Name { // or it could not be shown as it is
				files = append(files, command{name: "/" + c.Name, argument: text.Line(c.Hint, 200), help: text.Line(c.Description, 200)})
			}
		}
		return files, err
	}
}

func (m *model) loadCommandFiles() {
	m.editor.filesCurrent = true
	ask := m.askCommandFiles()
	m.background(func() reply {
		files, _ := ask() // without them the menu is only shorter
		return func() {
			m.editor.files = files
			m.editor.suggest()
		}
	})
}

// sendCommandFile keeps a misspelt command from the model.
func (m *model) sendCommandFile(name, input string) {
	call(m, m.askCommandFiles(), func(files []command) {
		if slices.ContainsFunc(files, func(c command) bool { return c.name == name || strings.HasSuffix(c.name, ":"+name[1:]) }) {
			m.send(input)
		} else {
			m.warn("there is no command " + text.Line(name, 40) + ": /help lists them")
		}
	})
}

func (m *model) listCommandFiles(row func(name, help string)) {
	call(m, m.askCommandFiles(), func(files []command) {
		for _, c := range files {
			row(c.name+" ", text.Line(c.help, max(20, m.style.Width-25)))
		}
	})
}

// describe says what a command of the menu takes and does.
func (c *completion) describe(name string) string {
	for _, command := range c.allCommands() {
		if command.name == name {
			return strings.TrimSpace(command.argument + "  " + command.help)
		}
	}
	return ""
}
