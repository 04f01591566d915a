package snapshot

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
)

// heartbeat is how often a journal is touched while a change is under way. After
// a kill, its time tells the run's changes from the user's later ones.
const heartbeat = time.Second

// step is one change under way. Its times are in nanoseconds since 1970.
type step struct {
	*pending
	before  tree
	started int64 // by the file system's clock
	until   int64 // a file that changed later is not the step's

	ended        tree   // the whole workspace, once the step is settled; may stay nil
	stopWatching func() // nil unless it is the time between two others
}

// Record runs do, and counts what it changes as the run's. It looks at paths,
// which are absolute or relative to the workspace, or at the whole tree if paths
// is nil. What is needed to undo it is on disk before do starts; if that fails,
// do is not run.
func (r *Run) Record(ctx context.Context, paths []string, do func() error) error {
	p := &pending{Whole: paths == nil}
	for _, name := range r.store.resolve(paths) {
		p.Paths = append(p.Paths, rawPath(name))
	}
	return r.record(ctx, p, func(*step) error { return do() })
}

func (r *Run) record(ctx context.Context, p *pending, do func(*step) error) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	r.store.expire()
	release, err := r.store.objects.hold(ctx)
	if err != nil {
		return notStarted(err)
	}
	defer func() { _ = release() }()
	st, err := r.prepare(ctx, p)
	if err != nil {
		return notStarted(err)
	}
	stop := r.startHeartbeat()
	doErr := do(st)
	stop()
	r.unsettled = st
	// What a cancelled command did is the run's too.
	ctx = context.WithoutCancel(ctx)
	busy := r.busy != nil && r.busy()
	err = r.finish(ctx)
	if err == nil && busy {
		err = r.startWatching(ctx, st.ended)
	}
	if err != nil {
		st.until = time.Now().UnixNano()
		return errors.Join(doErr, fmt.Errorf("the change could not be recorded for undo: %w", err))
	}
	return doErr
}

func notStarted(err error) error {
	return fmt.Errorf("nothing was done, because no snapshot could be taken for undo: %w", err)
}

// prepare stores what is about to change.
func (r *Run) prepare(ctx context.Context, p *pending) (*step, error) {
	last := r.unsettled
	watched := last != nil && last.stopWatching != nil
	// Until the last step is in the journal, its tree file is all that tells of it.
	if err := r.finish(ctx); err != nil {
		return nil, err
	}
	if !watched {
		return r.begin(ctx, p, nil)
	}
	p.Whole = true
	return r.begin(ctx, p, last.ended)
}

// begin starts a step from a whole tree or, if that is nil, from what is on disk.
func (r *Run) begin(ctx context.Context, p *pending, from tree) (_ *step, err error) {
	var before tree
	if from == nil {
		before, err = r.view(ctx, p, stored)
	} else {
		before, err = r.store.reveal(from, p.names(), stored)
	}
	if err != nil {
		return nil, err
	}
	if err := disk.Replace(treeFile(r.file), (&index{tree: before}).encode(), 0o600); err != nil {
		return nil, err
	}
	written, err := os.Stat(treeFile(r.file))
	if err != nil {
		return nil, err
	}
	r.update(func(j *journal) { j.Pending = p })
	if err := r.save(); err != nil {
		r.update(func(j *journal) { j.Pending = nil })
		return nil, err
	}
	return &step{pending: p, before: before, started: written.ModTime().UnixNano(), until: math.MaxInt64}, nil
}

// finish puts the last step's changes in the journal, unless they are there.
func (r *Run) finish(ctx context.Context) error {
	if st := r.unsettled; st != nil {
		if st.stopWatching != nil {
			defer st.stopWatching()
			st.stopWatching = nil
		}
		if err := r.settle(ctx, st); err != nil {
			return err
		}
		r.unsettled = nil
	}
	if r.saved.Pending == nil {
		return nil
	}
	return r.save()
}

func (r *Run) update(change func(*journal)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.journal)
}

// startHeartbeat touches the journal until stop is called.
func (r *Run) startHeartbeat() (stop func()) {
	done := make(chan struct{})
	tick := time.Tick(heartbeat)
	go func() {
		for {
			select {
			case <-tick:
				r.touch()
			case <-done:
				return
			}
		}
	}()
	return func() { close(done) }
}

// view reads the part of the workspace that p is about. The whole tree includes
// the ignored and large files that p names, or that the run has already changed.
func (r *Run) view(ctx context.Context, p *pending, want grade) (tree, error) {
	if !p.Whole {
		return r.store.observe(p.names(), want)
	}
	t, err := r.store.scan(ctx, want)
	if err != nil {
		return nil, err
	}
	known := p.names()
	for _, e := range r.sorted() {
		if e.isFile() {
			known = append(known, string(e.Path))
		}
	}
	return r.store.reveal(t, known, want)
}

func (p *pending) names() (names []string) {
	for _, name := range p.Paths {
		names = append(names, string(name))
	}
	return names
}

// reveal returns t with those of the named paths read that the scan passed over.
func (s *Store) reveal(t tree, names []string, want grade) (tree, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return !t[name].opaque() && !t.hides(name) })
	if len(names) == 0 {
		return t, nil
	}
	t = maps.Clone(t)
	for _, name := range names {
		e, err := s.capture(name, want)
		if err != nil {
			return nil, err
		}
		if e.grade == absent {
			e.grade = stored // known to be absent, not merely hidden
		}
		t[name] = e
	}
	return t, nil
}
