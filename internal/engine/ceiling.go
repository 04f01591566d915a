package engine

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/protocol"
)

// underCeiling fills in what a client left out from the operator's options, and
// refuses whatever goes beyond them.
func (e *Engine) underCeiling(o protocol.Options) (protocol.Options, error) {
	if e.config.Operator == nil {
		return o, nil
	}
	top := *e.config.Operator
	// The limits may come from config files too.
	limits, err := e.config.Env.Resolve(top, protocol.Options{})
	if err != nil {
		return o, err
	}
	strength := func(mode string) int { return slices.Index([]string{"off", "auto", "require"}, cmp.Or(mode, "auto")) }
	other := func(asked, given string) bool { return asked != "" && asked != given }
	for _, rule := range []struct {
		option string
		beyond bool
	}{
		{"provider", top.Provider != "" && other(o.Provider, top.Provider)},
		{"base_url", other(o.BaseURL, top.BaseURL)},
		{"prices", other(o.Prices, top.Prices)},
		{"mcp_config", other(o.MCPConfig, top.MCPConfig)},
		{"test", other(o.Test, limits.Test)},
		{"quick_test", other(o.QuickTest, limits.QuickTest)},
		{"allow_exec", o.AllowExec && !top.AllowExec},
		{"allow_net", o.AllowNet && !top.AllowNet},
		{"autonomy", o.Autonomy && !top.Autonomy},
		{"allow_test_edits", o.AllowTestEdits && !top.AllowTestEdits},
		{"known_failures", o.KnownFailures && !top.KnownFailures},
		{"no_baseline", o.NoBaseline && !top.NoBaseline},
		{"allow", !top.Autonomy && slices.ContainsFunc(o.Allow, func(rule string) bool { return !slices.Contains(limits.Allow, rule) })},
		{"hide", len(o.Hide) > 0}, // it could hide the tests
		{"expose", len(o.Expose) > 0},
		{"sandbox", o.Sandbox != "" && strength(o.Sandbox) < strength(top.Sandbox)},
		{"max_iters", o.MaxIters > limits.MaxIters},
		{"max_cost", limits.MaxCost > 0 && o.MaxCost > limits.MaxCost},
		{"timeout", top.Timeout > 0 && o.Timeout > top.Timeout},
		{"test_timeout", o.TestTimeout > limits.TestTimeout},
	} {
		if rule.beyond {
			return o, beyond(rule.option)
		}
	}
	if o.Provider == "" || o.Provider == limits.Provider {
		o.Provider, o.Model, o.BaseURL = cmp.Or(o.Provider, top.Provider), cmp.Or(o.Model, top.Model), top.BaseURL
	}
	if o.NoTest = o.NoTest || top.NoTest; !o.NoTest {
		o.Test, o.QuickTest = cmp.Or(o.Test, top.Test), cmp.Or(o.QuickTest, top.QuickTest)
	}
	o.Effort, o.Sandbox, o.Prices, o.MCPConfig = cmp.Or(o.Effort, top.Effort), cmp.Or(o.Sandbox, top.Sandbox), top.Prices, top.MCPConfig
	o.MaxIters, o.MaxCost = cmp.Or(o.MaxIters, limits.MaxIters), cmp.Or(o.MaxCost, limits.MaxCost)
	o.Timeout, o.TestTimeout = cmp.Or(o.Timeout, top.Timeout), cmp.Or(o.TestTimeout, limits.TestTimeout)
	o.AllowExec, o.AllowNet, o.Autonomy, o.ReadOnly = top.AllowExec, top.AllowNet, top.Autonomy, o.ReadOnly || top.ReadOnly
	o.AllowTestEdits, o.KnownFailures, o.NoBaseline = top.AllowTestEdits, top.KnownFailures, top.NoBaseline
	o.Allow, o.Deny = slices.Concat(o.Allow, top.Allow), slices.Concat(o.Deny, limits.Deny)
	if o.Session == "" {
		o.Workspace = cmp.Or(o.Workspace, top.Workspace)
	}
	return o, nil
}

func beyond(option string) error {
	return refuse(protocol.CodeForbidden, "%s goes beyond what this engine's operator allows: leave it out, or start `helix serve` with it", option)
}

// reaches reports whether clients may work in a folder: the operator's, or a
// visible one below it. Rules name paths from the top of the workspace, so under
// a rule that is narrowed there is no starting further down.
func (e *Engine) reaches(workspace string) bool {
	top := e.config.Operator
	if top == nil || workspace == top.Workspace {
		return true
	}
	rel, err := filepath.Rel(top.Workspace, workspace)
	if err != nil || !disk.Within(top.Workspace, workspace) || strings.Contains("/"+filepath.ToSlash(rel), "/.") {
		return false
	}
	limits, err := e.config.Env.Resolve(*top, protocol.Options{})
	return err == nil && !strings.Contains(strings.Join(slices.Concat(limits.Allow, limits.Deny), ""), "(")
}

// workspace resolves a client's path, if it may work there.
func (e *Engine) workspace(dir string) (string, error) {
	if !e.reaches(disk.Resolve(e.config.Env.Abs(dir))) {
		return "", beyond("workspace")
	}
	return e.config.Env.Workspace(dir)
}
