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
	"github.com/helixcoder/helix/internal/workspace/checkout"
)

const (
	// heartbeat is how often a journal is touched while a change is under way.
	// After a kill, its time tells the run's changes from the user's later ones.
	heartbeat = time.Second
	// maxNamed bounds each of the lists behind [Run.Gaps].
	maxNamed = 1000
)

// Record runs do, and counts what it changes as the run's. It looks at paths,
// which are absolute or relative to the workspace, or at the whole tree if paths
// is nil. What is needed to undo it is on disk before do starts; if that fails,
// do is not run.
func (r *Run) Record(ctx context.Context, paths []string, do func() error) error {
	r.turn.Lock()
	defer r.turn.Unlock()
	r.store.expire()
	release, err := r.store.objects.hold(ctx)
	if err != nil {
		return notStarted(err)
	}
	defer func() { _ = release() }()
	p := &pending{Whole: paths == nil}
	for _, name := range r.store.resolve(paths) {
		p.Paths = append(p.Paths, rawPath(name))
	}
	before, err := r.prepare(ctx, p)
	if err != nil {
		return notStarted(err)
	}
	doErr := r.withHeartbeat(do)
	// What a cancelled command did is the run's too.
	if err = r.settle(context.WithoutCancel(ctx), p, before, math.MaxInt64); err == nil {
		err = r.save(nil)
	}
	if err != nil {
		return errors.Join(doErr, fmt.Errorf("the change could not be recorded for undo: %w", err))
	}
	return doErr
}

func notStarted(err error) error {
	return fmt.Errorf("nothing was done, because no snapshot could be taken for undo: %w", err)
}

// prepare stores what is about to change.
func (r *Run) prepare(ctx context.Context, p *pending) (tree, error) {
	before, err := r.view(ctx, p)
	if err != nil {
		return nil, err
	}
	if err := disk.Replace(treeFile(r.file), (&index{tree: before}).encode(), 0o600); err != nil {
		return nil, err
	}
	return before, r.save(p)
}

// withHeartbeat touches the journal for as long as do runs.
func (r *Run) withHeartbeat(do func() error) error {
	done := make(chan struct{})
	defer close(done)
	go func() {
		for tick := time.Tick(heartbeat); ; {
			select {
			case now := <-tick:
				_ = os.Chtimes(r.file, now, now)
			case <-done:
				return
			}
		}
	}()
	return do()
}

// view stores the part of the workspace that p is about. The whole tree includes
// the ignored and large files that the run has already changed.
func (r *Run) view(ctx context.Context, p *pending) (tree, error) {
	if !p.Whole {
		names := make([]string, len(p.Paths))
		for i, name := range p.Paths {
			names[i] = string(name)
		}
		return r.store.observe(names)
	}
	t, err := r.store.scan(ctx, stored)
	if err != nil {
		return nil, err
	}
	var known []string
	for _, e := range r.sorted() {
		if e.isFile() {
			known = append(known, string(e.Path))
		}
	}
	return r.store.reveal(t, known)
}

// reveal returns t with those of the named paths read that the scan passed over.
func (s *Store) reveal(t tree, names []string) (tree, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return !t[name].opaque() && !t.hides(name) })
	if len(names) == 0 {
		return t, nil
	}
	t = maps.Clone(t)
	for _, name := range names {
		e, err := s.capture(name, stored)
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

// settle adds the differences from before to the run, except for files that
// changed after the time until.
func (r *Run) settle(ctx context.Context, p *pending, before tree, until int64) error {
	after, err := r.view(ctx, p)
	if err != nil {
		return err
	}
	var differing, lost []string
	for name, b := range before {
		if a := after[name]; a.state() != b.state() || a.opaque() != b.opaque() {
			differing = append(differing, name)
			// It may only have become ignored, or large.
			if !b.opaque() && (b.state().isFile() || a.grade == absent) {
				lost = append(lost, name)
			}
		}
	}
	for name := range after {
		if before[name].grade == absent {
			differing = append(differing, name)
		}
	}
	if after, err = r.store.reveal(after, lost); err != nil {
		return err
	}
	slices.Sort(differing)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range differing {
		b, a := before[name], after[name]
		switch {
		case b.state() == a.state() || before.hides(name) || b.opaque() && b.Stat == a.Stat:
		case a.state().isFile() && a.Changed > until:
			r.journal.Later = note(r.journal.Later, name)
		case b.opaque() || a.opaque():
			if b.state().isFile() || a.state().isFile() {
				r.journal.Uncovered = note(r.journal.Uncovered, name)
			} else if !a.state().exists() && !checkout.IsCache(name) {
				r.journal.Unwatched = note(r.journal.Unwatched, name)
			}
		default:
			r.add(name, b.state(), a.state(), b.Inode == a.Inode)
		}
	}
	for name, e := range after {
		if e.Mode.IsDir() && e.opaque() && !checkout.IsCache(name) {
			r.journal.Unwatched = note(r.journal.Unwatched, name)
		}
	}
	if p.Whole && len(r.journal.Unwatched)+len(r.journal.Uncovered) > 0 {
		r.unseen++
	}
	return nil
}

func (r *Run) add(name string, before, after state, inPlace bool) {
	e, known := r.edits[name]
	if !known {
		e = edit{Path: rawPath(name), Before: before, InPlace: true}
	} else if e.After != before && e.isFile() {
		e.Mixed = before != e.Before // or else the earlier edits were merely taken back
	}
	e.After = after
	if e.After == e.Before {
		delete(r.edits, name)
		return
	}
	e.InPlace = e.InPlace && inPlace
	r.edits[name] = e
	if e.isFile() {
		r.store.watch(name, e.Before)
	}
}

// note adds a name to a sorted list.
func note(names []string, name string) []string {
	if i, found := slices.BinarySearch(names, name); !found && len(names) < maxNamed {
		return slices.Insert(names, i, name)
	}
	return names
}
