package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// targetCommand is a command about the latest run that changed anything.
func (a *app) targetCommand(use, short string, do func(*cobra.Command, protocol.Target) error) *cobra.Command {
	var flags agentFlags
	var all bool
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error {
		return do(cmd, protocol.Target{Session: flags.Session, Workspace: a.env.Abs(cmp.Or(flags.Workspace, ".")), All: all})
	}}
	flags.registerWorkspace(cmd, "the repository (default: the current folder)")
	cmd.Flags().StringVar(&flags.Session, "session", "", "look only at the session of this `id`")
	cmd.Flags().BoolVar(&all, "all", false, "take every run of the latest session")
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
	var back bool
	cmd := a.targetCommand("undo", "Take back what the latest run changed; again to redo", func(cmd *cobra.Command, target protocol.Target) error {
		target.Back = back
		return a.reverse(cmd, target, a.connect(engine.Config{}).Undo)
	})
	cmd.Flags().BoolVar(&back, "back", false, "go back one more run each time, and never redo")
	return cmd
}

func (a *app) redoCommand() *cobra.Command {
	cmd := a.targetCommand("redo", "Make again what the last undo took back", func(cmd *cobra.Command, target protocol.Target) error {
		return a.reverse(cmd, target, a.connect(engine.Config{}).Redo)
	})
	cmd.Flags().Lookup("all").Usage = "redo every run that is undone"
	return cmd
}

// reverse makes an undo or a redo, and says what came of it.
func (a *app) reverse(cmd *cobra.Command, target protocol.Target, do func(context.Context, protocol.Target) (protocol.Undone, error)) error {
	// It goes on through a first interrupt, so its outcome must still be told.
	undone, err := do(context.WithoutCancel(cmd.Context()), target)
	if err != nil {
		return err
	}
	done, problems := render.Undone(undone)
	for _, line := range slices.Concat(done, problems) {
		a.printf("%s\n", line)
	}
	a.warn(undone.Gaps...)
	same, opposite := "undo", "redo"
	if undone.Redid {
		same, opposite = opposite, same
	}
	switch {
	case len(problems) > 0:
		if target.All {
			same += " --all"
		}
		fmt.Fprintf(a.stderr, "Once that is settled, run `helix %s` again to finish.\n", same)
		return errFailed
	case len(done) == 0:
		return fmt.Errorf("there is nothing to %s in %s", cmd.Name(), target.Workspace)
	}
	fmt.Fprintf(a.stderr, "Run `helix %s` to take this %s back.\n", opposite, same)
	return nil
}
