package snapshot

// Of ignored and very large files there is no copy. This file follows what a
// step does with them, so that an undo destroys none.

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/internal/toolchain"
)

// maxSearched bounds the entries looked at for a change in ignored folders.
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
		if !arrived || disk.Exists(r.store.abs(from)) {
			continue
		}
		if !b.opaque() {
			r.followHistory(from, to)
			continue
		}
		moved[from] = true
		if r.irreplaceable(from, b) {
			others := slices.DeleteFunc(slices.Clone(r.journal.Originals), func(name string) bool { return name == from })
			r.journal.Originals = note(others, to)
		}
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
				r.followHistory(origin, name)
			}
		}
	}
	return moved
}

// followHistory records the move of a nested repository's .git, which no scan sees.
func (r *Run) followHistory(from, to string) {
	if info, err := os.Lstat(r.store.abs(to + "/.git")); err == nil {
		inode, _, _ := walk.Identity(info)
		r.journal.Moves = append(r.journal.Moves, move{rawPath(from + "/.git"), rawPath(to + "/.git"), inode})
	}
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

// assess notes what tells whether the run's files may be all that is left of something,
// as after `cp data/x . && rm data/x`. Nothing shows where bytes went, so it errs towards yes.
func (r *Run) assess(d difference, moved map[string]bool) {
	j := &r.journal
	j.Began = cmp.Or(j.Began, d.started)
	older := map[digest]bool{} // content that the step did not write, and so brought from somewhere
	for _, name := range d.names {
		if d.unchanged(name) {
			continue
		}
		b, a := d.before[name], d.after[name]
		fresh := a.Modified >= d.started
		gone := !disk.Exists(r.store.abs(name))
		movedAway := gone && moved[name]
		if !movedAway && r.irreplaceable(name, b) {
			j.AtRisk = j.AtRisk || gone || !fresh // deleted, or replaced in a way that its time will not show
			j.Originals = note(j.Originals, name)
		}
		switch {
		case moved[name]:
		case a.opaque():
			r.made[name] = r.made[name] || fresh && b.grade == absent
		case a.state().isFile():
			j.Commanded = j.Commanded || d.Whole
			if !fresh && a.Inode != b.Inode {
				older[a.hash] = true
			}
		}
	}
	for name, b := range d.before {
		if !b.opaque() {
			delete(older, b.hash)
		} else if !moved[name] && r.irreplaceable(name, b) {
			j.Originals = note(j.Originals, name)
		}
	}
	j.AtRisk = j.AtRisk || len(older) > 0
}

// Disturbed reports whether anything irreplaceable has changed since the run began.
// It may then be in files that are not on the run's record.
func (r *Run) Disturbed() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.journal.AtRisk || len(r.journal.Moves) > 0 || r.originalsChanged()
}

// originalsEndangered reports whether the run's files may be all that is left of
// an original. If a command wrote them any change counts, and otherwise a deletion.
func (r *Run) originalsEndangered() bool {
	if r.journal.Commanded {
		return r.originalsChanged()
	}
	return r.originalsThinned()
}

// originalsChanged looks now, since the user or a later run may have lost one.
// It is true too if they are too many to tell.
func (r *Run) originalsChanged() bool {
	gone := func(name string) bool { return !disk.Exists(r.store.abs(name)) }
	if len(r.journal.Originals) >= maxNamed || slices.ContainsFunc(r.journal.Originals, gone) {
		return true
	}
	changed, complete := r.searchOriginals(func(_ string, e fs.DirEntry) bool { return r.touchedSinceStart(e) })
	return changed || !complete
}

// originalsThinned reports whether an ignored folder has changed although nothing
// that is left in it has. That is a deletion, and not the work of a build.
func (r *Run) originalsThinned() bool {
	thinned, _ := r.searchOriginals(func(file string, e fs.DirEntry) bool {
		if !e.IsDir() || !r.touchedSinceStart(e) {
			return false
		}
		left, _ := os.ReadDir(file)
		return !slices.ContainsFunc(left, r.touchedSinceStart)
	})
	return thinned
}

func (r *Run) touchedSinceStart(e fs.DirEntry) bool {
	info, err := e.Info()
	return err != nil || info.ModTime().UnixNano() >= r.journal.Began
}

// searchOriginals looks for a match among the originals and all below them.
func (r *Run) searchOriginals(matches func(file string, e fs.DirEntry) bool) (found, complete bool) {
	seen := 0
	for _, name := range r.journal.Originals {
		_ = filepath.WalkDir(r.store.abs(name), func(file string, e fs.DirEntry, err error) error {
			seen++
			found = found || err == nil && matches(file, e)
			if found || seen > maxSearched {
				return fs.SkipAll
			}
			return nil
		})
	}
	return found, seen <= maxSearched
}

// irreplaceable reports whether what a step found at a path is someone's work,
// and would not come back with an undo.
func (r *Run) irreplaceable(name string, found entry) bool {
	switch {
	case !found.opaque():
		return found.state().isFile() && r.mixed(name, found.state())
	case r.made[name]:
		return false
	case found.Mode.IsDir():
		dir := r.store.abs(name)
		installed := found.hash != digest{}
		return !installed && !toolchain.IsCache(dir) && !disk.Exists(filepath.Join(dir, "CACHEDIR.TAG")) && dir != r.store.state
	}
	return found.Size > 0
}
