package sandbox

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

// ForCopy returns a sandbox for commands in dir, a copy of the workspace that
// links to the folders in shared, and the path at which they see the copy.
//
// Where there are mounts, that is the workspace's own path, so that what holds
// the path stays true: a CMake cache, an editable install, a build cache. The
// shared folders of the workspace then stand in the copy as they are, and what
// a command writes to them is lost when it ends. Elsewhere it is dir.
func (s *Sandbox) ForCopy(dir string, shared []string) (box *Sandbox, seenAt string) {
	box = s.With(func(c *Config) { c.Expose = append(c.Expose, shared...) })
	if s.support.Method != namespaces {
		return box.With(func(c *Config) {
			c.Expose = append(c.Expose, c.Workspace)
			c.Workspace = dir
		}), dir
	}
	standIn := &supervisor.StandIn{Copy: disk.Resolve(dir), Original: disk.Resolve(s.config.Workspace)}
	standIn.Borrowed = borrowedBy(standIn, shared)
	box.standIn = standIn
	ofCopy := newIndex(Config{Workspace: dir, HideGlobs: s.config.HideGlobs})
	box.indexes = slices.Insert(box.indexes, 0, ofCopy)
	return box, s.config.Workspace
}

// borrowedBy returns the paths at which a copy only refers to its original. With
// the copy in the original's place, each would refer to itself.
func borrowedBy(c *supervisor.StandIn, shared []string) (names []string) {
	_ = filepath.WalkDir(c.Copy, func(path string, entry fs.DirEntry, err error) error {
		name, below := strings.CutPrefix(path, c.Copy+"/")
		if err != nil || !below {
			return nil
		}
		original := filepath.Join(c.Original, name)
		switch {
		case entry.Type() == fs.ModeSymlink:
			if target, _ := os.Readlink(path); target == original {
				names = append(names, name)
			}
		case entry.IsDir() && (slices.Contains(shared, original) || borrowsRepository(path, original)):
			names = append(names, name)
			return fs.SkipDir
		}
		return nil
	})
	return names
}

// borrowsRepository reports whether dir is a .git folder that keeps its history in original.
func borrowsRepository(dir, original string) bool {
	return filepath.Base(dir) == ".git" && commonGitFolder(dir) == original
}

// repeatAtOriginal gives the rules of a copy's paths to the paths at which it is shown.
func (p plan) repeatAtOriginal(c *supervisor.StandIn) {
	for path, access := range maps.Clone(p.rules) {
		if name, below := strings.CutPrefix(path, c.Copy+"/"); below {
			shownAt := filepath.Join(c.Original, name)
			if _, ruled := p.rules[shownAt]; !ruled {
				p.rules[shownAt] = access
			}
		}
	}
}

// onDisk returns where Helix finds the file that commands see at path.
func (s *Sandbox) onDisk(path string) string {
	name, err := filepath.Rel(s.config.Workspace, path)
	if s.standIn == nil || err != nil || !filepath.IsLocal(name) {
		return path
	}
	return filepath.Join(s.standIn.Copy, name)
}
