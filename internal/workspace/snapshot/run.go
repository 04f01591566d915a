package snapshot

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/helixcoder/helix/internal/base/text"
)

// Run is what one run changed. It is safe for concurrent use.
type Run struct {
	store *Store
	file  string

	changing  sync.Mutex  // held by whatever changes the workspace
	unsettled *step       // a step whose changes could not be worked out, or are still to come
	busy      func() bool // see [Run.Watch]; may be nil

	mu      sync.Mutex
	journal journal         // without its edits; its lists are replaced, never changed in place
	edits   map[string]edit // of folders too
	unseen  int
	made    map[string]bool // the ignored and large things that the run made itself

	saved   journal // as on disk
	unsaved map[string]edit
	logSize int64
}

func (s *Store) newRun(file string) *Run {
	return &Run{store: s, file: file, edits: map[string]edit{}, unsaved: map[string]edit{}, made: map[string]bool{}}
}

// Change is a file or link that a run added, deleted or modified.
type Change struct {
	Path           string // with slashes, relative to the workspace
	Added, Deleted bool
}

// ID is the run's name, as given to [Store.Begin].
func (r *Run) ID() string { return r.journal.Run }

// Undone reports whether the run is taken back.
func (r *Run) Undone() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.journal.Undone
}

// Unseen counts the recorded steps that may have changed something ignored, which
// neither [Run.Changes] nor [Tree.Fingerprint] would show.
func (r *Run) Unseen() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.unseen
}

// Changes lists what the run changed, by path. A file that it put back as it
// was is not among them.
func (r *Run) Changes() []Change {
	var changes []Change
	for _, e := range r.sorted() {
		if e.isFile() {
			changes = append(changes, Change{string(e.Path), !e.Before.isFile(), !e.After.isFile()})
		}
	}
	return changes
}

func (r *Run) sorted() []edit {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sortedLocked()
}

func (r *Run) sortedLocked() []edit {
	edits := make([]edit, 0, len(r.edits))
	for _, name := range slices.Sorted(maps.Keys(r.edits)) {
		edits = append(edits, r.edits[name])
	}
	return edits
}

// Content returns a changed file as the run found it and as it left it: nil
// where there was no file, and for a link, its target.
func (r *Run) Content(path string) (before, after []byte, err error) {
	r.mu.Lock()
	e, ok := r.edits[path]
	r.mu.Unlock()
	if !ok {
		return nil, nil, fmt.Errorf("the run did not change %s", path)
	}
	before, err = r.store.content(path, e.Before)
	if err != nil {
		return nil, nil, err
	}
	after, err = r.store.content(path, e.After)
	return before, after, err
}

// content returns what a path held. If that is not stored, the path may hold it still.
func (s *Store) content(path string, st state) ([]byte, error) {
	data, err := s.objects.get(path, st)
	if err != nil && s.look(path) == st {
		if !st.isLink() {
			return os.ReadFile(s.abs(path))
		}
		target, err := os.Readlink(s.abs(path))
		return []byte(target), err
	}
	return data, err
}

// Gaps says, in sentences, what the diff and undo of this run do not cover.
func (r *Run) Gaps() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	var gaps []string
	say := func(format string, names []string) {
		if len(names) > 0 {
			gaps = append(gaps, fmt.Sprintf(format, text.Line(text.List(names, 5), 500)))
		}
	}
	var mixed, moved []string
	for _, m := range joined(r.journal.Moves) {
		moved = append(moved, string(m.From+" to "+m.To))
	}
	for _, e := range r.sortedLocked() {
		if e.Mixed {
			mixed = append(mixed, string(e.Path))
		}
	}
	say("Diff and undo leave out what the run did to ignored, unreadable or very large files: %s.", r.journal.Uncovered)
	say("The diff leaves out these moves of ignored or very large files, which undo reverses: %s.", moved)
	say("The state folder could not take what the run wrote to these files, so they can be undone but not redone: %s.", r.journal.Unstored)
	say("Diff and undo leave out anything that commands did inside ignored folders: %s.", r.journal.Unwatched)
	say("Something else changed these files between the run's edits, so the diff shows both and undo leaves them alone: %s.", mixed)
	say("The run was killed during a change. These files changed later, and are taken to be yours: %s.", r.journal.Later)
	return gaps
}
