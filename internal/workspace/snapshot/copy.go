package snapshot

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
)

// An ignored file or folder larger than this is left out of a copy.
const (
	maxIgnoredBytes = 128 << 20
	maxIgnoredFiles = 5000
)

// Copy fills dst with the workspace as it is now, less the changes for which
// revert is true. Dependencies and .env files are shared. What else is ignored,
// such as generated code, is copied too, unless it is a cache or large.
func (r *Run) Copy(ctx context.Context, dst string, revert func(path string) bool) (Shared, error) {
	s := r.store
	if err := os.MkdirAll(dst, 0o700); err != nil {
		return Shared{}, err
	}
	dependencies, err := s.copyTree(ctx, dst)
	if err != nil {
		return Shared{}, err
	}
	shared, err := share(s.workspace, dst, dependencies)
	if err != nil {
		return shared, err
	}
	root, err := os.OpenRoot(dst)
	if err != nil {
		return shared, err
	}
	defer root.Close()
	edits := slices.DeleteFunc(r.sorted(), func(e edit) bool {
		name := string(e.Path)
		inDependencies := slices.ContainsFunc(dependencies, func(dir string) bool { return strings.HasPrefix(name, dir+"/") })
		return !e.isFile() || inDependencies || !revert(name)
	})
	for _, e := range slices.Backward(edits) {
		if err := root.RemoveAll(string(e.Path)); err != nil && e.After.exists() {
			return shared, err
		}
		// A folder that is left empty could still be imported as a package.
		for dir := path.Dir(string(e.Path)); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	for _, e := range edits {
		if e.Before.isFile() {
			if err := s.restore(root, e); err != nil {
				return shared, err
			}
		}
	}
	return shared, nil
}

// copyTree copies all but the folders of dependencies, which it returns.
func (s *Store) copyTree(ctx context.Context, dst string) ([]string, error) {
	return findDependencies(ctx, s.workspace, func(e walk.Entry) error {
		from := s.abs(e.Path)
		switch {
		case from == s.state || from == dst:
			return fs.SkipDir
		case !skipped(e):
			return s.copyEntry(from, dst)
		case strings.HasPrefix(path.Base(e.Path), ".env"):
			// A link leaves no secret behind, and the sandbox hides its target.
			return os.Symlink(from, moved(from, s.workspace, dst))
		case !worthCopying(from):
			return nil
		}
		return filepath.WalkDir(from, func(file string, _ fs.DirEntry, err error) error {
			if err != nil {
				return ctx.Err()
			}
			return errors.Join(ctx.Err(), s.copyEntry(file, dst))
		})
	})
}

func worthCopying(ignored string) bool {
	if isCache(filepath.Base(ignored)) || exists(filepath.Join(ignored, "CACHEDIR.TAG")) {
		return false
	}
	size, files := int64(0), 0
	return filepath.WalkDir(ignored, func(_ string, d fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		if info, err := d.Info(); err == nil {
			size += info.Size()
		}
		if files++; size > maxIgnoredBytes || files > maxIgnoredFiles {
			return errors.New("too large")
		}
		return nil
	}) == nil
}

// copyEntry copies one file, link or empty folder to its place below dst. It
// keeps a file's time, by which build tools tell what is up to date.
func (s *Store) copyEntry(from, dst string) error {
	to := moved(from, s.workspace, dst)
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return nil // it has just gone
	case info.IsDir():
		return os.Mkdir(to, info.Mode().Perm()|0o700)
	case info.Mode()&fs.ModeSymlink != 0:
		return copyLink(from, s.workspace, dst)
	case !info.Mode().IsRegular():
		return nil
	case info.Size() > s.limits.named:
		return os.Symlink(from, to)
	}
	in, err := os.Open(from)
	if err != nil {
		return nil // the tests could not read it either
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// copyLink makes a link of src again in dst. One that points into src then
// points into dst; any other keeps its target.
func copyLink(link, src, dst string) error {
	target, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if filepath.IsAbs(target) {
		target = moved(target, src, dst)
	} else if abs := filepath.Join(filepath.Dir(link), target); !disk.Within(src, abs) {
		target = abs
	}
	return os.Symlink(target, moved(link, src, dst))
}

// moved returns the place in dst of a path in src, and any other path as it is.
func moved(file, src, dst string) string {
	if rel, err := filepath.Rel(src, file); err == nil && filepath.IsLocal(rel) {
		return filepath.Join(dst, rel)
	}
	return file
}

// findDependencies returns the folders of dependencies in src, and calls other
// for the rest of what a walk finds.
func findDependencies(ctx context.Context, src string, other func(walk.Entry) error) (found []string, err error) {
	root, err := os.OpenRoot(src)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var mu sync.Mutex
	err = walk.Walk(ctx, root, ".", func(e walk.Entry) error {
		dir := filepath.Join(src, e.Path)
		// A virtual environment often ignores itself, from the inside.
		if e.Type.IsDir() && (skipped(e) && isDependencies(dir) || isVirtualEnv(dir)) {
			mu.Lock()
			defer mu.Unlock()
			found = append(found, e.Path)
			return fs.SkipDir
		}
		if err := other(e); err != nil || !e.Type.IsDir() || !skipped(e) {
			return err
		}
		return fs.SkipDir
	})
	slices.Sort(found)
	return found, err
}
