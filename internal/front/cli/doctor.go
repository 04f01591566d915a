package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/internal/workbench/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var flags agentFlags
	var runTests, outside bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check keys, the test command, git and the sandbox",
		Long: `Check what a run with the same flags would need, and say how to fix each
finding. It sends no request, and runs the tests only if asked. Exits with 1 if a
run could not start.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			flags.Workspace = cmp.Or(flags.Workspace, ".")
			options, err := flags.options(a.env)
			if err != nil {
				return err
			}
			depth := doctor.LookOnly
			if outside {
				depth = doctor.RunOutside
			} else if runTests {
				depth = doctor.RunTests
			}
			style := a.style(a.stdout)
			marks := map[doctor.Grade]string{
				doctor.Good: style.Paint(render.Green, "✓"), doctor.Weak: style.Paint(render.Yellow, "!"), doctor.Bad: style.Paint(render.Red, "✗"),
			}
			for _, finding := range doctor.Examine(cmd.Context(), a.env, options, depth) {
				a.printf("%s %-9s %s\n", marks[finding.Grade], finding.Subject, text.Line(finding.Detail, 1000))
				if finding.Grade == doctor.Bad {
					err = errFailed
				}
			}
			return err
		},
	}
	flags.register(cmd, "the repository (default: the current folder)")
	cmd.Flags().BoolVar(&runTests, "run-tests", false, "run the tests once, in the sandbox")
	cmd.Flags().BoolVar(&outside, "outside-sandbox", false, "as --run-tests, and if they fail run them again with no sandbox")
	return cmd
}
