package eval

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

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/workspace/checkout"
)

// DefaultInFlight is how many attempts are on a queue at a time.
const DefaultInFlight = 64

// Queue carries attempts to workers. It is an interface only so that the helix
// binary does not link Temporal.
type Queue interface {
	Connect(ctx context.Context, apiKey string) error
	Close()
	HasWorkers(context.Context) (bool, error)
	Attempt(ctx context.Context, eval string, job attempt.Job) (attempt.Result, error)
	Work(ctx context.Context, slots int, run func(context.Context, attempt.Job) (attempt.Result, error)) error
}

// PrepareFleet is [Evaluation.Prepare] for attempts that the queue's workers
// make. It needs no key.
func (e *Evaluation) PrepareFleet(ctx context.Context, queue Queue) error {
	if err := e.planForFleet(ctx); err != nil {
		return err
	}
	if err := queue.Connect(ctx, e.machine.Env.Get("TEMPORAL_API_KEY")); err != nil {
		return err
	}
	e.onClose(func() error {
		queue.Close()
		return nil
	})
	staffed, err := queue.HasWorkers(ctx)
	if err != nil {
		return err
	}
	if err := e.openOutputs(); err != nil {
		return err
	}
	if !staffed {
		e.machine.Warn("no worker is on this queue yet: the attempts wait for `helix-fleet worker`")
	}
	id, err := fleetID(e.runner.Store)
	e.runner.Jobs = cmp.Or(e.request.Jobs, DefaultInFlight)
	e.runner.Attempt = func(ctx context.Context, job attempt.Job) (attempt.Result, error) {
		// With a cap on the attempt, a worker that has no price for the model refuses it.
		job.Options.MaxCost = cmp.Or(job.Options.MaxCost, e.request.MaxTotalCost)
		return queue.Attempt(ctx, id, job)
	}
	return err
}

// planForFleet ties every task to a commit, which is all that workers share.
func (e *Evaluation) planForFleet(ctx context.Context) error {
	settings := e.request.Settings
	resolved, err := e.machine.Env.ResolveFolder(settings.Options)
	if err != nil {
		return err
	}
	s, err := e.loadSuite(&settings)
	if err != nil {
		return err
	}
	settings.Options = resolved.Options
	settings.Options.BaseURL, settings.Options.Prices, settings.Options.MCPConfig = "", "", ""
	settings.Isolate = true
	settings.Jobs = 1
	// Nothing runs on this machine, so it need not be able to sandbox.
	resolved.Sandbox = "off"
	if e.host, err = e.machine.Host(ctx, resolved.Options, e.request.Suite, e.request.Out); err != nil {
		return err
	}
	e.onClose(e.host.Source.Close)
	if _, err := e.host.Source.Commit(ctx, "HEAD"); err != nil {
		return fmt.Errorf("workers start from a commit, but %w", err)
	}
	if changes, _ := (git.Repo{Dir: resolved.Workspace}).Run(ctx, "status", "--porcelain", "--untracked-files=no"); changes != "" {
		e.machine.Warn("workers start from HEAD, without your uncommitted changes")
	}
	if e.plan, err = NewPlan(ctx, s, settings, e.host.Source); err != nil {
		return err
	}
	// The suite may be committed, and a worker cannot tell which of its files that is.
	file := []string{disk.Resolve(e.machine.Env.Abs(e.request.Suite))}
	for i := range e.plan.Tasks {
		task := &e.plan.Tasks[i]
		task.Exclude = slices.Concat(task.Exclude, checkout.Below(filepath.Join(resolved.Workspace, task.Dir), file))
	}
	return nil
}

// fleetID names the eval on the queue. It is kept in the store, if there is one,
// so that a resume finds the attempts that went on while nobody followed them.
func fleetID(store *Store) (string, error) {
	id := rand.Text()
	if store == nil {
		return id, nil
	}
	path := filepath.Join(store.Dir(), "fleet-id")
	kept, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return id, disk.Replace(path, []byte(id+"\n"), 0o600)
	}
	return strings.TrimSpace(string(kept)), err
}
