package workbench

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/tools/hooks"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workbench/brief"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

// Run is one run's hold on a bench: the record of what it changes, and the
// evidence on that.
type Run struct {
	bench       *Bench
	options     protocol.Options
	emit        func(protocol.Payload)
	snapshot    *snapshot.Run
	trial       *verify.Trial // nil if the run is not verified
	status      *brief.Status // nil unless the run has a brief
	seen        *tools.Seen
	toldRed     atomic.Bool // the model knows which tests failed before its change
	hooks       *hooks.Runner
	halted      atomic.Pointer[string] // why a hook ended the run
	working     atomic.Bool            // the baseline has started, or would have
	stoppedJobs bool                   // at the last Rest

	mu         sync.Mutex
	byHooks    []string // the files that a hook changed first
	unrecorded error
	verified   bool
}

// Changes is what a run has done to the workspace.
type Changes struct {
	Files []string // never nil
	// ByModel says that not all of those are the work of hooks.
	ByModel bool
	// Caveats are sentences on what the record and the tests do not cover.
	Caveats []string
	// Unrecorded is the latest failure to snapshot a change, as on a full disk.
	Unrecorded error
}

// Begin starts a run. emit may be called from another goroutine, until [Run.Close] returns.
func (b *Bench) Begin(ctx context.Context, session, id string, emit func(protocol.Payload)) *Run {
	r := &Run{bench: b, options: b.config.Settings.Options, emit: emit, snapshot: b.Snapshots.Begin(session, id)}
	r.hooks = r.newHooks(session)
	r.snapshot.Watch(r.jobsAtWork)
	if b.suite != nil {
		r.trial = b.suite.Begin(ctx, r.snapshot, emit)
	}
	return r
}

// StartBaseline tests the untouched tree in the background. Without it, that
// waits for the first change.
func (r *Run) StartBaseline() {
	r.working.Store(true)
	if r.trial != nil {
		r.trial.StartBaseline()
	}
}

// Close ends a baseline that is still running, and the watch on background commands.
func (r *Run) Close() {
	r.settle(context.Background())
	if r.trial != nil {
		r.trial.Close()
	}
}

// Tools returns the tools for the run's conversation, which has been shown seen. ask opens its gates.
func (r *Run) Tools(seen *tools.Seen, ask func(context.Context, tools.Question) error) tools.Caller {
	r.seen = seen
	caller := tools.Caller{Box: r.bench.tools, Seen: seen, Ask: ask, Change: r.change, Hooks: r.hooks}
	if r.trial != nil {
		caller.RunTests = r.runTests
	}
	return caller
}

// OnlyTest runs the tests, or some of them, in a run that does nothing else.
func (r *Run) OnlyTest(ctx context.Context, tests []string) (report string, passed bool, err error) {
	if r.trial == nil {
		return "", false, errors.New("there are no tests to run: the session is read-only, or has no test command")
	}
	r.trial.SkipBaseline()
	return r.runTests(ctx, tests)
}

func (r *Run) runTests(ctx context.Context, tests []string) (report string, passed bool, err error) {
	if len(tests) == 0 {
		r.toldRed.Store(true) // the report names the older failures
	}
	if len(r.bench.jobs.Running()) > 0 {
		defer r.trial.Forget() // they may pass only thanks to the model's server
	}
	return r.trial.RunTests(ctx, tests)
}

// change runs a write after the baseline, which must see the tree untouched,
// and records it for undo.
func (r *Run) change(ctx context.Context, paths []string, do func() error) error {
	r.StartBaseline()
	if r.trial != nil {
		if err := r.trial.AwaitBaseline(ctx); err != nil {
			return err
		}
	}
	if why := r.Blocked(); why != "" {
		return errors.New(why)
	}
	if r.bench.isAttempt() {
		r.bench.sources() // while the project's files still say what it is called
	}
	var own error
	err := r.snapshot.Record(ctx, paths, func() error {
		own = do()
		return own
	})
	if err != nil && own == nil && ctx.Err() == nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.unrecorded = err
	}
	return err
}

// Blocked says why the run cannot go on, as far as is known by now, or is empty.
func (r *Run) Blocked() string {
	if why := r.halted.Load(); why != nil {
		return *why
	}
	if r.trial == nil {
		return ""
	}
	return r.trial.Blocked()
}

// Changes says what the run has done so far.
func (r *Run) Changes() Changes {
	r.mu.Lock()
	defer r.mu.Unlock()
	changes := Changes{Files: ChangedFiles(r.snapshot), Caveats: r.snapshot.Gaps(), Unrecorded: r.unrecorded}
	changes.ByModel = slices.ContainsFunc(changes.Files, func(path string) bool { return !slices.Contains(r.byHooks, path) })
	if r.verified && len(r.bench.jobs.Running()) > 0 {
		changes.Caveats = append(changes.Caveats, jobsRanCaveat)
	}
	if r.verified && r.bench.hidesFiles(r.bench.Policy) {
		changes.Caveats = append(changes.Caveats, "Files that a deny rule withholds are hidden from the tests too, so any test among them did not run.")
	}
	return changes
}

// Verify formats the run's files, and judges the workspace as it is now.
func (r *Run) Verify(ctx context.Context, iteration int) (verify.Verdict, error) {
	r.format(ctx)
	r.settle(ctx)
	unverified := verify.Verdict{Status: protocol.StatusOK, Proof: protocol.ProofNone}
	changed := len(r.snapshot.Changes()) > 0
	switch {
	case r.options.ReadOnly:
		unverified.Reason = "The run was read-only, so no tests ran."
	case r.trial == nil:
		unverified.Reason = "No tests were run, so the result is unverified."
		if changed {
			unverified.Risks = []string{"The changes are unverified: no tests were run."}
		}
	case r.options.Interactive && !changed:
		unverified.Reason = "Nothing was changed, so no tests ran."
	default:
		r.mu.Lock()
		r.verified = true
		r.mu.Unlock()
		verdict, err := r.trial.Verify(ctx, iteration)
		if r.stoppedJobs && verdict.Feedback != "" {
			verdict.Feedback += jobsStoppedNote
		}
		return verdict, err
	}
	return unverified, ctx.Err()
}

// ChangedFiles lists the paths that a run changed. It is never nil.
func ChangedFiles(run *snapshot.Run) []string {
	paths := []string{}
	for _, change := range run.Changes() {
		paths = append(paths, change.Path)
	}
	return paths
}

// Fingerprint names the tree as it is now. One that cannot be read is like no other.
func (r *Run) Fingerprint(ctx context.Context) string {
	tree, err := r.bench.Snapshots.Fingerprint(ctx)
	if err != nil {
		return rand.Text()
	}
	return tree
}

// TakeBack undoes all that the run has changed, and goes on recording.
func (r *Run) TakeBack(ctx context.Context) error {
	r.seen.Clear()
	r.toldRed.Store(false)
	undone, err := r.snapshot.TakeBack(ctx)
	if undone.Kept != "" {
		r.emit(protocol.Notice{Level: protocol.Warn, Message: "files that may exist nowhere else were kept in " + undone.Kept})
	}
	if err == nil && len(undone.Conflicts) > 0 {
		err = fmt.Errorf("something else has changed %s too", text.List(undone.Conflicts, 5))
	}
	return err
}
