package snapshot

// Of ignored and very large files there is no copy. This file follows what a
// step does with them, so that an undo destroys none.

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/toolchain"
)

// maxSearched bounds the entries looked at for a change in one ignored folder.
const maxSearched = 50_000

// move is the renaming of a file or folder whose content is not stored.
type move struct {
	From  rawPath `json:"from"`
	To    rawPath `json:"to"`
	Inode uint64  `json:"inode"`
}

// joined returns one move for each thing that ended up elsewhere, as the places
// between may be gone.
func joined(moves []move) (whole []move) {
	at := map[rawPath]int{}
	for _, m := range moves {
		if i, ok := at[m.From]; ok && whole[i].To == m.From && whole[i].Inode == m.Inode {
			whole[i].To = m.To
			at[m.To] = i
			continue
		}
		at[m.To] = len(whole)
		whole = append(whole, m)
	}
	return slices.DeleteFunc(whole, func(m move) bool { return m.From == m.To })
}

// followMoves finds what was not stored and has moved, and returns its old and
// new paths. Where it came into sight, its old path is recorded as deleted.
func (r *Run) followMoves(d difference) (moved map[string]bool) {
	// An inode alone may have been given to something new.
	type mark struct {
		inode    uint64
		modified int64
	}
	arrivals := map[mark]string{}
	for _, name := range d.names {
		if a := d.after[name]; a.Inode != 0 && a.Inode != d.before[name].Inode {
			arrivals[mark{a.Inode, a.Modified}] = name
		}
	}
	moved = map[string]bool{}
	for _, from := range d.names {
		b := d.before[from]
		to, arrived := arrivals[mark{b.Inode, b.Modified}]
		if !arrived || !b.opaque() || exists(r.store.abs(from)) {
			continue
		}
		moved[from] = true
		for _, name := range d.within(to) {
			a, origin := d.after[name], from+name[len(to):]
			moved[name] = true
			switch {
			case a.opaque() || r.store.lacks(a):
				r.journal.Moves = append(r.journal.Moves, move{rawPath(origin), rawPath(name), a.Inode})
				// One that only lacked room is among the run's files too.
				r.journal.AtRisk = r.journal.AtRisk || !a.opaque()
			case origin == from || d.before[origin].grade == absent:
				r.add(origin, a, entry{})
			}
		}
	}
	return moved
}

// within returns a path, and those below it that differ and exist.
func (d difference) within(top string) []string {
	names := []string{top}
	first, _ := slices.BinarySearch(d.names, top+"/")
	for _, name := range d.names[first:] {
		if !strings.HasPrefix(name, top+"/") {
			break
		}
		if d.after[name].state().exists() {
			names = append(names, name)
		}
	}
	return names
}

// traces are what a run's steps have done that bears on [standing.AtRisk].
type traces struct {
	produced bool            // an ignored or large thing has been written
	touched  bool            // something irreplaceable has changed
	made     map[string]bool // the ignored and large things that the run made itself
}

// endangers reports whether the run's files may hold all that is left of
// something that an undo cannot bring back, as after `cp data/x . && rm -r data`.
// Nothing shows where bytes went, so it errs towards yes.
func (r *Run) endangers(d difference, moved map[string]bool) bool {
	t := &r.traces
	older := map[digest]bool{} // content that the step did not write, and so brought from somewhere
	for _, name := range d.names {
		if moved[name] || d.unchanged(name) {
			continue
		}
		b, a := d.before[name], d.after[name]
		if r.irreplaceable(name, b) {
			if !exists(r.store.abs(name)) {
				return true
			}
			t.touched = true
		}
		fresh := a.Modified >= d.started
		switch {
		case a.opaque():
			t.produced = true
			t.made[name] = t.made[name] || fresh && b.grade == absent
		case a.state().isFile():
			r.journal.Commanded = r.journal.Commanded || d.Whole
			if !fresh && a.Inode != b.Inode {
				older[a.hash] = true
			}
		}
	}
	mayBeCopied := r.journal.Commanded || t.produced
	for name, b := range d.before {
		if !b.opaque() {
			delete(older, b.hash)
		} else if mayBeCopied && !t.touched && b.Mode.IsDir() && r.irreplaceable(name, b) {
			t.touched = d.disturbed(r.store.abs(name))
		}
	}
	return r.journal.Commanded && t.touched || len(older) > 0
}

// MayHoldOnlyCopy reports whether something irreplaceable may have ended up in what
// the run wrote, be that on its record or not.
func (r *Run) MayHoldOnlyCopy() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.journal.AtRisk || r.traces.touched || len(r.journal.Moves) > 0
}

// irreplaceable reports whether what a step found at a path is someone's work,
// and would not come back with an undo.
func (r *Run) irreplaceable(name string, found entry) bool {
	switch {
	case !found.opaque():
		return found.state().isFile() && r.mixed(name, found.state())
	case r.traces.made[name]:
		return false
	case found.Mode.IsDir():
		dir := r.store.abs(name)
		installed := found.hash != digest{}
		return !installed && !toolchain.IsCache(dir) && !exists(filepath.Join(dir, "CACHEDIR.TAG")) && dir != r.store.state
	}
	return found.Size > 0
}

// disturbed reports whether the step may have removed anything from an ignored
// folder, by the times of the folders in it.
func (d difference) disturbed(dir string) (found bool) {
	seen := 0
	_ = filepath.WalkDir(dir, func(_ string, e fs.DirEntry, err error) error {
		seen++
		found = seen > maxSearched
		if err == nil && e.IsDir() && !found {
			info, err := e.Info()
			found = err == nil && info.ModTime().UnixNano() >= d.started
		}
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
