// Package engine holds sessions and serves them over protocol v1. Every front
// end is one of its clients, whether in this process or across a network.
package engine

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

// maxSessions is how many may be open at once.
const maxSessions = 256

// Config is what an engine runs with.
type Config struct {
	Env *config.Env
	// Operator, if set, holds the defaults of every session, and their ceiling.
	Operator *protocol.Options
	// Script, if set, stands in for every provider.
	Script func() model.Model
}

// Engine is an [net/http.Handler] that trusts its callers: see [Engine.Serve].
type Engine struct {
	config     Config
	routes     *http.ServeMux
	closedLogs closedLogs

	mu       sync.Mutex
	sessions map[string]*session
	closed   bool
}

// New returns an engine with no open session.
func New(c Config) *Engine {
	e := &Engine{config: c, sessions: map[string]*session{}}
	e.routes = e.newRoutes()
	return e
}

// Close cancels every run, waits for them to end, and releases the sessions.
func (e *Engine) Close() {
	e.mu.Lock()
	e.closed = true
	open := slices.Collect(maps.Values(e.sessions))
	e.mu.Unlock()
	var closing sync.WaitGroup
	for _, s := range open {
		closing.Go(func() { _ = e.release(s) })
	}
	closing.Wait()
}

// admit adds a session. In a full engine it takes the place of the one that has
// been idle longest, which stays stored: clients often vanish without closing.
func (e *Engine) admit(s *session) error {
	for {
		e.mu.Lock()
		if !e.closed && len(e.sessions) < maxSessions {
			e.sessions[s.id] = s
			e.mu.Unlock()
			return nil
		}
		idle := slices.DeleteFunc(slices.Collect(maps.Values(e.sessions)), func(s *session) bool { return !s.idle() })
		closed := e.closed
		e.mu.Unlock()
		if closed {
			return refuse(protocol.CodeBusy, "the engine is shutting down")
		}
		if len(idle) == 0 {
			return refuse(protocol.CodeBusy, "all %d sessions that the engine can hold are in use: close one", maxSessions)
		}
		_ = e.release(slices.MinFunc(idle, func(a, b *session) int { return a.log.touched().Compare(b.log.touched()) }))
	}
}

func (e *Engine) release(s *session) error {
	err := s.close()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.sessions[s.id] == s {
		delete(e.sessions, s.id)
	}
	return err
}

// session finds an open session.
func (e *Engine) session(id string) (*session, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if s := e.sessions[id]; s != nil {
		return s, nil
	}
	return nil, refuse(protocol.CodeNotFound, "no session %q is open: open one with %s", id, protocol.MethodSessionCreate)
}

func refuse(code int, format string, args ...any) error {
	return &protocol.Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// coded gives an error its code, or fallback if nothing says what it is.
func coded(err error, fallback int) *protocol.Error {
	if known, ok := errors.AsType[*protocol.Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, journal.ErrNotFound):
		fallback = protocol.CodeNotFound
	case errors.Is(err, journal.ErrBusy):
		fallback = protocol.CodeBusy
	}
	return &protocol.Error{Code: fallback, Message: err.Error()}
}
