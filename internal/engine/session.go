package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine/demo"
	"github.com/helixcoder/helix/internal/engine/journal"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/protocol"
)

const maxTitle = 100

// session is one conversation in one workspace, with at most one run going.
type session struct {
	id       string
	env      *config.Env
	script   func() model.Model
	stateDir string
	warnings []string // from opening
	log      *eventLog
	gates    *gates
	policy   *policy.Policy
	sandbox  *sandbox.Sandbox
	agent    *agent.Agent

	running   sync.WaitGroup
	closeOnce sync.Once
	cleanups  []func() error

	mu       sync.Mutex
	settings config.Settings
	endpoint config.Endpoint
	suite    *verify.Suite
	test     string
	title    string
	cancel   context.CancelFunc // nil unless a run is going
	ranYet   bool
	closed   bool
}

func (s *session) onClose(cleanup func() error) { s.cleanups = append(s.cleanups, cleanup) }

func (s *session) meta() journal.Meta {
	choice := s.settings.Choice()
	if s.script != nil {
		choice = protocol.Options{Provider: demo.Provider, Model: demo.Name}
	}
	return journal.Meta{Workspace: s.settings.Workspace, Title: s.title, Provider: choice.Provider, Model: choice.Model, BaseURL: choice.BaseURL}
}

func (s *session) info() protocol.SessionInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	info := describe(journal.Info{ID: s.id, Meta: s.meta()})
	info.Running = s.cancel != nil
	s.log.locked(func() { info.Seq, info.Updated = s.log.seq(), s.log.updated })
	return info
}

// idle reports whether nothing runs in the session, and nobody follows it.
func (s *session) idle() (idle bool) {
	s.log.locked(func() { idle = s.log.run == "" && s.log.readers == 0 })
	return idle
}

// record stores a private record. The file is set before a run starts.
func (s *session) record(r journal.Record) { s.log.file.Record(r) }

func (s *session) free() error {
	switch {
	case s.closed:
		return refuse(protocol.CodeNotFound, "session %s is closed", s.id)
	case s.cancel != nil:
		return refuse(protocol.CodeBusy, "session %s has a run going: wait for it, or cancel it", s.id)
	}
	return nil
}

func (s *session) run(prompt string) (protocol.RunRef, error) {
	switch {
	case strings.TrimSpace(prompt) == "":
		return protocol.RunRef{}, refuse(protocol.CodeInvalidParams, "the prompt is empty: say what to do")
	case len(prompt) > protocol.MaxPromptBytes:
		return protocol.RunRef{}, refuse(protocol.CodeInvalidParams, "the prompt is larger than the limit of %s: put the bulk in a file, and name that", text.Size(protocol.MaxPromptBytes))
	}
	return s.start(s.log.redactor.String(strings.ToValidUTF8(prompt, "\uFFFD")), s.agent.Run)
}

// start emits a run's first event, and has the rest done in the background.
func (s *session) start(prompt string, do func(context.Context, agent.Task) protocol.RunCompleted) (protocol.RunRef, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.free(); err != nil {
		return protocol.RunRef{}, err
	}
	task := agent.Task{ID: newID("r"), Prompt: prompt, Options: s.settings.Options, Model: s.endpoint.Model, Info: s.endpoint.Info, Suite: s.suite}
	task.Options.Test = s.test
	release := func() {}
	if !task.Options.ReadOnly {
		var err error
		if release, err = claim(task.Options.Workspace); err != nil {
			return protocol.RunRef{}, err
		}
	}
	s.title = cmp.Or(s.title, text.Line(text.Head(prompt, 4*maxTitle), maxTitle))
	meta := s.meta()
	unstored := s.store(meta)
	after := s.log.begin(task.ID, protocol.RunStarted{
		Prompt: prompt, Workspace: meta.Workspace, Provider: meta.Provider, Model: meta.Model,
		Test: s.test, MaxIters: task.Options.MaxIters, Sandbox: s.sandbox.Level(),
	})
	if notice := s.sandbox.Notice(); notice != "" && !s.ranYet && (s.suite != nil || task.Options.AllowExec) {
		s.log.warn(notice)
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.cancel, s.ranYet = cancel, true
	s.running.Go(func() {
		result := do(ctx, task)
		cancel()
		release()
		if task.Suite != nil && result.Iterations > 0 && s.hidesFiles(s.policy) {
			result.OpenRisks = append(result.OpenRisks, "Files that a deny rule withholds are hidden from the tests too, so any test among them did not run.")
		}
		if err := cmp.Or(unstored, s.log.file.Err()); err != nil {
			result.OpenRisks = append(result.OpenRisks, fmt.Sprintf("The session could not be stored whole, so --continue may miss this run: %v.", err))
		}
		// Whoever sees the last event finds the session and the workspace free.
		s.mu.Lock()
		defer s.mu.Unlock()
		s.cancel = nil
		s.log.emit(result)
		s.record(journal.Record{Meta: &meta})
	})
	return protocol.RunRef{Run: task.ID, After: after}, nil
}

// store makes the session's file at its first run, so that one that was opened
// and left is never listed or continued.
func (s *session) store(meta journal.Meta) error {
	if s.log.file != nil || s.settings.Ephemeral {
		s.record(journal.Record{Meta: &meta})
		return nil
	}
	file, err := journal.NewStore(s.stateDir).Create(s.id, meta)
	s.log.locked(func() { s.log.file = file })
	return err
}

func (s *session) stop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cancel != nil {
		s.cancel()
	}
}

// close ends the run, if any, and releases all that the session holds.
func (s *session) close() (err error) {
	s.closeOnce.Do(func() {
		s.mu.Lock()
		s.closed = true
		s.mu.Unlock()
		s.stop()
		s.running.Wait()
		for _, cleanup := range slices.Backward(s.cleanups) {
			err = errors.Join(err, cleanup())
		}
		err = errors.Join(err, s.log.file.Close())
		s.log.locked(func() {
			s.log.closed = true
			s.log.wake()
		})
	})
	return err
}
