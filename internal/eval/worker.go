package eval

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/outside"
	"github.com/helixcoder/helix/protocol"
)

// Worker makes a queue's attempts with this machine's keys and clone.
type Worker struct {
	machine Machine
	own     protocol.Options
	agents  []outside.Agent
	host    *attempt.Host
}

// NewWorker returns a worker, which the caller closes. Its own options are the
// most that a job can ask for, and agents the only outside ones that it runs: each
// holds one of its keys, with the network.
func NewWorker(ctx context.Context, machine Machine, own protocol.Options, agents []outside.Agent) (_ *Worker, err error) {
	if own.Workspace, err = machine.Env.Workspace(own.Workspace); err != nil {
		return nil, err
	}
	host, err := machine.Host(ctx, own)
	if err != nil {
		return nil, err
	}
	host.Client = machine.Connect(machine.Env, false)
	return &Worker{machine, own, agents, host}, nil
}

// Close removes the worker's copies.
func (w *Worker) Close() error { return w.host.Source.Close() }

// Run makes one attempt, or refuses it.
func (w *Worker) Run(ctx context.Context, job attempt.Job) (attempt.Result, error) {
	_, missing := w.host.Source.Commit(context.WithoutCancel(ctx), job.Task.Base)
	if err := cmp.Or(missing, w.adopt(&job)); err != nil {
		name, _ := os.Hostname()
		refusal := attempt.Fault(job, fmt.Errorf("the worker on %s: %w", name, err))
		// Or this worker would race through the queue, and fail all of it.
		refusal.Record.Permanent = true
		return refusal, nil
	}
	result, err := w.host.Run(ctx, job)
	if err == nil {
		fmt.Fprintf(w.machine.Stderr, "%-5s %s (sample %d)\n", result.Record.Outcome(), text.Line(job.Variant+" "+job.Task.ID, 100), job.Sample)
	}
	return result, err
}

// adopt makes a job this worker's, and checks that it has a key and a host for it.
func (w *Worker) adopt(job *attempt.Job) (err error) {
	job.InPlace = false
	if job.Options, err = config.WorkerCeiling(w.own).Apply(job.Options); err != nil {
		return err
	}
	if !job.Agent.IsHelix() && !slices.Contains(w.agents, job.Agent) {
		return fmt.Errorf("it was not started with --agent or --agent-cmd for %s", job.Agent)
	}
	endpoint, err := w.host.ReachJob(*job)
	if err == nil && job.Options.MaxCost > 0 && !job.Agent.ReportsCost() && !endpoint.Info.Priced {
		return fmt.Errorf("a limit on cost cannot be kept, since it has no price for what %s uses", job.Agent)
	}
	return err
}
