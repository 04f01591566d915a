package engine

import (
	"github.com/helixcoder/helix/internal/tools/commands"
	"github.com/helixcoder/helix/protocol"
)

// commands lists the session's command files, as they are now.
func (s *session) commands() protocol.CommandList {
	list := protocol.CommandList{Commands: []protocol.Command{}}
	for _, c := range commands.All(s.bench.CommandPlaces()) {
		list.Commands = append(list.Commands, protocol.Command{
			Name: c.Name, Description: s.log.redactor.String(c.Description()), Hint: s.log.redactor.String(c.Hint()),
		})
	}
	return list
}
