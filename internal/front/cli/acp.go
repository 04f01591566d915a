package cli

import (
	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/front/acp"
)

func (a *app) acpCommand() *cobra.Command {
	var flags agentFlags
	cmd := &cobra.Command{
		Use:   "acp",
		Short: "Work inside an editor, over the Agent Client Protocol",
		Long: `Speak the Agent Client Protocol on stdin and stdout, for Zed, JetBrains IDEs,
Neovim and other editors. The editor starts this command and chooses the
workspace. The flags apply to every session.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := flags.options(a.env)
			if err != nil {
				return err
			}
			if options.Workspace != "" {
				return usage("the editor chooses the workspace: leave --workspace out")
			}
			if _, typed := terminal(a.stdin); typed {
				a.warn("this command is for an editor to start, and now waits for one; for a session here, run helix")
			}
			config := acp.Config{Engine: a.connect(engine.Config{}), Options: options, Version: buildVersion(), Log: a.stderr}
			return acp.Serve(cmd.Context(), config, a.stdin, a.stdout.exact)
		},
	}
	flags.register(cmd, "")
	_ = cmd.Flags().MarkHidden("workspace")
	return cmd
}
