package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/front/chat"
	"github.com/helixcoder/helix/internal/sandbox"
)

// chat holds an interactive session, by default on the current folder.
func (a *app) chat(cmd *cobra.Command, flags *agentFlags, prompt string) error {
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
	if lacksKey(err) {
		a.welcome()
	}
	if err != nil {
		return err
	}
	last, err := chat.Run(ctx, chat.Config{
		Client: c, Session: session, Options: options, Prompt: prompt, Shell: a.userShell,
		Color: a.style(a.stdout).Color, In: a.stdin, Out: a.stdout.direct,
	})
	if ctx.Err() != nil {
		return errFailed
	}
	if info, _ := c.Get(ctx, last); info.Title != "" {
		fmt.Fprintf(a.stderr, "To go on with this session: helix --session %s\n", info.Session)
	}
	return err
}

// userShell confines nothing, since the user typed the line: git commit and npm install must work.
func (a *app) userShell(ctx context.Context, workspace, line string) (string, int, error) {
	box, err := sandbox.New(sandbox.Config{Mode: sandbox.Off, Workspace: workspace, Env: a.env.ChildEnv()})
	if err != nil {
		return "", 0, err
	}
	result, err := box.Run(ctx, sandbox.Command{Argv: []string{cmp.Or(a.env.Real("SHELL"), "sh"), "-c", line}})
	return result.Output, result.ExitCode, err
}

// hasOpeningPrompt reports whether args are flags and one prompt. A single plain
// word is taken for a misspelt command. It uses up root's flags.
func hasOpeningPrompt(root *cobra.Command, args []string) bool {
	if root.ParseFlags(args) != nil || root.Flags().NArg() != 1 {
		return false
	}
	const inCommands = "abcdefghijklmnopqrstuvwxyz0123456789-_"
	return strings.Trim(strings.ToLower(root.Flags().Arg(0)), inCommands) != ""
}
