package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
)

// lifetime is how long a run can be undone.
const lifetime = 30 * 24 * time.Hour

// Usage returns the size in bytes of all snapshots.
func Usage(stateDir string) (size int64, err error) {
	err = eachFile(snapshotsDir(stateDir), func(_ string, info fs.FileInfo) error {
		size += info.Size()
		return nil
	})
	return size, err
}

// Prune removes the runs and stat caches that have not been written for
// olderThan, and the content that nothing else needs. While any run is in the
// middle of a change it removes nothing.
func Prune(stateDir string, olderThan time.Duration) (freed int64, err error) {
	if !disk.Exists(snapshotsDir(stateDir)) {
		return 0, nil
	}
	o := objectsIn(stateDir)
	lock := o.lock()
	if alone, err := lock.TryLock(); !alone {
		return 0, err
	}
	defer func() { _ = lock.Unlock() }()
	drop := func(file string, info fs.FileInfo) error {
		freed += info.Size()
		return remove(file)
	}
	needed := map[string]bool{}
	cutoff := time.Now().Add(-olderThan)
	// A journal comes before its log and its tree file, which last as long as it does.
	err = eachFile(workspacesDir(stateDir), func(file string, info fs.FileInfo) error {
		expired := !info.ModTime().After(cutoff)
		if ext := filepath.Ext(file); ext == ".tree" || ext == ".log" {
			expired = !disk.Exists(file[:len(file)-len(ext)] + ".json")
		}
		if !expired {
			return references(file, func(d digest) { needed[o.path(d)] = true })
		}
		defer os.Remove(filepath.Dir(file)) // if that leaves it empty
		return drop(file, info)
	})
	err = errors.Join(err, eachFile(TakenBackDir(stateDir), func(file string, info fs.FileInfo) error {
		if info.ModTime().After(cutoff) {
			return nil
		}
		return drop(file, info)
	}))
	if err != nil {
		return freed, err
	}
	// Before, in case of a kill; and after, for a scan that looked in between.
	if err := o.nextGeneration(); err != nil {
		return freed, err
	}
	err = eachFile(o.dir, func(file string, info fs.FileInfo) error {
		if needed[file] {
			return nil
		}
		return drop(file, info)
	})
	return freed, errors.Join(err, o.nextGeneration())
}

// expire prunes what is too old, if that has not been done for a day.
func (s *Store) expire() {
	marker := filepath.Join(snapshotsDir(s.state), "expired")
	info, err := os.Stat(marker)
	if err == nil && time.Since(info.ModTime()) < 24*time.Hour {
		return
	}
	if disk.Replace(marker, nil, 0o600) == nil && err == nil {
		_, _ = Prune(s.state, lifetime) // no reason to stop a run
	}
}

// references calls need for each object that a stored file names. A damaged file
// names none, but one from a newer Helix is an error, as it may name any.
func references(file string, need func(digest)) (err error) {
	switch filepath.Ext(file) {
	case ".json":
		r := &Run{file: file, edits: map[string]edit{}}
		err = r.read()
		for _, e := range r.edits {
			need(e.Before.Hash)
			need(e.After.Hash)
		}
	case ".tree", "":
		var x *index
		x, err = readIndex(file)
		if err != nil {
			break
		}
		for _, e := range x.tree {
			need(e.hash)
		}
	}
	if errors.Is(err, errDamaged) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// eachFile visits the files below dir in lexical order. Files may come and go.
func eachFile(dir string, visit func(string, fs.FileInfo) error) error {
	return filepath.WalkDir(dir, func(file string, d fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = d.Info()
		}
		if err == nil && !info.IsDir() {
			return visit(file, info)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}
