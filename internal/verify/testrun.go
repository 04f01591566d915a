package verify

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

// job is a run of the tests on the tree as it is.
type job struct {
	argv     []string
	tests    []string // none: all
	again    bool     // it is a second try, so the first is not reused for it
	atBase   bool     // in a copy without the change
	announce func()   // may be nil
}

func (j job) key(tree snapshot.Tree) string {
	return fmt.Sprintf("%q %q %t %t %s", j.argv, j.tests, j.again, j.atBase, tree.Fingerprint)
}

func (t *Trial) announcer(iteration int, kind protocol.ProbeKind, command string) func() {
	return func() {
		t.emit(protocol.VerifyStarted{Iteration: iteration, Kind: kind, Command: t.suite.tidy(command)})
	}
}

// look sets the current tree. One that cannot be read is like no other.
func (t *Trial) look(ctx context.Context) {
	tree, err := t.suite.config.Store.Look(ctx)
	if err != nil {
		tree.Fingerprint = rand.Text()
	}
	t.current = tree
}

// test does a job, unless it has been done on this tree. A result is remembered
// only if nothing but the command's own output changed meanwhile.
func (t *Trial) test(ctx context.Context, j job) (o *outcome, reused bool, err error) {
	s := t.suite
	before := t.current
	if o := s.recall(j.key(before)); o != nil {
		return o, true, nil
	}
	if err := ctx.Err(); err != nil {
		return nil, false, err
	}
	if j.announce != nil {
		j.announce()
	}
	if t.inCopies || j.atBase {
		o, err = s.runInCopy(ctx, variant{run: t.run, revertAll: j.atBase}, j.argv, j.tests, func() {})
	} else {
		o, err = s.execute(ctx, s.workspace(), j.argv, j.tests)
	}
	if err != nil {
		return nil, false, err
	}
	t.look(ctx)
	for _, c := range t.current.Since(before) {
		var believed, certain bool
		if !t.inCopies {
			believed, certain = s.takeAsOutput(c)
		}
		o.unsettled = o.unsettled || !believed
		if !certain && !c.Added {
			o.rewritten = append(o.rewritten, c.Path)
		}
	}
	if !o.unsettled {
		s.remember(j.key(before), o)
		s.remember(j.key(t.current), o)
	}
	return o, false, nil
}

// testSettled is [Trial.test], done once more if a file was saved while it ran.
func (t *Trial) testSettled(ctx context.Context, j job) (o *outcome, reused bool, err error) {
	o, reused, err = t.test(ctx, j)
	if err == nil && o.unsettled {
		message := "files changed while the tests ran, so they run again"
		t.emit(protocol.Notice{Level: protocol.Info, Message: message})
		j.announce = nil
		return t.test(ctx, j)
	}
	return o, reused, err
}

// testNow sets r.now to the outcome of the quick test if that is red, or else of the suite.
func (r *round) testNow(ctx context.Context) (err error) {
	s := r.suite
	whole := job{argv: s.test, announce: r.announcer(r.iteration, "", s.config.Test)}
	reused := false
	if s.quick != nil && s.recall(whole.key(r.current)) == nil {
		r.command = s.config.QuickTest
		r.now, reused, err = r.testSettled(ctx, job{argv: s.quick, announce: r.announcer(r.iteration, protocol.ProbeQuick, r.command)})
		if err != nil {
			return err
		}
		r.report(protocol.ProbeQuick, r.now, reused)
	}
	if r.now == nil || r.passes(r.now) {
		r.command = s.config.Test
		r.now, reused, err = r.testSettled(ctx, whole)
		if err != nil {
			return err
		}
		if err := r.retry(ctx); err != nil {
			return err
		}
	}
	r.emit(r.now.event(r.iteration, reused && r.flaky == nil))
	r.hint(r.now)
	return nil
}

func (r *round) report(kind protocol.ProbeKind, o *outcome, reused bool) {
	r.emit(protocol.VerifyProbe{VerifyResult: o.event(r.iteration, reused), Kind: kind})
}

// retry tries newly red tests once more. If they turn, the whole suite must pass
// too: a test that fails only after others is broken, not flaky.
func (r *round) retry(ctx context.Context) error {
	suspects := r.unexcused(r.now)
	if !r.mayBeFlaky(suspects) {
		return nil
	}
	second := job{argv: r.suite.test, tests: suspects, again: true, announce: r.announcer(r.iteration, protocol.ProbeRetry, r.command)}
	o, reused, err := r.testSettled(ctx, second)
	if err == nil && o.narrowed && len(r.unexcused(o)) == 0 {
		r.report(protocol.ProbeRetry, o, reused)
		second.tests = nil
		o, reused, err = r.testSettled(ctx, second)
	}
	if err != nil {
		return err
	}
	r.report(protocol.ProbeRetry, o, reused)
	if o.narrowed || !r.passes(o) {
		return nil
	}
	r.now = o
	if !o.unsettled {
		r.suite.remember(job{argv: r.suite.test}.key(r.current), o)
	}
	r.flaky = []string{"The test command failed once and then passed on the same tree, so it is flaky."}
	if len(suspects) > 0 {
		r.flaky = []string{"These tests are flaky: they failed once and then passed on the same tree: " + text.List(suspects, 10) + "."}
	}
	return nil
}

// mayBeFlaky reports whether all that stands between the change and a green suite
// passed in the baseline.
func (r *round) mayBeFlaky(suspects []string) bool {
	now := r.now
	hasPlainCause := now.aborted != "" || now.unread != "" || now.cause.Hint != "" || len(now.Unbuilt) > 0
	if r.baseline == nil || !r.changed || r.passes(now) || hasPlainCause {
		return false
	}
	if len(suspects) == 0 || !r.baseline.NamesAll() {
		return r.baseline.green()
	}
	return !slices.ContainsFunc(suspects, func(test string) bool { return r.baseline.status(test) != toolchain.Passed })
}
