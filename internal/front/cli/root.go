package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/config"
)

func (a *app) rootCommand() *cobra.Command {
	var flags agentFlags
	root := &cobra.Command{
		Use:   "helix",
		Short: "A coding agent that can be trusted unattended",
		Long: `Helix changes a repository until its tests pass, and shows every tool call,
permission and cent. With no command, it opens an interactive session here.`,
		Example: `  helix "why does the build fail?"                # a session, with its first message
  helix run "anything"                            # an offline demo
  helix run --workspace . "fix the failing test"  # real work`,
		RunE: func(cmd *cobra.Command, args []string) error { return a.chat(cmd, &flags, strings.Join(args, " ")) },
	}
	flags.register(root, "the repository to work on (default: the current folder)")
	flags.add(root, config.SessionFlags)
	root.AddCommand(
		a.runCommand(),
		a.verifyCommand(),
		a.evalCommand(),
		a.diffCommand(),
		a.undoCommand(),
		a.redoCommand(),
		a.sessionsCommand(),
		a.skillsCommand(),
		a.trustCommand(),
		a.doctorCommand(),
		a.serveCommand(),
		a.acpCommand(),
	)
	return root
}
