package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/protocol"
)

// agentFlags are the options of a session, as flags gave them.
type agentFlags struct{ protocol.Options }

// register adds the workspace, and the model, test, budget, policy and sandbox options.
func (f *agentFlags) register(cmd *cobra.Command, workspaceHelp string) {
	f.registerWorkspace(cmd, workspaceHelp)
	f.add(cmd, config.AgentFlags)
}

func (f *agentFlags) add(cmd *cobra.Command, set config.FlagSet) {
	config.AddFlags(cmd, set, &f.Options)
}

// registerWorkspace adds the one flag whose default differs from command to command.
func (f *agentFlags) registerWorkspace(cmd *cobra.Command, help string) {
	cmd.Flags().StringVar(&f.Workspace, "workspace", "", help)
	_ = cmd.MarkFlagDirname("workspace")
}

// reword replaces the help of flags that mean something narrower in cmd.
func reword(cmd *cobra.Command, help map[string]string) {
	for name, text := range help {
		cmd.Flags().Lookup(name).Usage = text
	}
}

// options checks the flags, and returns them with absolute paths.
func (f *agentFlags) options(env *config.Env) (protocol.Options, error) {
	o := env.WithAbsolutePaths(f.Options)
	if err := config.Check(o); err != nil {
		return o, usageError{err}
	}
	return o, nil
}

// refuseEmptyFlags keeps a given value from passing for one that was left out.
// Otherwise --workspace "$UNSET" would run the demo, and --max-cost 0 mean no limit.
func refuseEmptyFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		value := flag.Value.String()
		_, mustBePositive := flag.Annotations[config.MustBePositive]
		isPositive := value != "0" && value != "0s" && !strings.HasPrefix(value, "-")
		switch {
		case flag.Value.Type() == "string" && strings.TrimSpace(value) == "":
			err = usage("--%s is empty: give it a value, or leave it out", flag.Name)
		case mustBePositive && !isPositive:
			err = usage("--%s must be above 0 (%s)", flag.Name, strings.ReplaceAll(flag.Usage, "`", ""))
		}
	})
	return err
}
