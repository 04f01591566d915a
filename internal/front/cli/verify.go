package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

const markdownHelp = "also write the verdict and its evidence to this `file`, as Markdown"

type verifyFlags struct {
	agentFlags
	json     bool
	markdown string
}

func (a *app) verifyCommand() *cobra.Command {
	var flags verifyFlags
	cmd := &cobra.Command{
		Use:   "verify [flags]",
		Short: "Judge anyone's change by its tests, with no model and no key",
		Long: `Judge the change from a git revision to the working tree, untracked files
included. The tests run in copies, so the tree stays as it is.
Exits with 0 if the verdict is ok, 1 on any other, and 2 on bad usage.`,
		Example: `  helix verify                                    # uncommitted work
  helix verify --base main --markdown verdict.md  # this branch`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q is no flag: name a revision with --base, or a folder with --workspace", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return a.verify(cmd.Context(), &flags) },
	}
	flags.registerWorkspace(cmd, "the repository to judge (default: the current folder)")
	flags.add(cmd, config.VerifyFlags)
	reword(cmd, map[string]string{
		"allow-net":   "let the tests use the network",
		"no-baseline": "do not run the tests on the base",
	})
	cmd.Flags().StringVar(&flags.markdown, "markdown", "", markdownHelp)
	cmd.Flags().BoolVar(&flags.json, "json", false, "print each event as one line of JSON")
	return cmd
}

func (a *app) verify(ctx context.Context, flags *verifyFlags) error {
	flags.Workspace = cmp.Or(flags.Workspace, ".")
	flags.Base = cmp.Or(flags.Base, "HEAD")
	options, err := flags.options(a.env)
	if err != nil {
		return err
	}
	markdown, err := a.prepareOutput("--markdown", flags.markdown, "")
	if err != nil {
		return err
	}
	defer markdown.close()
	c := a.connect(engine.Config{})
	afterwards := context.WithoutCancel(ctx)
	session, err := c.Create(ctx, options)
	if err != nil {
		return err
	}
	defer func() { _ = c.Close(afterwards, session.Session) }()
	a.warn(session.Warnings...)
	run, err := c.Verify(afterwards, session.Session)
	if err != nil {
		return err
	}
	show, printer := a.show(flags.json)
	defer printer.Pause("")
	var evidence render.Evidence
	result, err := c.Follow(ctx, session.Session, run, func(event protocol.Event) error {
		evidence.Add(event)
		return show(event)
	})
	err = cmp.Or(err, markdown.writeEvidence(&evidence))
	if err == nil && result.Status != protocol.StatusOK {
		return errFailed
	}
	return err
}
