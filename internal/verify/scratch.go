package verify

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/disk"
	"github.com/helixcoder/helix/internal/walk"
)

const (
	scratchPrefix = "helix-probe-"
	// A scratch folder this old was left by a process that was killed.
	abandonedAfter = 24 * time.Hour
)

// newScratch makes a temporary folder with an empty place, dir, for a copy of the
// workspace. Tests look beyond their project, so dir has the workspace's name and
// the surroundings that it has in its repository.
func newScratch(workspace string) (scratch, dir string, err error) {
	removeAbandoned()
	if scratch, err = os.MkdirTemp("", scratchPrefix); err != nil {
		return "", "", err
	}
	scratch, workspace = disk.Resolve(scratch), disk.Resolve(workspace)
	top, gitDir := walk.Repository(workspace)
	if top == "" {
		top = workspace
	}
	below, _ := filepath.Rel(top, workspace)
	newTop := filepath.Join(scratch, filepath.Base(top))
	dir = filepath.Join(newTop, below)
	err = os.MkdirAll(dir, 0o700)
	for from, to := workspace, dir; from != top && err == nil; {
		from, to = filepath.Dir(from), filepath.Dir(to)
		linkSiblings(from, to)
	}
	if gitDir != "" && err == nil {
		err = borrowRepository(gitDir, filepath.Join(newTop, ".git"))
	}
	if err != nil {
		removeScratch(scratch)
	}
	return scratch, dir, err
}

func linkSiblings(from, to string) {
	entries, _ := os.ReadDir(from)
	for _, e := range entries {
		if e.Name() != ".git" {
			_ = os.Symlink(filepath.Join(from, e.Name()), filepath.Join(to, e.Name())) // fails for the way down
		}
	}
}

// borrowRepository lets git commands work in the copy as in a linked worktree:
// with the original's history, and a HEAD and an index of its own.
func borrowRepository(gitDir, newGitDir string) error {
	common := gitDir
	if data, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
		if common = strings.TrimSpace(string(data)); !filepath.IsAbs(common) {
			common = filepath.Join(gitDir, common)
		}
	}
	err := disk.Replace(filepath.Join(newGitDir, "commondir"), []byte(common+"\n"), 0o600)
	for _, name := range []string{"HEAD", "index"} {
		if data, readErr := os.ReadFile(filepath.Join(gitDir, name)); readErr == nil {
			err = errors.Join(err, os.WriteFile(filepath.Join(newGitDir, name), data, 0o600))
		}
	}
	return err
}

func removeAbandoned() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, e := range entries {
		if !e.IsDir() || !strings.HasPrefix(e.Name(), scratchPrefix) {
			continue
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(os.TempDir(), e.Name()))
		}
	}
}

// removeScratch also removes the folders that a test made read-only.
func removeScratch(scratch string) {
	if os.RemoveAll(scratch) == nil {
		return
	}
	_ = filepath.WalkDir(scratch, func(path string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(scratch)
}
