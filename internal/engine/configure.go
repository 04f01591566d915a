package engine

import (
	"context"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/protocol"
)

func (e *Engine) configure(_ context.Context, change protocol.Configure) (protocol.SessionInfo, error) {
	s, err := e.session(change.Session)
	if err != nil {
		return protocol.SessionInfo{}, err
	}
	if err := config.Check(protocol.Options{Effort: change.Effort}); err != nil {
		return protocol.SessionInfo{}, coded(err, protocol.CodeInvalidParams)
	}
	allowed, err := e.underCeiling(protocol.Options{Provider: change.Provider, Allow: change.Allow})
	if err != nil {
		return protocol.SessionInfo{}, err
	}
	if allowed.ReadOnly && change.ReadOnly != nil && !*change.ReadOnly {
		return protocol.SessionInfo{}, beyond("read_only")
	}
	warnings, err := s.configure(change)
	if err != nil {
		return protocol.SessionInfo{}, coded(err, protocol.CodeInvalidParams)
	}
	info := s.info()
	info.Warnings = warnings
	return info, nil
}

// configure makes the whole change or, on an error, none of it.
func (s *session) configure(change protocol.Configure) (warnings []string, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	newModel := change.Provider+change.Model+change.Effort != ""
	if err := s.free(); err != nil && (newModel || change.ReadOnly != nil) {
		return nil, err
	}
	if change.Save && !s.settings.Attended {
		return nil, refuse(protocol.CodeForbidden, "only an interactive session of an engine that is not served can save rules: put them in a config file")
	}
	next, endpoint := s.settings, s.endpoint
	if newModel {
		next, err = s.env.WithSpec(next, config.Spec{Provider: change.Provider, Model: change.Model, Effort: change.Effort})
		if err != nil {
			return nil, err
		}
		endpoint, err = s.connect(next)
		if err != nil {
			return nil, err
		}
		warnings = endpoint.Warnings
	}
	if change.ReadOnly != nil {
		next.ReadOnly = *change.ReadOnly
	}
	if err := s.bench.Configure(change.Allow, change.Deny, next.ReadOnly); err != nil {
		return nil, err
	}
	if change.Responder != nil {
		s.gates.responder.Store(*change.Responder)
	}
	if newModel {
		s.agent.Conversation.ModelChanged()
	}
	s.settings, s.endpoint = next, endpoint
	if futile := s.futile(change.Allow); futile != nil {
		return append(warnings, futile...), nil
	}
	if change.Save {
		if err := s.env.SaveRules(next.Workspace, change.Allow); err != nil {
			warnings = append(warnings, err.Error())
		}
	}
	return warnings, nil
}
