package chat

import (
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// withCommandFiles gives the editor the user's own commands, as they are now.
// The engine makes prompts of them.
func (m *model) withCommandFiles(then func()) {
	m.editor.commandFilesLoaded = true
	call(m, m.client.Commands, m.session.Session, func(list protocol.CommandList) {
		var files []command
		for _, c := range list.Commands {
			builtIn, _ := parseCommand("/" + c.Name)
			showable := render.Name(c.Name) == c.Name
			if builtIn == nil && showable {
				files = append(files, command{name: "/" + c.Name, argument: text.Line(c.Hint, 200), help: text.Line(c.Description, 200)})
			}
		}
		m.editor.commandFiles = files
		then()
	})
}

// sendCommandFile keeps a misspelt command from the model.
func (m *model) sendCommandFile(name, input string) {
	isNamed := func(c command) bool { return c.name == name || strings.HasSuffix(c.name, ":"+name[1:]) }
	m.withCommandFiles(func() {
		if slices.ContainsFunc(m.editor.commandFiles, isNamed) {
			m.send(input)
		} else {
			m.warn("there is no command " + text.Line(name, 40) + ": /help lists them")
		}
	})
}
