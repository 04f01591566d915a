package cli

import "github.com/spf13/cobra"

func (a *app) chat(cmd *cobra.Command, _ *agentFlags) error { return cmd.Help() }
