package snapshot

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
)

// tempName is the same each time, so that an undo clears up after a killed one.
const tempName = ".helix-undo.tmp"

// Undo takes the run's changes back, or makes them again if they are taken back.
// A file that someone else has changed too is left alone, and named in conflicts.
// If an undo fails or is killed, the next one finishes it.
func (r *Run) Undo(ctx context.Context) (restored, conflicts []string, err error) {
	r.turn.Lock()
	defer r.turn.Unlock()
	edits := r.sorted()
	if r.Undone() {
		for i, e := range edits {
			edits[i].Before, edits[i].After = e.After, e.Before
		}
	}
	for _, e := range edits {
		if _, err := r.store.objects.get(string(e.Path), e.Before); err != nil {
			return nil, nil, fmt.Errorf("nothing was undone: %w", err)
		}
	}
	// After a kill, the run's last change is not in the journal yet.
	if err := errors.Join(ctx.Err(), r.save(nil)); err != nil {
		return nil, nil, err
	}
	restored, conflicts, err = r.store.revert(edits)
	if err != nil || len(restored) == 0 {
		return restored, conflicts, err
	}
	r.mu.Lock()
	r.journal.Undone = !r.journal.Undone
	r.mu.Unlock()
	return restored, conflicts, r.save(nil)
}

// revert brings each path that is as its edit left it back to how it was before.
func (s *Store) revert(edits []edit) (restored, conflicts []string, err error) {
	root, err := os.OpenRoot(s.workspace)
	if err != nil {
		return nil, nil, err
	}
	defer root.Close()
	// What must go goes first, from the bottom up. A folder that is not empty stays.
	for _, e := range slices.Backward(edits) {
		name := string(e.Path)
		if e.clears() && !e.Mixed && s.look(name) == e.After {
			lock := unlock(root, path.Dir(name))
			err := root.Remove(name)
			lock()
			if err != nil && e.After.isFile() {
				return nil, nil, err
			}
		}
	}
	for _, e := range edits {
		name := string(e.Path)
		now, expected := s.look(name), e.After
		if e.clears() {
			expected = state{}
		}
		switch {
		case now == e.Before && !e.Mixed:
		case e.Mixed || now != expected || !s.reachable(name):
			if e.isFile() {
				conflicts = append(conflicts, name)
			}
			continue
		default:
			if err := s.restore(root, e); err != nil {
				return restored, conflicts, fmt.Errorf("cannot restore %s: %w", name, err)
			}
		}
		if e.isFile() {
			restored = append(restored, name)
		}
	}
	return restored, conflicts, nil
}

// clears reports whether taking e back starts with removing what is there.
func (e edit) clears() bool {
	return e.After.exists() && (!e.Before.exists() || e.Before.Mode.IsDir() != e.After.Mode.IsDir())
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

// restore puts back what was there before an edit, in one step.
func (s *Store) restore(root *os.Root, e edit) error {
	name, st := string(e.Path), e.Before
	defer unlock(root, path.Dir(name))()
	if st.Mode.IsDir() {
		return errors.Join(root.MkdirAll(name, 0o777), root.Chmod(name, st.Mode.Perm()))
	}
	data, err := s.objects.get(name, st)
	if err != nil {
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && e.InPlace && info.Mode().IsRegular() && !st.isLink() {
		if _, links := identity(info); links > 1 {
			return write(root, name, data, st.Mode) // a rename would part it from its other names
		}
	}
	temp := path.Join(path.Dir(name), tempName)
	_ = root.Remove(temp)
	if st.isLink() {
		err = root.Symlink(string(data), temp)
	} else {
		err = write(root, temp, data, st.Mode)
	}
	if err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		_ = root.Remove(temp)
	}
	return err
}

// unlock makes a read-only folder writable, until lock is called.
func unlock(root *os.Root, dir string) (lock func()) {
	info, err := root.Stat(dir)
	if err != nil || info.Mode()&0o200 != 0 || root.Chmod(dir, info.Mode()|0o200) != nil {
		return func() {}
	}
	return func() { _ = root.Chmod(dir, info.Mode()) }
}

func write(root *os.Root, name string, data []byte, mode fs.FileMode) error {
	if err := root.WriteFile(name, data, 0o600); err != nil {
		return err
	}
	return root.Chmod(name, mode.Perm())
}
