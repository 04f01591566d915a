package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/helixcoder/helix/protocol"
)

func (e *Engine) configure(_ context.Context, change protocol.Configure) (protocol.SessionInfo, error) {
	s, err := e.session(change.Session)
	if err != nil {
		return protocol.SessionInfo{}, err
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
	newModel := change.Provider+change.Model != ""
	if err := s.free(); err != nil && (newModel || change.ReadOnly != nil) {
		return nil, err
	}
	next, endpoint := s.settings, s.endpoint
	if newModel {
		asked := protocol.Options{Workspace: next.Workspace, Provider: cmp.Or(change.Provider, next.Provider), Model: change.Model}
		chosen, err := s.env.Resolve(asked, next.Choice())
		if err != nil {
			return nil, err
		}
		next = next.WithModelOf(chosen)
		if endpoint, err = s.connect(next); err != nil {
			return nil, err
		}
		warnings = endpoint.Warnings
	}
	next.Allow, next.Deny = slices.Concat(next.Allow, change.Allow), slices.Concat(next.Deny, change.Deny)
	if change.ReadOnly != nil {
		next.ReadOnly = *change.ReadOnly
	}
	rules, _, err := s.env.Policy(next)
	if err != nil {
		return nil, err
	}
	if _, _, err := s.newSuite(next.Options, rules); err != nil {
		return nil, err
	}

	err = s.policy.Add(change.Allow, change.Deny)
	s.policy.SetReadOnly(next.ReadOnly)
	if err == nil && (len(change.Deny) > 0 || next.ReadOnly != s.settings.ReadOnly) {
		// The new suite's sandbox hides what the new rules withhold.
		s.suite, s.test, err = s.newSuite(next.Options, s.policy)
	}
	if newModel {
		s.agent.Conversation.ModelChanged()
	}
	s.settings, s.endpoint = next, endpoint
	return warnings, err
}
