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
	"github.com/helixcoder/helix/protocol"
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
	id, err := fleetID(e.entries[0].Store)
	e.runner.Jobs = cmp.Or(e.request.Jobs, DefaultInFlight)
	e.runner.Attempt = func(ctx context.Context, job attempt.Job) (attempt.Result, error) {
		// With a cap on the attempt, a worker that has no price for the model refuses it.
		job.Options.MaxCost = cmp.Or(job.Options.MaxCost, e.request.MaxTotalCost)
		result, err := queue.Attempt(ctx, id, job)
		if err == nil && job.Varied() && !result.Varied && !result.Record.Error {
			return attempt.Result{}, errors.New("a worker is too old to know of agents, instructions and images: upgrade every helix-fleet on this queue")
		}
		return result, err
	}
	return err
}

// planForFleet ties every task to a commit, which is all that workers share.
func (e *Evaluation) planForFleet(ctx context.Context) error {
	settings := e.request.Settings
	s, err := e.loadSuite(&settings)
	if err != nil {
		return err
	}
	settings.Isolate = true
	settings.Jobs = 1
	variants, err := e.variants(settings)
	if err != nil {
		return err
	}
	// Nothing runs on this machine, so it need not be able to sandbox.
	if err := e.openHost(ctx, protocol.Options{Workspace: variants[0].Options.Workspace, Sandbox: "off"}, variants); err != nil {
		return err
	}
	source := e.host.Source
	if _, err := source.Commit(ctx, "HEAD"); err != nil {
		return fmt.Errorf("workers start from a commit, but %w", err)
	}
	if changes, _ := (git.Repo{Dir: source.Dir()}).Run(ctx, "status", "--porcelain", "--untracked-files=no"); changes != "" {
		e.machine.Warn("workers start from HEAD, without your uncommitted changes")
	}
	for _, variant := range variants {
		variant.Options.BaseURL, variant.Options.Prices, variant.Options.MCPConfig = "", "", ""
		// Prices are each worker's own.
		if err := variant.checkCap(e.request.MaxTotalCost, true); err != nil {
			return variant.blame(err)
		}
		if err := e.plan(ctx, s, variant); err != nil {
			return err
		}
	}
	// These may be committed, and a worker cannot tell which of its files they are.
	secret := []string{disk.Resolve(e.machine.Env.Abs(e.request.Suite))}
	for _, file := range privateInstructions(variants) {
		secret = append(secret, disk.Resolve(file))
	}
	for _, entry := range e.entries {
		for i := range entry.Plan.Tasks {
			task := &entry.Plan.Tasks[i]
			task.Exclude = slices.Concat(task.Exclude, checkout.Below(filepath.Join(source.Dir(), task.Dir), secret))
		}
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
