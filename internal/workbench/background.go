package workbench

import (
	"context"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/sandbox"
)

const (
	jobsStoppedNote = "\n\nYour background commands were stopped before the tests ran: start them again if you need them."
	jobsRanCaveat   = "A background command was running during the tests, and what it writes from then on is not verified."
)

// startForModel starts a command of the model's in the background.
func (b *Bench) startForModel(c exec.Command, lookup bool) (*sandbox.Job, error) {
	if !lookup { // which passed no gate, so its ls must not be a file of the repository's
		c = b.withProjectPrograms(c)
	}
	box := b.modelSandbox().With(func(c *sandbox.Config) { c.ReadOnly = lookup })
	return b.jobs.Start(box, sandbox.Command{Argv: c.Argv, Dir: c.Dir, Env: c.Env, Stdin: c.Stdin}, b.config.Warn)
}

// jobsAtWork reports whether the run must record the time between its calls too.
// Until it has begun its work, a server from an earlier run is none of its business.
func (r *Run) jobsAtWork() bool { return r.working.Load() && len(r.bench.jobs.Running()) > 0 }

// Rest records what background commands have written. Unless a user is there to
// go on with them, it ends them first, so that the verdict is about files that no
// longer change, and tests that needed no server of the model's.
func (r *Run) Rest(ctx context.Context) {
	if !r.options.Interactive {
		r.stoppedJobs = len(r.bench.jobs.Running()) > 0
		r.bench.jobs.StopAll()
	}
	r.settle(ctx)
}

func (r *Run) settle(ctx context.Context) {
	if err := r.snapshot.Settle(ctx); err != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unrecorded = err
	}
}
