package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/eval"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/workspace/checkout"
)

// defaultInFlight is how many attempts are submitted at a time.
const defaultInFlight = 64

// Queue carries attempts to workers. It is an interface only so that the helix
// binary does not link Temporal.
type Queue interface {
	Flags(*pflag.FlagSet)
	Connect(ctx context.Context, apiKey string) error
	Close()
	HasWorkers(context.Context) (bool, error)
	Attempt(ctx context.Context, eval string, job attempt.Job) (attempt.Result, error)
	Work(ctx context.Context, slots int, run func(context.Context, attempt.Job) (attempt.Result, error)) error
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
			switch err := flags.check(cmd, a.env); {
			case err != nil:
				return err
			case flags.suite == "" || flags.Workspace == "":
				return usage("give --suite, and --workspace with a clone of the repository that the workers have")
			case flags.BaseURL+flags.Prices+flags.MCPConfig != "":
				return usage("--base-url, --prices and --mcp-config are each worker's own: give them to `helix-fleet worker`")
			}
			return a.fleetEval(cmd.Context(), queue, &flags)
		},
	}
	flags.register(cmd)
	for name, help := range map[string]string{
		"suite": "the JSON `file` of tasks", "workspace": "a clone of the repository that the workers have",
		"jobs": fmt.Sprintf("keep `N` attempts submitted at a time (default %d)", defaultInFlight),
	} {
		cmd.Flags().Lookup(name).Usage = help
	}
	for _, name := range []string{"base-url", "prices", "mcp-config"} {
		_ = cmd.Flags().MarkHidden(name)
	}
	return cmd
}

func (a *app) fleetEval(ctx context.Context, queue Queue, flags *evalFlags) error {
	e := &evaluation{app: a, flags: flags}
	defer e.close()
	if err := e.planForFleet(ctx); err != nil {
		return asUsage(err)
	}
	if err := queue.Connect(ctx, a.env.Get("TEMPORAL_API_KEY")); err != nil {
		return asUsage(err)
	}
	defer queue.Close()
	staffed, err := queue.HasWorkers(ctx)
	if err = cmp.Or(err, e.openOutputs()); err != nil {
		return asUsage(err)
	}
	if !staffed {
		a.warn("no worker is on this queue yet: the attempts wait for `helix-fleet worker`")
	}
	id, err := e.fleetID()
	if err != nil {
		return err
	}
	runner := eval.Runner{
		Attempt: func(ctx context.Context, job attempt.Job) (attempt.Result, error) {
			// With a cap on the attempt, a worker that has no price for the model refuses it.
			job.Options.MaxCost = cmp.Or(job.Options.MaxCost, flags.maxTotalCost)
			return queue.Attempt(ctx, id, job)
		},
		Jobs: cmp.Or(flags.settings.Jobs, defaultInFlight), MaxCost: flags.maxTotalCost, Store: e.store, Progress: a.stderr,
	}
	return e.finish(runner.Run(ctx, e.plan))
}

// planForFleet ties every task to a commit, which is all that workers share. It needs no key.
func (e *evaluation) planForFleet(ctx context.Context) error {
	o, err := e.flags.options(e.env)
	if err != nil {
		return err
	}
	resolved, err := e.resolve(o)
	if err != nil {
		return err
	}
	s, err := suite.Load(e.env.Abs(e.flags.suite))
	if err != nil {
		return err
	}
	settings := e.flags.settings
	settings.Name, settings.Options, settings.Isolate, settings.Jobs = filepath.Base(e.flags.suite), resolved.Options, true, 1
	settings.Options.BaseURL, settings.Options.Prices, settings.Options.MCPConfig = "", "", ""
	// Nothing runs on this machine, so it need not be able to sandbox.
	resolved.Sandbox = "off"
	if e.host, err = e.evalHost(ctx, resolved.Options, e.flags.suite, e.flags.out); err != nil {
		return err
	}
	e.cleanup = append(e.cleanup, e.host.Source.Close)
	if _, err := e.host.Source.Commit(ctx, "HEAD"); err != nil {
		return fmt.Errorf("workers start from a commit, but %w", err)
	}
	if changes, _ := (git.Repo{Dir: resolved.Workspace}).Run(ctx, "status", "--porcelain", "--untracked-files=no"); changes != "" {
		e.warn("workers start from HEAD, without your uncommitted changes")
	}
	if e.plan, err = eval.NewPlan(ctx, s, settings, e.host.Source); err != nil {
		return err
	}
	// The suite may be committed, and a worker cannot tell which of its files that is.
	file := []string{disk.Resolve(e.env.Abs(e.flags.suite))}
	for i := range e.plan.Tasks {
		task := &e.plan.Tasks[i]
		task.Exclude = slices.Concat(task.Exclude, checkout.Below(filepath.Join(resolved.Workspace, task.Dir), file))
	}
	return nil
}

// fleetID names the eval on the queue. It is kept in --out, so that a resume
// finds the attempts that went on while nobody was following them.
func (e *evaluation) fleetID() (string, error) {
	id := rand.Text()
	if e.store == nil {
		return id, nil
	}
	path := filepath.Join(e.store.Dir(), "fleet-id")
	kept, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return id, disk.Replace(path, []byte(id+"\n"), 0o600)
	}
	return strings.TrimSpace(string(kept)), err
}
