package engine

import (
	"cmp"
	"context"
	"fmt"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/protocol"
)

const maxTitle = 100

// work is what a run does, between its first and its last event.
type work func(ctx context.Context, run *workbench.Run, task agent.Task) protocol.RunCompleted

// ending is a result with no proof. Its lists are empty rather than nil, since clients expect no null.
func ending(status protocol.Status, reason string) protocol.RunCompleted {
	return protocol.RunCompleted{
		Status: status, Proof: protocol.ProofNone, Reason: reason,
		RetrievedFiles: []string{}, ChangedFiles: []string{}, OpenRisks: []string{},
	}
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
		Hooks:       run,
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
	started.Workspace = meta.Workspace
	started.Provider = meta.Provider
	started.Model = meta.Model
	started.Test = s.bench.Test
	started.MaxIters = s.settings.MaxIters
	started.Sandbox = s.bench.Sandbox.Level()
	ref.After = s.log.begin(ref.Run, started)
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
