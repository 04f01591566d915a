package config

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/protocol"
)

// A FlagSet is the options that one kind of command takes as flags.
type FlagSet int

// The sets, which may be joined with |.
const (
	AgentFlags   FlagSet = 1 << iota // commands that run a model
	SessionFlags                     // those that can go on with a stored session
	SkillFlags                       // `helix skills`
	TrialFlags                       // those that try an eval's tasks with no model
	WorkerFlags                      // a fleet's worker
	VerifyFlags                      // `helix verify`
)

// MustBePositive is the annotation of a flag for which 0 would pass for "not given".
const MustBePositive = "positive"

// AddFlags gives a command the flags of a set, which write to o. They have no
// defaults, so that one that is not given leaves room for a config file.
func AddFlags(cmd *cobra.Command, which FlagSet, o *protocol.Options) {
	set := cmd.Flags()
	set.SortFlags = false
	for _, opt := range table {
		about := opt.about()
		if about.flags&which == 0 {
			continue
		}
		name := flagName(about.name)
		field := fieldOf(o, about.name)
		switch value := field.Addr().Interface().(type) {
		case *string:
			set.StringVar(value, name, "", about.help)
		case *[]string:
			set.StringArrayVar(value, name, nil, about.help)
		case *bool:
			set.BoolVar(value, name, false, about.help)
		case *int:
			set.IntVar(value, name, 0, about.help)
		case *float64:
			set.Float64Var(value, name, 0, about.help)
		case *protocol.Duration:
			set.DurationVar((*time.Duration)(value), name, 0, about.help)
		}
		if field.CanInt() || field.CanFloat() {
			_ = set.SetAnnotation(name, MustBePositive, nil)
		}
		if about.choices != nil {
			_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(about.choices, cobra.ShellCompDirectiveNoFileComp))
		}
	}
}
