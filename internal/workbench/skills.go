package workbench

import (
	"context"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/config"
)

// SearchSkills searches the operations that a run with these settings would have.
// Nothing is run, so it needs no sandbox, tests or snapshots.
func SearchSkills(ctx context.Context, env *config.Env, s config.Settings, query string) (found []helm.Info, warnings []string, err error) {
	redactor := redact.New(env.Secrets(s.Workspace)...)
	warn := func(message string) { warnings = append(warnings, redactor.String(message)) }
	b := &Bench{config: Config{Env: env, Settings: s, Redactor: redactor, Warn: warn}}
	b.Policy, err = parseRules(s)
	if err != nil {
		return nil, nil, err
	}
	if err := b.openTools(); err != nil {
		return nil, nil, err
	}
	found = b.tools.Search(ctx, query)
	b.Close()
	return found, warnings, nil
}
