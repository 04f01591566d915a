package engine

import (
	"context"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/protocol"
)

// SearchSkills searches the operations that a session with these options would
// have. It needs neither a model nor tests.
func SearchSkills(ctx context.Context, env *config.Env, o protocol.Options, query string) (found []helm.Info, warnings []string, err error) {
	if o.Workspace, err = env.Workspace(o.Workspace); err != nil {
		return nil, nil, err
	}
	// Nothing will run, so the rule on unattended commands has nothing to guard.
	o.Sandbox = "require"
	s := &session{env: env, log: &eventLog{redactor: redact.New(env.Secrets(o.Workspace)...)}, gates: &gates{}, agent: &agent.Agent{}}
	if s.settings, err = env.Resolve(o, protocol.Options{}); err != nil {
		return nil, nil, err
	}
	if err = s.equip(); err == nil {
		found = s.agent.Tools.Search(ctx, query)
	}
	_ = s.close()
	warnings = s.settings.Warnings
	for _, notice := range s.log.held {
		warnings = append(warnings, s.log.redactor.String(notice.Message))
	}
	return found, warnings, err
}
