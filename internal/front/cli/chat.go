package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/front/chat"
)

// chat holds an interactive session, by default on the current folder.
func (a *app) chat(cmd *cobra.Command, flags *agentFlags) error {
	options, err := flags.options(a.env)
	if err != nil {
		return err
	}
	_, attended := terminal(a.stdin)
	_, shown := terminal(a.stdout)
	if !attended || !shown || a.env.Real("TERM") == "dumb" {
		return usage("an interactive session needs a terminal: without one, use helix run --workspace . \"your task\"\nSee `helix --help`.")
	}
	if options.Workspace == "" && options.Session == "" {
		options.Workspace = a.env.Dir
	}
	options.Interactive = true
	ctx := cmd.Context()
	c := a.connect(engine.Config{})
	session, err := c.Create(ctx, options)
	if err != nil {
		return err
	}
	err = chat.Run(ctx, chat.Config{
		Client: c, Session: session, ReadOnly: options.ReadOnly,
		Color: a.style(a.stdout).Color, In: a.stdin, Out: a.stdout.direct,
	})
	if ctx.Err() != nil {
		return errFailed
	}
	if info, _ := c.Get(ctx, session.Session); info.Title != "" {
		fmt.Fprintf(a.stderr, "To go on with this session: helix --session %s\n", info.Session)
	}
	return err
}
