package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval"
	"github.com/helixcoder/helix/internal/eval/outside"
	"github.com/helixcoder/helix/protocol"
)

// Queue is an eval's queue, and the flags that say where it is.
type Queue interface {
	eval.Queue
	Flags(*pflag.FlagSet)
}

// FleetMain returns what [Main] is for the helix-fleet command.
func FleetMain(queue Queue) func(context.Context, Process) int {
	return func(ctx context.Context, p Process) int {
		return execute(ctx, p, func(a *app) *cobra.Command {
			root := &cobra.Command{Use: "helix-fleet", Short: "Run a Helix eval on many machines, through Temporal"}
			queue.Flags(root.PersistentFlags())
			root.AddCommand(a.fleetEvalCommand(queue), a.fleetWorkerCommand(queue))
			return root
		})
	}
}

func (a *app) fleetEvalCommand(queue Queue) *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use:   "eval --suite FILE --workspace DIR [flags]",
		Short: "Submit a suite to the workers, and report as helix eval does",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := flags.check(cmd, a.env)
			switch {
			case err != nil:
				return err
			case flags.request.Suite == "" || flags.Workspace == "":
				return usage("give --suite, and --workspace with a clone of the repository that the workers have")
			case flags.BaseURL+flags.Prices+flags.MCPConfig != "":
				return usage("--base-url, --prices and --mcp-config are each worker's own: give them to `helix-fleet worker`")
			}
			return a.evaluate(cmd.Context(), &flags, queue)
		},
	}
	flags.register(cmd)
	reword(cmd, map[string]string{
		"suite": "the JSON `file` of tasks", "workspace": "a clone of the repository that the workers have",
		"jobs": fmt.Sprintf("keep `N` attempts submitted at a time (default %d)", eval.DefaultInFlight),
	})
	for _, name := range []string{"base-url", "prices", "mcp-config"} {
		_ = cmd.Flags().MarkHidden(name)
	}
	return cmd
}

func (a *app) fleetWorkerCommand(queue Queue) *cobra.Command {
	var flags agentFlags
	var slots int
	var presets, commands []string
	cmd := &cobra.Command{
		Use:   "worker --workspace DIR [flags]",
		Short: "Make attempts with this machine's keys and clone",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			own, err := flags.options(a.env)
			switch {
			case err != nil:
				return err
			case own.Workspace == "":
				return usage("give --workspace a clone of the repository, with the commits that the tasks start from")
			}
			var agents []outside.Agent
			for _, name := range presets {
				agent, err := outside.Named(name)
				if err != nil {
					return usage("--agent: %w", err)
				}
				agents = append(agents, agent)
			}
			for _, command := range commands {
				agents = append(agents, outside.Agent{Command: command})
			}
			return a.fleetWork(cmd.Context(), queue, own, agents, slots)
		},
	}
	flags.registerWorkspace(cmd, "this machine's clone; it is only read")
	countFlag(cmd, &slots, "jobs", 4, eval.MaxJobs, "make `N` attempts at a time")
	cmd.Flags().StringArrayVar(&presets, "agent", nil, "accept evals of this `preset`, which gets its key and the network")
	cmd.Flags().StringArrayVar(&commands, "agent-cmd", nil, "accept evals of exactly this `command`")
	flags.add(cmd, config.WorkerFlags)
	reword(cmd, map[string]string{
		"base-url":   "the `URL` of an OpenAI-compatible host, for evals with --provider openai",
		"sandbox":    "auto (default), require or off; an eval can only ask for more",
		"allow-exec": "accept evals that let the model run commands",
		"allow-net":  "accept evals that let commands use the network",
	})
	return cmd
}

func (a *app) fleetWork(ctx context.Context, queue Queue, own protocol.Options, agents []outside.Agent, slots int) (err error) {
	worker, err := eval.NewWorker(ctx, a.machine(), own, agents)
	if err != nil {
		return asUsage(err)
	}
	defer func() { err = errors.Join(err, worker.Close()) }()
	if err := queue.Connect(ctx, a.env.Get("TEMPORAL_API_KEY")); err != nil {
		return asUsage(err)
	}
	defer queue.Close()
	fmt.Fprintf(a.stderr, "Waiting for attempts, %d at a time. Ctrl-C hands them back.\n", slots)
	return queue.Work(ctx, slots, worker.Run)
}
