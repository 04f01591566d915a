package snapshot

import (
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/protocol"
)

// errConflict is the fate of a path that someone else has changed too.
var errConflict = errors.New("it has changed again")

// reversal is one undo or redo, of one run or several.
type reversal struct {
	*Store
	root *os.Root

	fates   map[string]error // of each file or moved folder; nil if it is back
	changes int              // made to the workspace so far
	kept    string           // the folder of what was set aside, if anything was
	gaps    []string
}

// plan is what a reversal is to take back.
type plan struct {
	edits []edit // by path
	moves []move // in the order in which they were made

	careful   bool // what is taken away is to be kept
	commanded bool
}

func (r *Run) plan() plan {
	r.mu.Lock()
	defer r.mu.Unlock()
	j := &r.journal
	careful := j.AtRisk || r.originalsEndangered()
	return plan{r.sortedLocked(), joined(j.Moves), careful, j.Commanded}
}

// inverse is the plan that makes the changes again.
func (p plan) inverse() (inverse plan) {
	for _, e := range p.edits {
		if !e.Mixed { // which no undo touches
			e.Before, e.After = e.After, e.Before
			inverse.edits = append(inverse.edits, e)
		}
	}
	for _, m := range slices.Backward(p.moves) {
		inverse.moves = append(inverse.moves, move{m.To, m.From, m.Inode})
	}
	return inverse
}

// reverse calls do with a new reversal, and reports on it.
func (s *Store) reverse(do func(*reversal) error) (protocol.Undone, error) {
	report := protocol.Undone{Files: []string{}, Conflicts: []string{}, Failures: map[string]string{}}
	root, err := os.OpenRoot(s.workspace)
	if err != nil {
		return report, err
	}
	defer root.Close()
	v := &reversal{Store: s, root: root, fates: map[string]error{}}
	err = do(v)
	report.Kept = v.kept
	report.Gaps = union(v.gaps, nil)
	for _, name := range slices.Sorted(maps.Keys(v.fates)) {
		fate := v.fates[name]
		if fate == nil {
			report.Files = append(report.Files, name)
			if !disk.Exists(s.abs(name)) {
				report.Removed = append(report.Removed, name)
			}
			continue
		}
		report.Conflicts = append(report.Conflicts, name)
		if !errors.Is(fate, errConflict) {
			report.Failures[name] = cause(fate)
		}
	}
	return report, err
}

// cause is the system's reason for an error, without the path of a temporary file.
func cause(err error) string {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno.Error()
	}
	return err.Error()
}

// check returns an error unless all the content that p needs is stored.
func (s *Store) check(p plan) error {
	for _, e := range p.edits {
		if _, err := s.content(string(e.Path), e.Before); err != nil {
			return err
		}
	}
	return nil
}

// revert brings each path that is as p left it back to how it was before, and
// reports whether all are back. It goes on past those that it cannot change.
func (v *reversal) revert(p plan) (finished bool) {
	v.revertOnce(p)
	if len(p.moves) > 0 {
		v.revertOnce(p) // a move and an edit may each have waited for the other
	}
	v.keepStranded(p)
	finished = true
	for _, e := range p.edits {
		finished = finished && v.fates[string(e.Path)] == nil
	}
	for _, m := range p.moves {
		finished = finished && v.fates[string(m.To)] == nil
	}
	return finished
}

func (v *reversal) revertOnce(p plan) {
	stuck := map[string]error{}
	for _, m := range slices.Backward(p.moves) {
		v.moveBack(m)
		stuck[string(m.To)] = v.fates[string(m.To)]
	}
	comesBack := map[digest]bool{}
	for _, e := range p.edits {
		comesBack[e.Before.Hash] = true
	}
	change := func(e edit, do func() error) error {
		takesAway := e.After.isFile() && !comesBack[e.After.Hash]
		if takesAway && (p.careful || !v.isStored(e)) {
			if err := v.keep(e); err != nil {
				return err
			}
		}
		if err := do(); err != nil {
			return err
		}
		v.changes++
		return nil
	}
	// What must go goes first, from the bottom up. A folder that is not empty stays.
	for _, e := range slices.Backward(p.edits) {
		name := string(e.Path)
		if e.clears() && !e.Mixed && stuck[name] == nil && v.look(name) == e.After {
			lock := unlock(v.root, path.Dir(name))
			stuck[name] = change(e, func() error { return v.root.Remove(name) })
			lock()
		}
	}
	for _, e := range p.edits {
		name := string(e.Path)
		var fate error
		now := v.look(name)
		switch {
		case now == e.Before:
		case stuck[name] != nil && e.After.isFile():
			fate = stuck[name]
		case e.Mixed || now != e.cleared() || !v.reachable(name):
			fate = errConflict
		case e.clears():
			e.After = state{} // and kept already, if it had to be
			fallthrough
		default:
			fate = change(e, func() error { return v.restore(v.root, e) })
		}
		if e.isFile() || fate != nil && !errors.Is(fate, errConflict) {
			v.fates[name] = fate
		}
	}
}

// clears reports whether taking e back starts with removing what is there.
func (e edit) clears() bool {
	return e.After.exists() && (!e.Before.exists() || e.Before.Mode.IsDir() != e.After.Mode.IsDir())
}

// cleared is what e's path holds once all that must go has gone.
func (e edit) cleared() state {
	if e.clears() {
		return state{}
	}
	return e.After
}

// reachable reports whether no file or link stands where name needs a folder.
func (s *Store) reachable(name string) bool {
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(s.abs(dir)); err == nil && !info.IsDir() {
			return false
		}
	}
	return true
}

// moveBack renames what still is the thing that was moved, and never over anything.
func (v *reversal) moveBack(m move) {
	from, to := string(m.From), string(m.To)
	info, err := v.root.Lstat(to)
	if err != nil {
		return
	}
	inode, _, _ := walk.Identity(info)
	same := inode == m.Inode
	free := !disk.Exists(v.abs(from)) && v.reachable(from)
	switch {
	case same && free:
		v.fates[to] = v.root.Rename(to, from)
		if v.fates[to] == nil {
			v.fates[from] = nil
			v.changes++
		}
	case same || free:
		v.fates[to] = errConflict
	}
}

func (s *Store) isStored(e edit) bool {
	_, err := s.objects.get(string(e.Path), e.After)
	return err == nil
}
