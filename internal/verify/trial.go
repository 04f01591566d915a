package verify

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"

	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

// Trial gathers the evidence on one change. Its methods may be called from any goroutine.
type Trial struct {
	id    string // sets its side runs apart in the suite's memory
	suite *Suite
	run   *snapshot.Run
	emit  func(protocol.Payload)
	// inCopies means that the change was made already, and nothing runs in the workspace.
	inCopies bool

	ctx      context.Context // of the baseline
	cancel   context.CancelFunc
	start    sync.Once
	done     chan struct{} // closed once baseline and first are final
	baseline *outcome      // nil if there is none
	first    snapshot.Tree // as the baseline left it
	hinted   sync.Map

	turn    sync.Mutex // held while tests run after the baseline; guards the rest
	current snapshot.Tree
	unseen  int      // the run's count, when the tests last ran
	seenRed []string // the original tests that failed in some iteration
}

// Begin starts the trial of a run. emit may be called from another goroutine,
// until [Trial.Close] returns.
func (s *Suite) Begin(ctx context.Context, run *snapshot.Run, emit func(protocol.Payload)) *Trial {
	// Between runs, the user may have mended what was wrong outside the tree.
	s.forget(func(o *outcome) bool { return o.cause.Hint != "" || o.aborted != "" })
	t := &Trial{id: rand.Text(), suite: s, run: run, emit: emit, done: make(chan struct{})}
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t
}

// BeginAfter is [Suite.Begin] for a change that is in the workspace already. Every
// test then runs in a copy, so that the workspace stays as it is.
func (s *Suite) BeginAfter(ctx context.Context, change *snapshot.Run, emit func(protocol.Payload)) *Trial {
	t := s.Begin(ctx, change, emit)
	t.inCopies = true
	return t
}

// StartBaseline starts to test the tree as it is before any change, unless that
// has begun.
func (t *Trial) StartBaseline() {
	t.start.Do(func() {
		go func() {
			defer close(t.done)
			t.look(t.ctx)
			if !t.suite.config.NoBaseline {
				t.testBaseline()
			}
			t.first = t.current
		}()
	})
}

// SkipBaseline does without one, unless it has begun.
func (t *Trial) SkipBaseline() { t.start.Do(func() { close(t.done) }) }

func (t *Trial) testBaseline() {
	job := job{argv: t.suite.test, announce: t.announcer(0, "", t.suite.config.Test)}
	job.atBase = len(t.run.Changes()) > 0 // as when a hook ran first
	o, reused, err := t.test(t.ctx, job)
	if err != nil {
		return
	}
	t.baseline = o
	t.emit(protocol.VerifyBaseline{VerifyResult: o.event(0, reused)})
	t.hint(o)
}

