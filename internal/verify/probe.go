package verify

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// probe is a run of some tests on a variant of the tree.
type probe struct {
	kind protocol.ProbeKind
	variant
	tests []string // none: all
	again bool     // it is a second try
}

// sideRun is a probe that has been started.
type sideRun struct {
	cancel       context.CancelFunc
	copied, done chan struct{}
	outcome      *outcome // nil if it was cancelled
}

func (t *Trial) probeKey(p probe) string {
	return fmt.Sprintf("%s %s %q %t", t.id, p.key(), p.tests, p.again)
}

// startProbe returns the side run of a probe, and starts it if there is none yet.
func (r *round) startProbe(ctx context.Context, p probe) *sideRun {
	key := r.probeKey(p)
	if run, ok := r.sideRuns[key]; ok {
		return run
	}
	run := &sideRun{copied: make(chan struct{}), done: make(chan struct{})}
	ctx, run.cancel = context.WithCancel(ctx)
	r.sideRuns[key] = run
	go func() {
		defer close(run.done)
		if o, err := r.suite.runInCopy(ctx, p.variant, r.suite.test, p.tests, func() { close(run.copied) }); err == nil {
			run.outcome = o
		}
	}()
	return run
}

// stopSideRuns ends those that turned out not to be needed.
func (r *round) stopSideRuns() {
	for _, run := range r.sideRuns {
		run.cancel()
	}
	for _, run := range r.sideRuns {
		<-run.done
	}
}

// knownOutcome returns that of a probe which need not run, or nil.
func (t *Trial) knownOutcome(p probe) *outcome {
	if p.isBaseline() && t.baseline != nil {
		return t.baseline
	}
	return t.suite.recall(t.probeKey(p))
}

// try returns the outcome of a probe, and reports it.
func (r *round) try(ctx context.Context, p probe) (*outcome, error) {
	o := r.knownOutcome(p)
	reused := o != nil
	if !reused {
		r.announcer(r.iteration, p.kind, r.command)()
		run := r.startProbe(ctx, p)
		<-run.done
		if run.outcome == nil {
			return nil, context.Cause(ctx)
		}
		o = run.outcome
		r.suite.remember(r.probeKey(p), o)
	}
	r.report(p.kind, o, reused)
	r.warnings = append(r.warnings, o.warnings...)
	ranInCopy := o != r.baseline
	r.copyWorks = r.copyWorks || ranInCopy && o.green()
	return o, nil
}

// anticipate starts the side runs that a green suite would call for, so that they
// run beside it. Only a full sandbox without a network keeps them apart.
func (r *round) anticipate(ctx context.Context) {
	c := r.suite.config
	isolated := c.Sandbox.Level() == sandbox.Full && !c.AllowNet
	nearTimeout := r.baseline != nil && r.baseline.duration > c.Timeout/4
	if !isolated || nearTimeout || c.QuickTest != "" || runtime.NumCPU() < 2 {
		return
	}
	var probes []probe
	if len(r.touched) > 0 {
		probes = append(probes, r.originalsProbe())
	}
	if !r.baseline.red() && r.changes.mayAddTests(r.baseline, nil) {
		probes = append(probes, r.oldCodeProbe())
	}
	for _, p := range probes {
		if r.knownOutcome(p) == nil {
			r.startProbe(ctx, p)
		}
	}
	// The suite must not write to the workspace while that is being copied.
	for _, run := range r.sideRuns {
		<-run.copied
	}
}

// originalsProbe runs the tests that changed, and those that were to be fixed.
func (r *round) originalsProbe() probe {
	p := probe{kind: protocol.ProbeOriginalTests, variant: r.changes.originalTests(renaming{})}
	owesUnknownTests := r.baseline.red() && (r.baseline.Cut || len(r.baseline.failed) == 0)
	if r.baseline == nil || owesUnknownTests {
		return p
	}
	tests := slices.Clone(r.baseline.failed)
	for _, c := range r.changes.where(isTouched) {
		if c.setting || !c.Added && !r.changes.standsAlone(c) {
			return p
		}
		if !c.Added {
			tests = append(tests, c.Path)
		}
	}
	p.tests = tests
	return p
}

// standsAlone reports whether a file holds tests, and nothing that others import.
func (s *changeSet) standsAlone(c change) bool {
	if c.mixed != nil || len(toolchain.DeclaredTests(c.Path, c.before)) == 0 {
		return false
	}
	imports := func(f sourceFile) bool {
		return f.path != c.Path && importsModule(f.content, toolchain.Stem(c.Path))
	}
	return !slices.ContainsFunc(s.survey.tests(), imports)
}

// oldCodeProbe runs the tests that changed.
func (r *round) oldCodeProbe() probe {
	p := probe{kind: protocol.ProbeOldCode, variant: r.changes.oldCode()}
	p.tests = r.changes.paths(func(c change) bool {
		return c.tests && c.mixed == nil && len(toolchain.DeclaredTests(c.Path, c.after)) > 0
	})
	return p
}

// tryOriginals finds out whether the tests as they were pass on the new code. A
// first try that leaves any doubt is followed by the whole suite, with the
// change's renames if it has any.
func (r *round) tryOriginals(ctx context.Context) error {
	p := r.originalsProbe()
	if len(r.gone(r.now)) > 0 {
		p.tests = nil
	}
	o, err := r.try(ctx, p)
	if err != nil {
		return err
	}
	r.originals = &originals{outcome: o}
	if r.upholds(o) || o == r.baseline {
		return nil
	}
	renames := r.changes.renaming()
	o, err = r.try(ctx, probe{kind: p.kind, variant: r.changes.originalTests(renames), again: true})
	if err != nil {
		return err
	}
	r.originals.outcome = o
	if renames.files != nil {
		r.originals.renames = renames.String()
	}
	if r.upholds(o) || o.green() {
		return nil
	}
	passing := slices.DeleteFunc(r.failingOriginals(o), func(test string) bool { return r.now.status(test) != toolchain.Passed })
	r.originals.void, err = r.control(ctx, o, passing)
	return err
}

// tryOldCode finds out whether the new tests fail without the new code.
func (r *round) tryOldCode(ctx context.Context) error {
	p := r.oldCodeProbe()
	o, err := r.try(ctx, p)
	if err != nil {
		return err
	}
	r.oldCode = o
	somePassed := len(o.Names(toolchain.Passed)) > 0
	if o.green() || o.aborted == "" && (r.copyWorks || somePassed) {
		return nil
	}
	r.oldCodeVoid, err = r.control(ctx, o, p.tests)
	return err
}

// control says why a red side run proves nothing, or is empty if it stands. It
// runs the tree as it is, which is known to pass, in a copy too.
func (r *round) control(ctx context.Context, red *outcome, tests []string) (void string, err error) {
	if red.exitCode == cannotStart && red.aborted != "" {
		return strings.TrimSpace(red.output), nil
	}
	if r.inCopies {
		return "", nil
	}
	o, err := r.try(ctx, probe{kind: protocol.ProbeControl, variant: r.changes.asItIs(), tests: tests})
	if err != nil || r.passes(o) {
		return "", err
	}
	return "in a copy of the workspace, even the tests that pass here fail: they may need a large ignored folder, or the workspace's own path", nil
}
