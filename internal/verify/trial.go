package verify

import (
	"context"
	"crypto/rand"
	"sync"

	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

// Trial gathers the evidence on one run. [Trial.Verify] is called from one
// goroutine at a time; the other methods, from any.
type Trial struct {
	suite *Suite
	run   *snapshot.Run
	emit  func(protocol.Payload)

	ctx      context.Context // of the baseline
	cancel   context.CancelFunc
	start    sync.Once
	done     chan struct{} // closed once baseline is final
	baseline *outcome      // nil if there is none

	probes map[string]*probed
	unseen int // the run's count, when the tests last ran
	hinted sync.Map
}

// Begin starts the trial of a run. emit may be called from another goroutine,
// until [Trial.Close] returns.
func (s *Suite) Begin(ctx context.Context, run *snapshot.Run, emit func(protocol.Payload)) *Trial {
	// Between runs, the user may have mended what was wrong outside the tree.
	s.forget(func(o *outcome) bool { return o.cause.Hint != "" || o.aborted != "" })
	t := &Trial{suite: s, run: run, emit: emit, done: make(chan struct{}), probes: map[string]*probed{}}
	t.ctx, t.cancel = context.WithCancel(ctx)
	return t
}

// StartBaseline starts to test the tree as it is before any change, unless that
// has begun.
func (t *Trial) StartBaseline() {
	t.start.Do(func() {
		if t.suite.config.NoBaseline || len(t.run.Changes()) > 0 {
			close(t.done)
			return
		}
		go func() {
			defer close(t.done)
			if o, reused, err := t.test(t.ctx, t.fingerprint(t.ctx), 0, ""); err == nil {
				t.baseline = o
				t.emit(protocol.VerifyBaseline{VerifyResult: o.event(0, reused)})
				t.hint(o)
			}
		}()
	})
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

// Blocked says why the run cannot go on, as far as is known by now, or is empty.
func (t *Trial) Blocked() string {
	select {
	case <-t.done:
		if t.baseline != nil && t.baseline.cause.Download {
			return t.baseline.cause.Hint
		}
	default:
	}
	return ""
}

// Close ends a baseline that is still running, and waits for it.
func (t *Trial) Close() {
	t.cancel()
	t.start.Do(func() { close(t.done) })
	<-t.done
}

// Verify tests the tree as it is now, and judges the run. Unless ctx ends, it
// emits exactly one verify.result.
func (t *Trial) Verify(ctx context.Context, iteration int) (Verdict, error) {
	if err := t.AwaitBaseline(ctx); err != nil {
		return Verdict{}, err
	}
	c := t.suite.config
	e := evidence{allowTestEdits: c.AllowTestEdits, knownFailures: c.KnownFailures, baseline: t.baseline, changed: len(t.run.Changes()) > 0}
	command, err := t.testNow(ctx, iteration, &e)
	if err != nil {
		return Verdict{}, err
	}
	if why := t.Blocked(); why != "" && e.now.red() {
		return Verdict{Status: protocol.StatusBlocked, Proof: protocol.ProofNone, Reason: why}, nil
	}
	var changes changeSet
	if e.passes(e.now) {
		if changes, err = t.classifyChanges(); err != nil {
			return Verdict{}, err
		}
		e.touched = changes.touched()
		e.testsAdded = changes.addTests(e.baseline, e.now)
		e.fresh = changes.wrote
	}
	caveats := changes.caveats()
	for {
		v, need := decide(e)
		if need == "" {
			return t.suite.explain(v, e, command, caveats), nil
		}
		p, err := t.probe(ctx, iteration, need, changes)
		if err != nil {
			return Verdict{}, err
		}
		caveats = append(caveats, p.warnings...)
		if need == protocol.ProbeOriginalTests {
			e.originals = p.outcome
		} else {
			e.oldCode = p.outcome
		}
	}
}

// testNow sets e.now, and returns the command whose outcome that is: the quick
// test if it is red, else the whole suite.
func (t *Trial) testNow(ctx context.Context, iteration int, e *evidence) (command string, err error) {
	s := t.suite
	if unseen := t.run.Unseen(); unseen != t.unseen {
		// A command may have built or installed what was missing, in an ignored folder.
		t.unseen = unseen
		s.forget((*outcome).red)
	}
	tree := t.fingerprint(ctx)
	reused := false
	if s.quick != nil && s.recall(tree) == nil {
		command = s.config.QuickTest
		if e.now, reused, err = t.test(ctx, tree, iteration, protocol.ProbeQuick); err != nil {
			return "", err
		}
		t.emit(protocol.VerifyProbe{VerifyResult: e.now.event(iteration, reused), Kind: protocol.ProbeQuick})
	}
	if e.now == nil || e.passes(e.now) {
		command = s.config.Test
		if e.now, reused, err = t.test(ctx, tree, iteration, ""); err != nil {
			return "", err
		}
	}
	t.emit(e.now.event(iteration, reused))
	t.hint(e.now)
	return command, nil
}

// test runs the suite or the quick test in the workspace, unless it has been run
// on this tree. What it writes itself does not make the tree another.
func (t *Trial) test(ctx context.Context, tree string, iteration int, kind protocol.ProbeKind) (o *outcome, reused bool, err error) {
	s := t.suite
	if o := s.recall(string(kind) + tree); o != nil {
		return o, true, nil
	}
	argv, command := s.test, s.config.Test
	if kind == protocol.ProbeQuick {
		argv, command = s.quick, s.config.QuickTest
	}
	if err := ctx.Err(); err != nil {
		return nil, false, err
	}
	t.emit(protocol.VerifyStarted{Iteration: iteration, Kind: kind, Command: s.tidy(command)})
	if o, err = s.execute(ctx, place{dir: s.config.Workspace, sandbox: s.config.Sandbox}, argv); err != nil {
		return nil, false, err
	}
	s.remember(string(kind)+tree, o)
	if after := t.fingerprint(ctx); after != tree {
		s.remember(string(kind)+after, o)
	}
	return o, false, nil
}

// fingerprint names the tree. One that cannot be read is like no other.
func (t *Trial) fingerprint(ctx context.Context) string {
	if tree, err := t.suite.config.Store.Fingerprint(ctx); err == nil {
		return tree
	}
	return rand.Text()
}

// hint tells the user, once, that the sandbox may be to blame.
func (t *Trial) hint(o *outcome) {
	if _, told := t.hinted.LoadOrStore(o.cause.Hint, true); !told && o.cause.Hint != "" {
		t.emit(protocol.Notice{Level: protocol.Warn, Message: o.cause.Hint})
	}
}
