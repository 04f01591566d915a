package engine

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/internal/workbench/demo"
	"github.com/helixcoder/helix/protocol"
)

// session is one conversation in one workspace, with at most one run going.
type session struct {
	id          string
	env         *config.Env
	script      func() model.Model
	served      bool // under an operator's ceiling
	stateDir    string
	warnings    []string // from opening
	log         *eventLog
	gates       *gates
	bench       *workbench.Bench
	agent       *agent.Agent
	escalations []agent.Contender
	seen        tools.Seen
	firstImages []model.Image // from the options, until a prompt has taken them
	inbox       agent.Inbox

	running   sync.WaitGroup
	closeOnce sync.Once
	cleanups  []func() error

	mu       sync.Mutex
	settings config.Settings
	endpoint config.Endpoint
	title    string
	cancel   context.CancelFunc // nil unless a run is going
	ranYet   bool
	closed   bool
}

func (s *session) onClose(cleanup func() error) { s.cleanups = append(s.cleanups, cleanup) }

func (s *session) meta() journal.Meta {
	choice := s.settings.Choice()
	if s.onlyVerifies() {
		choice = protocol.Options{}
	} else if s.script != nil {
		choice = protocol.Options{Provider: demo.Provider, Model: demo.Name}
	}
	return journal.Meta{Workspace: s.settings.Workspace, Title: s.title, Provider: choice.Provider, Model: choice.Model, BaseURL: choice.BaseURL}
}

func (s *session) info() protocol.SessionInfo {
	s.mu.Lock()
	defer s.mu.Unlock()
	info := describe(journal.Info{ID: s.id, Meta: s.meta()})
	info.Running = s.cancel != nil
	s.log.locked(func() {
		info.Seq = s.log.seq()
		info.Updated = s.log.updated
	})
	return info
}

// idle reports whether nothing runs in the session, and nobody follows it.
func (s *session) idle() (idle bool) {
	s.log.locked(func() { idle = s.log.run == "" && s.log.readers == 0 })
	return idle
}

// record stores a private record. The file is set before a run starts.
func (s *session) record(r journal.Record) { s.log.file.Record(r) }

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
