package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/eval"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/protocol"
)

func (a *app) fleetWorkerCommand(queue Queue) *cobra.Command {
	var flags agentFlags
	var slots int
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
			case slots < 1 || slots > eval.MaxJobs:
				return usage("--jobs must be from 1 to %d", eval.MaxJobs)
			}
			return a.fleetWork(cmd.Context(), queue, own, slots)
		},
	}
	set := cmd.Flags()
	flags.registerWorkspace(cmd, "this machine's clone; it is only read")
	set.IntVar(&slots, "jobs", 4, "make `N` attempts at a time")
	set.StringVar(&flags.BaseURL, "base-url", "", "the `URL` of an OpenAI-compatible host, for evals with --provider openai")
	set.StringVar(&flags.Prices, "prices", "", "a JSON `file` of prices, over the built-in table")
	set.StringVar(&flags.MCPConfig, "mcp-config", "", "a JSON `file` of MCP servers")
	set.StringVar(&flags.Sandbox, "sandbox", "", "auto (default), require or off; an eval can only ask for more")
	set.BoolVar(&flags.AllowExec, "allow-exec", false, "accept evals that let the model run commands")
	set.BoolVar(&flags.AllowNet, "allow-net", false, "accept evals that let commands use the network")
	return cmd
}

func (a *app) fleetWork(ctx context.Context, queue Queue, own protocol.Options, slots int) (err error) {
	if own.Workspace, err = a.env.Workspace(own.Workspace); err != nil {
		return usageError{err}
	}
	host, err := a.evalHost(ctx, own)
	if err != nil {
		return asUsage(err)
	}
	defer func() { err = errors.Join(err, host.Source.Close()) }()
	host.Client = a.connect(engine.Config{})
	if err := queue.Connect(ctx, a.env.Get("TEMPORAL_API_KEY")); err != nil {
		return asUsage(err)
	}
	defer queue.Close()
	fmt.Fprintf(a.stderr, "Waiting for attempts, %d at a time. Ctrl-C hands them back.\n", slots)
	return queue.Work(ctx, slots, func(ctx context.Context, job attempt.Job) (attempt.Result, error) {
		_, missing := host.Source.Commit(context.WithoutCancel(ctx), job.Task.Base)
		if err := cmp.Or(missing, a.adopt(&job, own)); err != nil {
			// Or this worker would race through the queue, and fail all of it.
			machine, _ := os.Hostname()
			refusal := attempt.Fault(job, fmt.Errorf("the worker on %s: %w", machine, err))
			refusal.Record.Permanent = true
			return refusal, nil
		}
		result, err := host.Run(ctx, job)
		if err == nil {
			fmt.Fprintf(a.stderr, "%-5s %s (sample %d)\n", result.Record.Outcome(), text.Line(job.Task.ID, 100), job.Sample)
		}
		return result, err
	})
}

// adopt puts a job under this worker's own options: whoever submits it cannot
// choose where the worker's keys go, or weaken its sandbox.
func (a *app) adopt(job *attempt.Job, own protocol.Options) error {
	o := &job.Options
	switch {
	case o.AllowExec && !own.AllowExec:
		return errors.New("it was not started with --allow-exec")
	case o.AllowNet && !own.AllowNet:
		return errors.New("it was not started with --allow-net")
	}
	job.InPlace, o.Session, o.Continue, o.Expose = false, "", false, nil
	if o.BaseURL, o.Prices, o.MCPConfig = "", own.Prices, own.MCPConfig; o.Provider == "openai" {
		o.BaseURL = own.BaseURL
	}
	if o.Sandbox != "require" {
		o.Sandbox = own.Sandbox
	}
	trial := *o
	trial.Workspace = own.Workspace
	settings, err := a.resolve(trial)
	if err == nil {
		_, err = a.env.Endpoint(settings)
	}
	return err
}
