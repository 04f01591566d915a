package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// targetCommand is a command about the latest run that changed anything.
func (a *app) targetCommand(use, short string, do func(*cobra.Command, protocol.Target) error) *cobra.Command {
	var flags agentFlags
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return do(cmd, protocol.Target{Session: flags.Session, Workspace: a.env.Abs(cmp.Or(flags.Workspace, "."))})
	}}
	flags.registerWorkspace(cmd, "the repository (default: the current folder)")
	cmd.Flags().StringVar(&flags.Session, "session", "", "look only at the session of this `id`")
	return cmd
}

func (a *app) diffCommand() *cobra.Command {
	return a.targetCommand("diff", "Show what the latest run changed", func(cmd *cobra.Command, target protocol.Target) error {
		diff, err := a.connect(engine.Config{}).Diff(cmd.Context(), target)
		defer a.warn(diff.Gaps...)
		_, shown := terminal(a.stdout)
		switch {
		case err != nil:
		case diff.Run == "":
			fmt.Fprintln(a.stderr, "No run has changed anything in", render.Name(target.Workspace))
		case shown:
			_, err = fmt.Fprint(a.stdout, a.style(a.stdout).Diff(string(diff.Patch)))
		default:
			// A pipe gets the exact bytes, for git apply.
			_, err = a.stdout.exact.Write(diff.Patch)
		}
		return err
	})
}

func (a *app) undoCommand() *cobra.Command {
	return a.targetCommand("undo", "Take back what the latest run changed; again to redo", func(cmd *cobra.Command, target protocol.Target) error {
		undone, err := a.connect(engine.Config{}).Undo(cmd.Context(), target)
		if err != nil {
			return err
		}
		for _, path := range undone.Files {
			a.printf("restored %s\n", render.Name(path))
		}
		for _, path := range undone.Conflicts {
			a.printf("left alone %s: it has changed again since the run\n", render.Name(path))
		}
		a.warn(undone.Gaps...)
		switch {
		case len(undone.Conflicts) > 0:
			return errFailed
		case len(undone.Files) == 0:
			return fmt.Errorf("there is nothing to undo in %s", target.Workspace)
		}
		fmt.Fprintln(a.stderr, "Run `helix undo` again to take this back.")
		return nil
	})
}
