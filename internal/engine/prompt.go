package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools/commands"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

// checked refuses a client's text if it is empty or too long, and otherwise redacts it.
func (s *session) checked(name, words string) (string, error) {
	switch {
	case strings.TrimSpace(words) == "":
		return "", refuse(protocol.CodeInvalidParams, "the %s is empty: say what to do", name)
	case len(words) > protocol.MaxPromptBytes:
		return "", refuse(protocol.CodeInvalidParams, "the %s is larger than the limit of %s: put the bulk in a file, and name that", name, text.Size(protocol.MaxPromptBytes))
	}
	return s.log.redactor.String(strings.ToValidUTF8(words, "\uFFFD")), nil
}

func (s *session) run(p protocol.RunStart, images []model.Image) (protocol.RunRef, error) {
	prompt, err := s.checked("prompt", p.Prompt)
	if err == nil && p.Context != "" {
		p.Context, err = s.checked("context", p.Context+"\n\n")
	}
	if err != nil {
		return protocol.RunRef{}, err
	}
	command, arguments, err := commands.Find(s.bench.CommandPlaces(), prompt)
	if err != nil {
		return protocol.RunRef{}, coded(err, protocol.CodeInvalidParams)
	}
	return s.start(protocol.RunStarted{Prompt: prompt}, func(ctx context.Context, run *workbench.Run, task agent.Task) protocol.RunCompleted {
		said, refusal := run.Prompted(ctx, task.Prompt)
		if refusal != "" {
			result := ending(protocol.StatusBlocked, refusal)
			result.ChangedFiles = run.Changes().Files
			return result
		}
		task.Context = said + p.Context
		task.Images = append(s.firstImages, images...)
		s.firstImages = nil
		if command != nil {
			task.Prompt = run.Expand(ctx, command, arguments, s.served)
			defer s.bench.Policy.Grant(nil)
		}
		if s.agent.Conversation.Empty() {
			task.Context = run.Brief(ctx, task.Prompt) + task.Context
		}
		if !task.Options.Interactive {
			run.StartBaseline()
		}
		task.Undone = s.undoneRun()
		return s.agent.Run(ctx, task)
	})
}

func (s *session) steer(p protocol.Steer) (none struct{}, err error) {
	words, err := s.checked("text", p.Text)
	if err != nil {
		return none, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancel == nil {
		return none, refuse(protocol.CodeNotFound, "session %s has no run going: use %s", s.id, protocol.MethodRunStart)
	}
	s.inbox.Put(words)
	return none, nil
}

// undoneRun returns the session's latest changes, if the user has taken them back.
func (s *session) undoneRun() *agent.UndoneRun {
	if s.agent.Conversation.Empty() {
		return nil
	}
	runs, _ := s.bench.Snapshots.Undone(s.id)
	// The model knows nothing of a run that was rewound.
	exchanges := s.log.history().Exchanges
	runs = slices.DeleteFunc(runs, func(run *snapshot.Run) bool { return indexOf(exchanges, run.ID()) < 0 })
	if len(runs) == 0 {
		return nil
	}
	var ids, files []string
	for _, run := range runs {
		ids = append(ids, run.ID())
		files = append(files, workbench.ChangedFiles(run)...)
	}
	slices.Sort(files)
	return &agent.UndoneRun{ID: strings.Join(ids, " and "), Files: slices.Compact(files)}
}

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
