package checkout

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/internal/toolchain"
)

const (
	// An ignored file or folder larger than this is left out.
	maxIgnoredBytes = 128 << 20
	maxIgnoredFiles = 5000
	// Any other file larger than this is linked.
	maxCopiedBytes = 256 << 20
)

// Current copies a workspace as it is now, but for the folder omit. Both paths
// have their links resolved. What is ignored, such as generated code, is copied
// too, unless it is a cache or large. Tests look beyond their project, so the
// copy has the original's surroundings and its repository's history.
func Current(ctx context.Context, workspace, omit string) (*Copy, error) {
	scratch, err := newScratch()
	if err != nil {
		return nil, err
	}
	top, gitDir := walk.Repository(workspace)
	top = cmp.Or(top, workspace)
	c, err := newCopy(scratch, top, workspace, func() { _ = scratch.close() })
	if err != nil {
		return nil, err
	}
	c.linkSurroundings()
	err = c.shareDependencies(ctx, func(e walk.Entry) error {
		from := filepath.Join(workspace, e.Path)
		switch {
		case from == omit || from == scratch.dir:
			return fs.SkipDir
		case !Skipped(e):
			return c.add(from, c.place(from))
		case strings.HasPrefix(path.Base(e.Path), ".env"):
			// A link leaves no secret behind, and the sandbox hides its target.
			return os.Symlink(from, c.place(from))
		case worthCopying(from):
			return copyTree(ctx, from, c.place(from), c.add)
		}
		return nil
	})
	if err == nil && gitDir != "" {
		err = borrowRepository(gitDir, filepath.Join(c.parent, filepath.Base(top), ".git"))
	}
	if err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

// add copies one entry of the original.
func (c *Copy) add(from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case err == nil && info.Mode()&fs.ModeSymlink != 0:
		return c.addLink(from)
	case err == nil && info.Mode().IsRegular() && info.Size() > maxCopiedBytes:
		return os.Symlink(from, to)
	}
	return copyEntry(from, to)
}

// addLink makes a link of the original again. One that points into the original
// then points into the copy; any other keeps its target.
func (c *Copy) addLink(link string) error {
	target, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if filepath.IsAbs(target) {
		target = c.place(target)
	} else if abs := filepath.Join(filepath.Dir(link), target); !disk.Within(c.original, abs) {
		target = abs
	}
	return os.Symlink(target, c.place(link))
}

func worthCopying(ignored string) bool {
	if toolchain.IsCache(ignored) || disk.Exists(filepath.Join(ignored, "CACHEDIR.TAG")) {
		return false
	}
	return fits([]string{ignored}, maxIgnoredBytes, maxIgnoredFiles)
}

// fits reports whether some files and folders, with all below them, are within limits.
func fits(paths []string, bytesLeft, filesLeft int64) bool {
	for _, top := range paths {
		_ = filepath.WalkDir(top, func(file string, _ fs.DirEntry, _ error) error {
			if info, err := os.Lstat(file); err == nil {
				bytesLeft -= info.Size()
				filesLeft--
			}
			if bytesLeft < 0 || filesLeft < 0 {
				return fs.SkipAll
			}
			return nil
		})
	}
	return bytesLeft >= 0 && filesLeft >= 0
}

// linkSurroundings links what lies beside each folder on the way down to the copy.
func (c *Copy) linkSurroundings() {
	for from, to := c.original, c.Dir; to != c.parent; {
		from, to = filepath.Dir(from), filepath.Dir(to)
		entries, _ := os.ReadDir(from)
		for _, e := range entries {
			if e.Name() != ".git" {
				_ = os.Symlink(filepath.Join(from, e.Name()), filepath.Join(to, e.Name())) // fails for the way down
			}
		}
	}
}

// borrowRepository lets git commands work in the copy as in a linked worktree:
// with the original's history, and a HEAD and an index of its own.
func borrowRepository(gitDir, newGitDir string) error {
	err := disk.Replace(filepath.Join(newGitDir, "commondir"), []byte(walk.CommonDir(gitDir)+"\n"), 0o600)
	for _, name := range []string{"HEAD", "index"} {
		err = errors.Join(err, copyEntry(filepath.Join(gitDir, name), filepath.Join(newGitDir, name)))
	}
	// git-crypt keeps its keys with each working tree.
	if keys := filepath.Join(gitDir, "git-crypt"); disk.Exists(keys) {
		err = errors.Join(err, os.Symlink(keys, filepath.Join(newGitDir, "git-crypt")))
	}
	return err
}