// AwaitBaseline returns once the tree may be changed.
func (t *Trial) AwaitBaseline(ctx context.Context) error {
	t.StartBaseline()
	select {
	case <-t.done:
		return t.ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// finishedBaseline returns the baseline if it is known by now, or nil.
func (t *Trial) finishedBaseline() *outcome {
	select {
	case <-t.done:
		return t.baseline
	default:
		return nil
	}
}

// Blocked says why the run cannot go on, as far as is known by now, or is empty.
func (t *Trial) Blocked() string {
	if baseline := t.finishedBaseline(); baseline != nil && baseline.cause.Download {
		return baseline.cause.Hint
	}
	return ""
}

// Close ends a baseline that is still running, and waits for it.
func (t *Trial) Close() {
	t.cancel()
	t.SkipBaseline()
	<-t.done
}

// Forget makes the tests run again, even on a tree that they have run on.
func (t *Trial) Forget() { t.suite.forget(func(*outcome) bool { return true }) }

// takeTurn waits for the baseline and for other tests, and looks at the tree.
func (t *Trial) takeTurn(ctx context.Context) (release func(), err error) {
	if err := t.AwaitBaseline(ctx); err != nil {
		return nil, err
	}
	t.turn.Lock()
	if unseen := t.run.Unseen(); unseen != t.unseen {
		// A command may have built or installed what was missing, in an ignored folder.
		t.unseen = unseen
		t.suite.forget((*outcome).red)
	}
	t.look(ctx)
	return t.turn.Unlock, nil
}

// Verify tests the tree as it is now, and judges the change. Unless ctx ends, it
// emits exactly one verify.result.
func (t *Trial) Verify(ctx context.Context, iteration int) (Verdict, error) {
	release, err := t.takeTurn(ctx)
	if err != nil {
		return Verdict{}, err
	}
	defer release()
	r := &round{Trial: t, iteration: iteration, sideRuns: map[string]*sideRun{}}
	defer r.stopSideRuns()
	if err := r.study(ctx); err != nil {
		return Verdict{}, err
	}
	r.anticipate(ctx)
	if err := r.testNow(ctx); err != nil {
		return Verdict{}, err
	}
	if why := t.Blocked(); why != "" && r.now.red() {
		return Verdict{Status: protocol.StatusBlocked, Proof: protocol.ProofNone, Reason: why}, nil
	}
	if err := r.examine(ctx); err != nil {
		return Verdict{}, err
	}
	for {
		v, need := decide(r.evidence)
		switch need {
		case protocol.ProbeOriginalTests:
			err = r.tryOriginals(ctx)
		case protocol.ProbeOldCode:
			err = r.tryOldCode(ctx)
		default:
			r.lookAgain(ctx)
			return r.explain(v), nil
		}
		if err != nil {
			return Verdict{}, err
		}
	}
}

// round is one call of [Trial.Verify].
type round struct {
	*Trial
	evidence
	iteration int
	studied   string // the fingerprint of the tree that changes describes
	changes   *changeSet
	sideRuns  map[string]*sideRun // by key
	command   string              // whose outcome now is
	flaky     []string            // sentences
	copyWorks bool                // tests have passed in a copy
	warnings  []string            // from copies
	savedLate []string            // files that changed during the side runs
}

// study gathers what can be known of the change without running anything.
func (r *round) study(ctx context.Context) (err error) {
	r.studied = r.current.Fingerprint
	r.changes, err = r.classifyChanges(ctx)
	if err != nil {
		return err
	}
	r.evidence = evidence{
		allowTestEdits: r.suite.config.AllowTestEdits,
		knownFailures:  r.suite.config.KnownFailures,
		changed:        len(r.changes.files)+len(r.changes.unkept) > 0,
		testsChanged:   len(r.changes.where(isTests)) > 0,
		touched:        r.changes.paths(isTouched),
		waived:         r.changes.paths(isWaived),
		mayChange:      r.suite.mayChange.coverage(r.changes.survey),
		edited:         r.changes.edited,
		wrote:          r.changes.wrote,
		before:         r.baseline,
		now:            r.now,
	}
	return nil
}

// examine gathers what matters only once the tests pass.
func (r *round) examine(ctx context.Context) error {
	if r.current.Fingerprint != r.studied {
		if err := r.study(ctx); err != nil {
			return err
		}
	}
	if !r.passes(r.now) {
		r.seenRed = append(r.seenRed, slices.DeleteFunc(r.now.failures(), r.changes.wrote)...)
		return nil
	}
	failing := slices.Concat(r.baseline.failures(), r.seenRed)
	r.suspicions = r.changes.suspicions(r.baseline.red() || len(failing) > 0, failing)
	r.deleted = r.changes.deletedTests()
	r.unkept = r.changes.unkeptTests()
	r.testsAdded = r.changes.mayAddTests(r.baseline, r.now)
	return nil
}

// lookAgain notes what was saved after the suite had ended.
func (r *round) lookAgain(ctx context.Context) {
	if len(r.sideRuns) == 0 {
		return
	}
	judged := r.current
	r.look(ctx)
	for _, c := range r.current.Since(judged) {
		r.savedLate = append(r.savedLate, c.Path)
	}
}

// hint tells the user, once, that the sandbox may be to blame.
func (t *Trial) hint(o *outcome) {
	if o.cause.Hint == "" {
		return
	}
	if _, told := t.hinted.LoadOrStore(o.cause.Hint, true); !told {
		t.emit(protocol.Notice{Level: protocol.Warn, Message: o.cause.Hint})
	}
}
