package snapshot

import (
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
)

// resolve turns the paths that a tool names into those that it may change: each
// one itself and, if it is a link, its target. What lies outside is dropped.
func (s *Store) resolve(paths []string) []string {
	names := []string{}
	for _, p := range paths {
		p = disk.Abs(p, s.workspace, "")
		const maxLinks = 40
		for range maxLinks {
			dir := disk.Resolve(filepath.Dir(p))
			p = filepath.Join(dir, filepath.Base(p))
			if name, inside := disk.Rel(s.workspace, p); inside {
				names = append(names, name)
			}
			target, err := os.Readlink(p)
			if err != nil {
				break
			}
			p = disk.Abs(target, dir, "")
		}
	}
	return names
}

// observe reads the named paths, whether ignored or not, with the folders above
// them and everything below.
func (s *Store) observe(names []string, want grade) (tree, error) {
	t := tree{}
	add := func(name string) error {
		e, err := s.capture(name, want)
		if e.grade != absent && name != "." {
			t[name] = e
		}
		return err
	}
	for _, name := range names {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if err := add(dir); err != nil {
				return nil, err
			}
		}
		err := filepath.WalkDir(s.abs(name), func(abs string, d fs.DirEntry, err error) error {
			if err != nil {
				return nil // absent, or a folder that cannot be listed
			}
			if d.IsDir() && d.Name() == ".git" {
				return fs.SkipDir
			}
			below, _ := disk.Rel(s.workspace, abs)
			return add(below)
		})
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

// look returns the state of one path now, and stores nothing.
func (s *Store) look(name string) state {
	e, _ := s.capture(name, hashed)
	return e.state()
}

// capture reads one path. What can be reached only through a link is absent.
func (s *Store) capture(name string, want grade) (entry, error) {
	info, err := os.Lstat(s.abs(name))
	if err != nil || s.behindLink(name) {
		return entry{}, nil
	}
	modified := info.ModTime().UnixNano()
	st := walk.Stat{Mode: info.Mode() & (fs.ModeType | fs.ModePerm), Size: info.Size(), Modified: modified, Changed: modified}
	st.Inode, _, st.Owner = walk.Identity(info)
	if info.IsDir() {
		return entry{Stat: st, grade: stored}, nil
	}
	open := func() (io.ReadCloser, error) { return os.OpenInRoot(s.workspace, name) }
	return s.read(name, st, open, want, s.limits.named)
}

func (s *Store) behindLink(name string) bool {
	dir := s.abs(path.Dir(name))
	return disk.Resolve(dir) != dir
}
