package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/front/render"
)

func (a *app) trustCommand() *cobra.Command {
	var flags agentFlags
	var yes, revoke bool
	cmd := &cobra.Command{
		Use:   "trust",
		Short: "Review a repository's own config, and let it apply",
		Long: `Review a repository's .helix/config.json, its .mcp.json, its hooks and what its
command files run and allow, and let them apply. They can choose the model,
approve calls, and name commands to run.
Trust covers just what is shown, in this folder: any change withdraws it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workspace, err := a.env.Workspace(cmp.Or(flags.Workspace, "."))
			if err != nil {
				return usageError{err}
			}
			if revoke {
				a.printf("Nothing in %s is trusted now.\n", render.Name(workspace))
				return a.env.Trust(workspace, nil)
			}
			return a.trust(cmd, workspace, yes)
		},
	}
	flags.registerWorkspace(cmd, "the repository (default: the current folder)")
	cmd.Flags().BoolVar(&yes, "yes", false, "trust without asking")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "withdraw the trust")
	return cmd
}

func (a *app) trust(cmd *cobra.Command, workspace string, yes bool) error {
	files, warnings, err := a.env.ToReview(workspace)
	if err != nil {
		return usageError{err}
	}
	a.warn(warnings...)
	if len(files) == 0 {
		a.printf("%s has no config of its own, so there is nothing to trust.\n", render.Name(workspace))
		return nil
	}
	for _, f := range files {
		a.printf("%s\n%s\n\n", a.style(a.stdout).Paint(render.Bold, f.Name), strings.TrimSpace(text.Reveal(f.Content)))
	}
	if _, attended := terminal(a.stdin); !yes && !attended {
		return usage("there is no terminal to ask on: add --yes to trust these files")
	}
	if !yes {
		cmd.PrintErr("Trust these files? [y]es / [N]o: ")
		if answer, _ := a.readAnswer(cmd.Context()); answer != "y" && answer != "yes" {
			return errFailed
		}
	}
	if err := a.env.Trust(workspace, files); err != nil {
		return err
	}
	a.printf("Trusted, until they change.\n")
	return nil
}
