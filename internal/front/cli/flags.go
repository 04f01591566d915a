package cli

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/protocol"
)

// agentFlags are the options of a session. Their defaults are the engine's, so
// that a flag that was not given leaves room for a config file.
type agentFlags struct{ protocol.Options }

// register adds the model, test, budget, policy and sandbox options.
func (f *agentFlags) register(cmd *cobra.Command, workspaceHelp string) {
	set := cmd.Flags()
	set.SortFlags = false
	f.registerWorkspace(cmd, workspaceHelp)
	set.StringVar(&f.Provider, "provider", "", "anthropic (default), google or openai")
	set.StringVar(&f.Model, "model", "", "the model's `id` (default: by provider)")
	set.StringVar(&f.BaseURL, "base-url", "", "the `URL` of an OpenAI-compatible host")
	set.StringVar(&f.Effort, "effort", "", "how hard the model thinks: "+strings.Join(providers.Efforts, ", "))
	set.StringVar(&f.Prices, "prices", "", "a JSON `file` of prices, over the built-in table")

	set.StringVar(&f.Test, "test", "", "the `command` that verifies a change (default: detected)")
	set.StringVar(&f.QuickTest, "quick-test", "", "a faster `command` that must pass before --test runs")
	set.DurationVar((*time.Duration)(&f.TestTimeout), "test-timeout", 0, fmt.Sprintf("how long the tests may take (default %.0fm)", config.DefaultTestTimeout.Minutes()))
	set.BoolVar(&f.NoTest, "no-test", false, "do not verify")
	set.BoolVar(&f.NoBaseline, "no-baseline", false, "do not run the tests before the first change")
	set.BoolVar(&f.AllowTestEdits, "allow-test-edits", false, "accept changes that weaken or remove tests")
	set.BoolVar(&f.KnownFailures, "known-failures", false, "accept tests that were failing already")

	set.IntVar(&f.MaxIters, "max-iters", 0, fmt.Sprintf("rounds of work and verify, 1 to %d (default %d)", config.MaxIters, config.DefaultMaxIters))
	set.Float64Var(&f.MaxCost, "max-cost", 0, "stop a run once it has cost this many `USD`")
	set.DurationVar((*time.Duration)(&f.Timeout), "timeout", 0, "stop a run after this long")

	f.registerPolicy(cmd)
	set.BoolVar(&f.Autonomy, "autonomy", false, "approve every gate; denials still hold")
	set.StringVar(&f.Sandbox, "sandbox", "", "auto (default), require or off")

	var names []string
	for _, p := range providers.All {
		names = append(names, p.Name)
	}
	for flag, values := range map[string][]string{"provider": names, "effort": providers.Efforts, "sandbox": {"auto", "require", "off"}} {
		_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
	}
}

func (f *agentFlags) registerWorkspace(cmd *cobra.Command, help string) {
	cmd.Flags().StringVar(&f.Workspace, "workspace", "", help)
	_ = cmd.MarkFlagDirname("workspace")
}

// registerPolicy adds the options that decide which operations there are.
func (f *agentFlags) registerPolicy(cmd *cobra.Command) {
	set := cmd.Flags()
	set.BoolVar(&f.ReadOnly, "read-only", false, "for questions: no writes, commands or tests")
	set.BoolVar(&f.AllowExec, "allow-exec", false, "let the model run commands")
	set.BoolVar(&f.AllowNet, "allow-net", false, "let commands and the http skill use the network")
	set.StringArrayVar(&f.Allow, "allow", nil, "approve what fits this `rule`, such as write or 'exec.run(go test *)'")
	set.StringArrayVar(&f.Deny, "deny", nil, "refuse what fits this `rule`, such as 'read(secrets/**)'")
	set.StringVar(&f.MCPConfig, "mcp-config", "", "a JSON `file` of MCP servers")
}

// registerSession adds the options that go on with a stored session.
func (f *agentFlags) registerSession(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.Continue, "continue", false, "go on with the workspace's latest session")
	cmd.Flags().StringVar(&f.Session, "session", "", "go on with the session of this `id`")
}

// options checks the flags, and returns them with absolute paths.
func (f *agentFlags) options(env *config.Env) (protocol.Options, error) {
	o := f.Options
	o.Workspace, o.Prices, o.MCPConfig = env.Abs(o.Workspace), env.Abs(o.Prices), env.Abs(o.MCPConfig)
	if err := config.Check(o); err != nil {
		return o, usageError{err}
	}
	return o, nil
}

// refuseEmptyFlags keeps a given value from passing for one that was left out.
// Otherwise --workspace "$UNSET" would run the demo, and --max-cost 0 mean no limit.
func refuseEmptyFlags(cmd *cobra.Command) (err error) {
	positive := []string{"max-iters", "max-cost", "timeout", "test-timeout"}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		value := flag.Value.String()
		switch {
		case flag.Value.Type() == "string" && strings.TrimSpace(value) == "":
			err = usage("--%s is empty: give it a value, or leave it out", flag.Name)
		case slices.Contains(positive, flag.Name) && (value == "0" || value == "0s" || value[0] == '-'):
			err = usage("--%s must be above 0 (%s)", flag.Name, strings.ReplaceAll(flag.Usage, "`", ""))
		}
	})
	return err
}
