package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/front/atif"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/internal/journal"
)

func (a *app) exportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "export ID",
		Short: "Print a session as Markdown, or as an ATIF trajectory",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch format {
			case "markdown":
				document := render.NewMarkdown(a.stdout)
				return errors.Join(a.replay(cmd.Context(), args[0], document.Event), document.Flush())
			case "atif":
				return a.exportTrajectory(args[0])
			}
			return usage("--format %q is unknown: use markdown or atif", format)
		},
	}
	cmd.Flags().StringVar(&format, "format", "markdown", "markdown or atif")
	return cmd
}

// exportTrajectory reads the session's file, since events hold only the ends of long tool results.
func (a *app) exportTrajectory(id string) error {
	state, err := a.env.StateDir()
	if err != nil {
		return err
	}
	entries, err := journal.NewStore(state).Entries(id)
	if err != nil {
		return asUsage(fmt.Errorf("session %q: %w", id, err))
	}
	trajectory, err := atif.New(id, buildVersion(), entries)
	if err != nil {
		return err
	}
	return render.JSON(a.stdout, trajectory)
}
