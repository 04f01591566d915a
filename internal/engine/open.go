package engine

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/internal/workbench/demo"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

func newID(prefix string) string { return prefix + "-" + strings.ToLower(rand.Text()[:10]) }

// create opens a session. Whatever is wrong with the options shows here, before
// any request is made or any file is changed.
func (e *Engine) create(_ context.Context, o protocol.Options) (protocol.SessionInfo, error) {
	s := &session{id: journal.NewID(), env: e.config.Env, script: e.config.Script, log: &eventLog{updated: time.Now()}}
	s.served = e.config.Operator != nil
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
	o, err = e.underCeiling(o)
	if err != nil {
		return err
	}
	isDemo := o.Workspace == "" && o.Session == "" && !o.Continue && o.Base == ""
	if isDemo {
		o, err = s.openDemo(o)
	} else {
		o.Workspace, err = e.workspaceOf(o)
	}
	if err != nil {
		return err
	}
	s.stateDir, err = s.env.StateFor(o)
	if err != nil {
		return err
	}
	if o.Base != "" {
		return s.openAtBase(o)
	}
	stored, err := e.resume(s, &o)
	if err != nil {
		return err
	}
	earlier := protocol.Options{Provider: stored.Meta.Provider, Model: stored.Meta.Model, BaseURL: stored.Meta.BaseURL}
	s.settings, err = s.env.Resolve(o, earlier)
	if err != nil {
		return err
	}
	s.warn(s.settings.Warnings...)
	if o.Interactive && e.config.Operator == nil && !isDemo {
		if err := s.attend(); err != nil {
			return err
		}
	}
	return s.assemble(stored)
}

// openDemo moves the session to the sample project and the scripted model.
func (s *session) openDemo(o protocol.Options) (protocol.Options, error) {
	sample, err := demo.Open(s.env, o)
	if err != nil {
		return o, err
	}
	s.onClose(sample.Close)
	s.warn(sample.Warnings...)
	s.env = sample.Env
	s.script = demo.Model
	sample.Options.Ephemeral = true
	return sample.Options, nil
}

// workspaceOf returns the folder that o names, or else that of the session that it names.
func (e *Engine) workspaceOf(o protocol.Options) (string, error) {
	if o.Session == "" || o.Workspace != "" {
		return e.workspace(cmp.Or(o.Workspace, "."))
	}
	_, info, err := e.stored(o.Session)
	if err != nil {
		return "", err
	}
	return e.workspace(cmp.Or(info.Workspace, "."))
}

// resume loads the stored session that o asks for, if any.
func (e *Engine) resume(s *session, o *protocol.Options) (journal.Content, error) {
	store := journal.NewStore(s.stateDir)
	if o.Continue {
		o.Continue = false
		o.Session = s.latest(store, o.Workspace)
		if o.Session == "" {
			return journal.Content{}, refuse(protocol.CodeNotFound, "%s has no session to continue: start one without --continue", o.Workspace)
		}
	}
	if o.Session == "" {
		return journal.Content{}, nil
	}
	stored, err := e.reopen(s, store, *o)
	if err != nil {
		return stored, fmt.Errorf("session %s: %w", o.Session, err)
	}
	return stored, nil
}

// latest finds the session to continue, and warns of any that it may have missed.
func (s *session) latest(store journal.Store, workspace string) string {
	for info := range store.All() {
		switch info.Workspace {
		case workspace:
			return info.ID
		case "":
			s.warn(fmt.Sprintf("the later session %s was passed over: it is damaged, or from a newer Helix", info.ID))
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
	s.id = o.Session
	s.title = stored.Meta.Title
	s.log.file = file
	s.log.events = stored.Events
	if stored.Meta.Workspace != o.Workspace {
		return stored, errors.New("it belongs to another workspace: leave --workspace out")
	}
	if stored.Damaged > 0 {
		s.warn(fmt.Sprintf("%s of the stored session could not be read; the rest was loaded", text.Count(stored.Damaged, "line")))
	}
	return stored, nil
}

func (s *session) warn(warnings ...string) { s.warnings = append(s.warnings, warnings...) }

// assemble builds the parts of a session from its settings.
func (s *session) assemble(stored journal.Content) (err error) {
	o := s.settings.Options
	s.endpoint, err = s.connect(s.settings)
	if err != nil {
		return err
	}
	s.warn(s.endpoint.Warnings...)
	if err := s.connectEscalations(); err != nil {
		return err
	}
	redactor := redact.New(append(s.env.Secrets(o.Workspace), s.endpoint.Key)...)
	s.log.session = s.id
	s.log.redactor = redactor

	s.bench, err = workbench.Open(workbench.Config{Env: s.env, Settings: s.settings, StateDir: s.stateDir, Redactor: redactor, Warn: s.log.warn})
	if err != nil {
		return err
	}
	s.warn(s.bench.Warnings...)
	s.onClose(func() error {
		s.bench.Close()
		if o.Ephemeral {
			return s.bench.Snapshots.Forget(s.id)
		}
		return nil
	})

	instructions := agent.NewInstructions(o.Workspace, s.bench.Policy.Withheld, s.log.warn)
	if o.Instructions != "" {
		if err := instructions.ReplaceRoot(o.Instructions); err != nil {
			return err
		}
	}
	s.firstImages, err = s.loadImages(o.Image)
	if err != nil {
		return err
	}
	s.gates = newGates(o, s.log)
	s.agent = &agent.Agent{
		Session:      s.id,
		Conversation: agent.NewConversation(stored, s.record),
		Instructions: instructions,
		Redactor:     redactor,
		Emit:         s.log.emit,
	}
	s.log.finishInterrupted(s.changedBy)
	return nil
}

// changedBy lists the files that the session's latest run changed.
func (s *session) changedBy(run string) []string {
	if latest := s.latestChange(); latest != nil && latest.ID() == run {
		return workbench.ChangedFiles(latest)
	}
	return []string{}
}

// latestChange returns the session's latest run that changed anything, or nil.
func (s *session) latestChange() *snapshot.Run {
	latest, err := s.bench.Snapshots.Latest(s.id)
	if err != nil {
		return nil
	}
	return latest
}
