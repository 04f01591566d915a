package verify

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
)

const (
	scratchPrefix = "helix-probe-"
	// A scratch folder this old was left by a process that was killed.
	abandonedAfter = 24 * time.Hour
)

// newScratch makes a temporary folder with an empty place, dir, for a copy of the
// workspace. Tests look beyond their project, so dir has the workspace's name and
// its surroundings, as far as the folders beside its repository.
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
	for from, to := workspace, dir; to != scratch && err == nil; {
		from, to = filepath.Dir(from), filepath.Dir(to)
		linkSiblings(from, to)
	}
	if gitDir != "" && err == nil {
		err = borrowRepository(gitDir, filepath.Join(newTop, ".git"))
	}
	if err != nil {
		_ = disk.RemoveAll(scratch)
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

// backdateBuilds has make compile again what another makefile built.
func backdateBuilds(dir string) {
	_ = filepath.WalkDir(dir, func(file string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return nil
		}
		if f, err := os.Open(file); err == nil {
			defer f.Close()
			if start, _ := io.ReadAll(io.LimitReader(f, 4)); compiled(start) {
				_ = os.Chtimes(file, time.Time{}, time.Unix(1, 0))
			}
		}
		return nil
	})
}

func removeAbandoned() {
	entries, _ := os.ReadDir(os.TempDir())
	for _, e := range entries {
		if !e.IsDir() || !strings.HasPrefix(e.Name(), scratchPrefix) {
			continue
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = disk.RemoveAll(filepath.Join(os.TempDir(), e.Name()))
		}
	}
}
