package snapshot

import (
	"context"
	"slices"

	"github.com/helixcoder/helix/internal/toolchain"
)

// maxNamed bounds each of the lists behind [Run.Gaps].
const maxNamed = 1000

// difference is what a step did.
type difference struct {
	*step
	after tree
	names []string // those that differ, in order
}

// settle adds what a step did to the run.
func (r *Run) settle(ctx context.Context, st *step) error {
	d, err := r.compare(ctx, st, stored)
	if err == nil && st.Whole {
		st.ended = d.after
	}
	if err != nil {
		// With no room for the new content, the change can still be named and undone.
		d, err = r.compare(ctx, st, hashed)
		if err != nil {
			return err
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	j := &r.journal
	j.Pending = nil
	moved := r.followMoves(d)
	r.assess(d, moved)
	for _, name := range d.names {
		b, a := d.before[name], d.after[name]
		switch {
		case d.unchanged(name):
		case a.state().isFile() && a.Changed > st.until:
			j.Later = note(j.Later, name)
		case !b.opaque() && !a.opaque():
			r.add(name, b, a)
		case moved[name]:
		case b.state().isFile() || a.state().isFile():
			j.Uncovered = note(j.Uncovered, name)
		case !a.state().exists() && !toolchain.IsCache(name):
			j.Unwatched = note(j.Unwatched, name)
		}
	}
	for name, e := range d.after {
		if e.Mode.IsDir() && e.opaque() && !toolchain.IsCache(name) {
			j.Unwatched = note(j.Unwatched, name)
		}
	}
	if st.Whole && len(j.Unwatched)+len(j.Uncovered) > 0 {
		r.unseen++
	}
	return nil
}

func (r *Run) compare(ctx context.Context, st *step, want grade) (difference, error) {
	d := difference{step: st}
	after, err := r.view(ctx, st.pending, want)
	if err != nil {
		return d, err
	}
	var outOfSight []string
	for name, b := range st.before {
		if a := after[name]; a.state() != b.state() || a.opaque() != b.opaque() {
			d.names = append(d.names, name)
			// It may only have become ignored, or large.
			if !b.opaque() && (b.state().isFile() || a.grade == absent) {
				outOfSight = append(outOfSight, name)
			}
		}
	}
	for name := range after {
		if st.before[name].grade == absent {
			d.names = append(d.names, name)
		}
	}
	slices.Sort(d.names)
	d.after, err = r.store.reveal(after, outOfSight, want)
	return d, err
}

// unchanged is true of a path that differs only because the ignore rules do.
func (d difference) unchanged(name string) bool {
	b, a := d.before[name], d.after[name]
	return b.state() == a.state() || d.before.hides(name) || b.opaque() && b.Stat == a.Stat
}

// add joins a change of one path to the run's earlier ones.
func (r *Run) add(name string, before, after entry) {
	e, known := r.edits[name]
	if !known {
		e = edit{Path: rawPath(name), Before: before.state(), InPlace: true, Owner: before.Owner}
		if !e.Before.exists() {
			e.Owner = after.Owner
		}
	}
	e.Mixed = r.mixed(name, before.state())
	e.After = after.state()
	e.InPlace = e.InPlace && before.Inode == after.Inode
	r.set(e)
	if e.isFile() && e.After != e.Before {
		r.store.watch(name, e.Before)
	}
	if r.store.lacks(after) {
		r.journal.Unstored = note(r.journal.Unstored, name)
	}
}

// lacks reports whether a file was read, but found no room in the store.
func (s *Store) lacks(e entry) bool { return e.grade == hashed && !s.objects.has(e.hash, e.Size) }

// mixed reports whether a file that the run changed, and now finds in this state,
// holds someone else's change too. To take the run's back is no such change.
func (r *Run) mixed(name string, found state) bool {
	e := r.edits[name]
	if e.After == found || !e.isFile() {
		return e.Mixed
	}
	return found != e.Before
}

// set makes e the run's edit of its path, for the journal's next record too.
func (r *Run) set(e edit) {
	r.apply(e)
	r.unsaved[string(e.Path)] = e
}

func (r *Run) apply(e edit) {
	if e.After == e.Before {
		delete(r.edits, string(e.Path))
	} else {
		r.edits[string(e.Path)] = e
	}
}

// note returns a sorted list with a name added.
func note(names []string, name string) []string {
	if i, found := slices.BinarySearch(names, name); !found && len(names) < maxNamed {
		return slices.Concat(names[:i], []string{name}, names[i:])
	}
	return names
}
