package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine/demo"
	"github.com/helixcoder/helix/internal/engine/journal"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

func newID(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:10]) }

// create opens a session. Whatever is wrong with the options shows here, before
// any request is made or any file is changed.
func (e *Engine) create(_ context.Context, o protocol.Options) (protocol.SessionInfo, error) {
	s := &session{id: journal.NewID(), env: e.config.Env, script: e.config.Script, log: &eventLog{updated: time.Now()}}
	err := e.open(s, o)
	if err == nil {
		err = e.admit(s)
	}
	if err != nil {
		_ = s.close()
		return protocol.SessionInfo{}, coded(err, protocol.CodeInvalidParams)
	}
	info := s.info()
	info.Warnings = s.warnings
	return info, nil
}

func (e *Engine) open(s *session, o protocol.Options) (err error) {
	if err := config.Check(o); err != nil {
		return err
	}
	if o, err = e.underCeiling(o); err != nil {
		return err
	}
	var stored journal.Content
	if o.Workspace == "" && o.Session == "" && !o.Continue {
		err = s.openDemo(o)
	} else {
		stored, err = e.openWorkspace(s, o)
	}
	if err != nil {
		return err
	}
	return s.assemble(stored)
}

// openDemo sets up the sample project. It reads no config and leaves no state.
func (s *session) openDemo(o protocol.Options) (err error) {
	if err := config.CheckBaseURL(o.BaseURL, o.Provider); err != nil {
		return err
	}
	if o.Provider+o.Model+o.BaseURL+o.Prices+o.MCPConfig+o.Test+o.QuickTest != "" {
		s.warnings = append(s.warnings, "the demo has its own model and tests: add --workspace DIR to use yours")
	}
	if s.stateDir, err = os.MkdirTemp("", "helix-state-"); err != nil {
		return fmt.Errorf("the demo needs a temporary folder: set TMPDIR (%w)", err)
	}
	s.onClose(func() error { return os.RemoveAll(s.stateDir) })
	if o.Workspace, err = demo.Workspace(); err != nil {
		return err
	}
	s.onClose(func() error { return os.RemoveAll(o.Workspace) })
	o.Test, o.QuickTest, o.MCPConfig, o.AllowExec, o.Ephemeral = demo.Test, "", "", false, true
	o.MaxIters = cmp.Or(o.MaxIters, config.DefaultMaxIters)
	o.TestTimeout = cmp.Or(o.TestTimeout, protocol.Duration(config.DefaultTestTimeout))
	s.settings, s.script = config.Settings{Options: o}, demo.Model
	return nil
}

func (e *Engine) openWorkspace(s *session, o protocol.Options) (stored journal.Content, err error) {
	if o.Session != "" && o.Workspace == "" {
		info, err := e.stored(o.Session)
		if err != nil {
			return stored, err
		}
		o.Workspace = info.Workspace
	}
	if o.Workspace, err = e.workspace(cmp.Or(o.Workspace, ".")); err != nil {
		return stored, err
	}
	if s.stateDir, err = s.env.StateFor(o); err != nil {
		return stored, err
	}
	store := journal.NewStore(s.stateDir)
	if o.Continue {
		if o.Session, o.Continue = s.latest(store, o.Workspace), false; o.Session == "" {
			return stored, refuse(protocol.CodeNotFound, "%s has no session to continue: start one without --continue", o.Workspace)
		}
	}
	if o.Session != "" {
		if stored, err = e.reopen(s, store, o); err != nil {
			return stored, fmt.Errorf("session %s: %w", o.Session, err)
		}
	}
	earlier := protocol.Options{Provider: stored.Meta.Provider, Model: stored.Meta.Model, BaseURL: stored.Meta.BaseURL}
	s.settings, err = s.env.Resolve(o, earlier)
	s.warnings = append(s.warnings, s.settings.Warnings...)
	return stored, err
}

// latest finds the session to continue, and warns of any that it may have missed.
func (s *session) latest(store journal.Store, workspace string) string {
	for info := range store.All() {
		switch info.Workspace {
		case workspace:
			return info.ID
		case "":
			s.warnings = append(s.warnings, fmt.Sprintf("the later session %s was passed over: it is damaged, or from a newer Helix", info.ID))
		}
	}
	return ""
}

func (e *Engine) reopen(s *session, store journal.Store, o protocol.Options) (journal.Content, error) {
	// A client that lost its connection may have left the session open here.
	if old, err := e.session(o.Session); err == nil && old.idle() {
		_ = e.release(old)
	}
	file, stored, err := store.Open(o.Session)
	if err != nil {
		return stored, err
	}
	s.id, s.title, s.log.file, s.log.events = o.Session, stored.Meta.Title, file, stored.Events
	if stored.Meta.Workspace != o.Workspace {
		return stored, errors.New("it belongs to another workspace: leave --workspace out")
	}
	if stored.Damaged > 0 {
		s.warnings = append(s.warnings, fmt.Sprintf("%s of the stored session could not be read; the rest was loaded", text.Count(stored.Damaged, "line")))
	}
	return stored, nil
}

// assemble builds the parts of a session from its settings.
func (s *session) assemble(stored journal.Content) (err error) {
	o := s.settings.Options
	s.sandbox, err = sandbox.New(sandbox.Config{
		Mode: o.Sandbox, Workspace: o.Workspace, AllowNet: o.AllowNet, StateDir: s.stateDir,
		Hide: slices.Concat(o.Hide, s.env.Private()), Expose: o.Expose, Env: s.env.ChildEnv(),
	})
	if err != nil {
		return err
	}
	if s.endpoint, err = s.connect(s.settings); err != nil {
		return err
	}
	s.warnings = append(s.warnings, s.endpoint.Warnings...)
	s.log.session, s.log.redactor = s.id, redact.New(append(s.env.Secrets(o.Workspace), s.endpoint.Key)...)
	s.agent = &agent.Agent{Session: s.id, Redactor: s.log.redactor, Emit: s.log.emit, Conversation: agent.NewConversation(stored, s.record)}
	if s.agent.Snapshots, err = snapshot.Open(s.stateDir, o.Workspace); err != nil {
		return err
	}
	s.gates = &gates{
		autonomy: o.Autonomy, responder: o.Responder == nil || *o.Responder, log: s.log, refused: s.agent.Refused,
		open: map[string]chan protocol.GateAnswer{}, always: map[string]bool{},
	}
	if err := s.equip(); err != nil {
		return err
	}
	s.agent.Instructions = agent.NewInstructions(o.Workspace, s.policy.Withheld, s.log.warn)
	if s.suite, s.test, err = s.newSuite(o, s.policy); err != nil {
		return err
	}
	if s.suite == nil && !o.NoTest && !o.ReadOnly {
		s.warnings = append(s.warnings, "no test command was found, so changes go unverified: name one with --test")
	}
	if o.Ephemeral {
		s.onClose(func() error { return s.agent.Snapshots.Forget(s.id) })
	}
	s.log.finishInterrupted(s.changedBy)
	return nil
}

// changedBy lists the files that the session's latest run changed.
func (s *session) changedBy(run string) []string {
	if latest, err := s.agent.Snapshots.Latest(s.id); err == nil && latest != nil && latest.ID() == run {
		return agent.ChangedFiles(latest)
	}
	return []string{}
}
