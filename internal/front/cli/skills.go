package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/internal/workbench"
)

// skillEntry is an element of `helix skills --json`.
type skillEntry struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Signature   string          `json:"signature"`
	Tags        []string        `json:"tags"`
	Permission  helm.Permission `json:"permission"`
}

func (a *app) skillsCommand() *cobra.Command {
	var flags agentFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "skills [QUERY]",
		Short:   "Search the operations that the model can call",
		Example: "  helix skills git status\n  helix skills --mcp-config servers.json forecast",
		RunE: func(cmd *cobra.Command, words []string) error {
			flags.Workspace = cmp.Or(flags.Workspace, ".")
			options, err := flags.options(a.env)
			if err != nil {
				return err
			}
			settings, err := a.env.ResolveFolder(options)
			if err != nil {
				return usageError{err}
			}
			a.warn(settings.Warnings...)
			found, warnings, err := workbench.SearchSkills(cmd.Context(), a.env, settings, strings.Join(words, " "))
			if err != nil {
				return usageError{err}
			}
			a.warn(warnings...)
			entries := make([]skillEntry, len(found))
			for i, op := range found {
				entries[i] = skillEntry{op.Name, op.Description, op.Signature, append([]string{}, op.Tags...), op.Permission}
			}
			if asJSON {
				return render.JSON(a.stdout, entries)
			}
			style := a.style(a.stdout)
			for _, e := range entries {
				a.printf("%s [%s] %s\n    %s\n", style.Paint(render.Bold, e.Name), e.Permission, text.Line(e.Description, 300), style.Paint(render.Faint, text.Line(e.Signature, 600)))
			}
			if len(entries) == 0 {
				cmd.PrintErrln("No operation matches: `helix skills` lists them all.")
			}
			return nil
		},
	}
	flags.registerWorkspace(cmd, "the repository (default: the current folder)")
	flags.add(cmd, config.SkillFlags)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
