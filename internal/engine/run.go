package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/tools/commands"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

const maxTitle = 100

// work is what a run does, between its first and its last event.
type work func(ctx context.Context, run *workbench.Run, task agent.Task) protocol.RunCompleted

// checked returns a client's text as it may be stored and sent.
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
			return protocol.RunCompleted{
				Status: protocol.StatusBlocked, Proof: protocol.ProofNone, Reason: refusal,
				RetrievedFiles: []string{}, ChangedFiles: run.Changes().Files, OpenRisks: []string{},
			}
		}
		task.Context = said + p.Context
		task.Images = append(s.firstImages, images...)
		s.firstImages = nil
		if command != nil {
			task.Prompt = run.Expand(ctx, command, arguments, s.served)
			defer s.bench.Policy.Grant(nil)
		}
		if s.agent.Conversation.Empty() {
			task.Brief = run.Brief(ctx, task.Prompt)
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

// chore starts a run that does no work on a prompt.
func (s *session) chore(name string, do work) (protocol.RunRef, error) {
	return s.start(protocol.RunStarted{Prompt: "/" + name, Chore: name}, do)
}

func (s *session) compact() (protocol.RunRef, error) {
	return s.chore("compact", func(ctx context.Context, _ *workbench.Run, task agent.Task) protocol.RunCompleted {
		return s.agent.Compact(ctx, task)
	})
}

// undoneRun returns the session's latest changes, if the user has taken them back.
func (s *session) undoneRun() *agent.UndoneRun {
	if s.agent.Conversation.Empty() {
		return nil
	}
	runs, _ := s.bench.Snapshots.Undone(s.id)
	// The model knows nothing of a run that was rewound.
	runs = slices.DeleteFunc(runs, func(run *snapshot.Run) bool { return indexOf(s.log.history().Exchanges, run.ID()) < 0 })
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

// free refuses a session that cannot take a run now.
func (s *session) free() error {
	switch {
	case s.closed:
		return refuse(protocol.CodeNotFound, "session %s is closed", s.id)
	case s.cancel != nil:
		return refuse(protocol.CodeBusy, "session %s has a run going: wait for it, or cancel it", s.id)
	}
	return nil
}

// start emits a run's first event, and has the rest done in the background.
func (s *session) start(started protocol.RunStarted, do work) (protocol.RunRef, error) {
	prompt := started.Prompt
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.free(); err != nil {
		return protocol.RunRef{}, err
	}
	if s.onlyVerifies() && prompt != "" {
		return protocol.RunRef{}, refuse(protocol.CodeInvalidParams, "a session with a base has no model: use %s", protocol.MethodRunVerify)
	}
	release, err := s.claimWorkspace()
	if err != nil {
		return protocol.RunRef{}, err
	}
	if started.Chore == "" {
		s.title = cmp.Or(s.title, text.Line(text.Head(prompt, 4*maxTitle), maxTitle))
	}
	meta := s.meta()
	unstored := s.store(meta)
	ref := s.announce(started, meta)

	ctx, cancel := context.WithCancel(context.Background())
	s.cancel = cancel
	if s.settings.Interactive {
		ctx = sandbox.Watch(ctx, s.log.liveOutput())
	}
	run := s.bench.Begin(ctx, s.id, ref.Run, s.log.emit)
	task := agent.Task{
		Prompt:      prompt,
		Options:     s.settings.Options,
		Contender:   contender(s.settings, s.endpoint),
		Escalations: s.escalations,
		Tools:       run.Tools(&s.seen, s.gates.ask),
		Verifier:    run,
		Inbox:       &s.inbox,
	}
	task.Options.Test = s.bench.Test
	if s.settings.Attended && s.gates.responder.Load() {
		task.Review = s.gates.review
	}
	s.running.Go(func() {
		s.withdrawCutShort()
		result := do(ctx, run, task)
		run.Close()
		cancel()
		release()
		if err := cmp.Or(unstored, s.log.file.Err()); err != nil {
			result.OpenRisks = append(result.OpenRisks, fmt.Sprintf("The session could not be stored whole, so --continue may miss this run: %v.", err))
		}
		s.finish(result, meta)
	})
	return ref, nil
}

func (s *session) claimWorkspace() (release func(), err error) {
	if s.settings.ReadOnly || s.onlyVerifies() {
		return func() {}, nil
	}
	return claim(s.settings.Workspace)
}

// announce emits a run's first event and, once, what the sandbox lacks.
func (s *session) announce(started protocol.RunStarted, meta journal.Meta) protocol.RunRef {
	ref := protocol.RunRef{Run: newID("r")}
	ref.After = s.log.begin(ref.Run, protocol.RunStarted{
		Prompt:    started.Prompt,
		Chore:     started.Chore,
		Workspace: meta.Workspace,
		Provider:  meta.Provider,
		Model:     meta.Model,
		Test:      s.bench.Test,
		MaxIters:  s.settings.MaxIters,
		Sandbox:   s.bench.Sandbox.Level(),
	})
	runsCommands := s.bench.Test != "" || s.settings.AllowExec || s.settings.Attended
	if notice := s.bench.Sandbox.Notice(); notice != "" && runsCommands && !s.ranYet {
		s.log.warn(notice)
	}
	s.ranYet = true
	return ref
}

// finish emits a run's last event. Whoever sees that finds the session free.
func (s *session) finish(result protocol.RunCompleted, meta journal.Meta) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel = nil
	result.Unread = s.inbox.Take()
	s.log.emit(result)
	s.record(journal.Record{Meta: &meta})
}

func (s *session) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancel != nil {
		s.cancel()
	}
}
