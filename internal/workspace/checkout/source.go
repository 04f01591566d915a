package checkout

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/internal/toolchain"
)

// secretFiles go into no commit, where a sandbox could not hide them.
var secretFiles = []string{".env", ".env.local"}

// Source is the workspace that an eval's copies are made from. It is safe for concurrent use.
type Source struct {
	dir          string
	own, origins []string
	scratch      *scratch

	// These are empty outside a repository.
	top, gitDir, commonDir string

	mu        sync.Mutex
	templates map[string]*template
	edits     int
}

// Open prepares to copy dir, whose path is absolute and has its links resolved.
// own lists the eval's own files and folders, which no attempt may see.
func Open(ctx context.Context, dir string, own []string) (*Source, error) {
	scratch, err := newScratch()
	if err != nil {
		return nil, err
	}
	s := &Source{dir: dir, scratch: scratch, own: []string{scratch.dir}, origins: []string{dir}, templates: map[string]*template{}}
	for _, file := range own {
		s.own = append(s.own, disk.Resolve(file))
	}
	s.top, s.gitDir = walk.Repository(dir)
	if s.top != "" {
		s.commonDir = disk.Resolve(walk.CommonDir(s.gitDir))
		s.origins = append(s.origins, s.commonDir)
		trees, _ := s.git().Run(ctx, "worktree", "list", "--porcelain")
		for line := range strings.SplitSeq(trees, "\n") {
			if tree, ok := strings.CutPrefix(line, "worktree "); ok && disk.Resolve(tree) != s.top {
				s.origins = append(s.origins, tree)
			}
		}
	}
	return s, nil
}

// Close removes every copy.
func (s *Source) Close() error { return s.scratch.close() }

// Edited makes later copies follow what has changed in the workspace.
func (s *Source) Edited() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.edits++
}

// Dir is the workspace.
func (s *Source) Dir() string { return s.dir }

// TempDir makes a folder that no attempt can read, and that goes with the copies.
func (s *Source) TempDir() (string, error) { return os.MkdirTemp(s.scratch.dir, "") }

// Own lists what an attempt must not read even in the workspace itself.
func (s *Source) Own() []string { return slices.Clone(s.own) }

// Origins lists where an attempt in a copy could look up later work: the
// workspace, its history, and the repository's other working trees.
func (s *Source) Origins() []string { return slices.Clone(s.origins) }

// OwnPatterns returns those of [Source.Own] that lie in the workspace, as globs
// that match each from the workspace's top.
func (s *Source) OwnPatterns() (patterns []string) {
	for _, name := range Below(s.dir, s.own) {
		patterns = append(patterns, literal(name))
	}
	return patterns
}

// Below returns those of the files that lie below dir, relative to it.
func Below(dir string, files []string) (names []string) {
	for _, file := range files {
		if name, inside := disk.Rel(dir, file); inside && name != "." {
			names = append(names, name)
		}
	}
	return names
}

// literal escapes a path for use as a glob.
func literal(name string) string {
	var glob strings.Builder
	for _, c := range []byte(name) { // bytes, as it may not be UTF-8
		if strings.IndexByte(`\*?[]{}`, c) >= 0 {
			glob.WriteByte('\\')
		}
		glob.WriteByte(c)
	}
	return glob.String()
}

func (s *Source) git() git.Repo { return git.Repo{Dir: s.dir} }

// Commit returns the hash of the commit that name stands for.
func (s *Source) Commit(ctx context.Context, name string) (string, error) {
	if s.top == "" {
		return "", fmt.Errorf("%s is not in a git repository", s.dir)
	}
	hash, err := s.git().Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", name+"^{commit}")
	switch {
	case err == nil || ctx.Err() != nil:
		return hash, ctx.Err()
	case name == "HEAD":
		return "", fmt.Errorf("%s has no commit that git can read: commit the project first", s.dir)
	case s.Shallow():
		return "", fmt.Errorf("%s is a shallow clone without the commit %s: run git fetch --unshallow", s.dir, name)
	}
	return "", fmt.Errorf("%s has no commit %s: fetch it, or give the --workspace that the suite is for", s.dir, name)
}

// Shallow reports whether the repository's history is cut short.
func (s *Source) Shallow() bool {
	return s.top != "" && disk.Exists(filepath.Join(s.commonDir, "shallow"))
}

// Fingerprint identifies what a copy of the workspace would now hold.
func (s *Source) Fingerprint(ctx context.Context) (string, error) {
	names, err := s.list(ctx, s.dir)
	hash := sha256.New()
	for _, name := range names {
		file := filepath.Join(s.dir, name)
		target, _ := os.Readlink(file)
		size := int64(0)
		if target == "" {
			if content, err := os.Open(file); err == nil { // a copy leaves out what cannot be read
				size, _ = io.Copy(hash, content)
				content.Close()
			}
		}
		fmt.Fprintln(hash, name, target, size)
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}

// list returns the files below dir that belong in a copy, in order.
func (s *Source) list(ctx context.Context, dir string) (names []string, err error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	own := Below(dir, s.own)
	var mu sync.Mutex
	err = walk.Walk(ctx, root, ".", func(e walk.Entry) error {
		switch {
		case e.Type.IsDir():
			if slices.Contains(own, e.Path) || toolchain.IsVirtualEnv(filepath.Join(dir, e.Path)) {
				return fs.SkipDir
			}
		case e.Ignored, slices.Contains(secretFiles, path.Base(e.Path)), slices.Contains(own, e.Path):
		case e.Type.IsRegular(), e.Type == fs.ModeSymlink:
			mu.Lock()
			defer mu.Unlock()
			names = append(names, e.Path)
		}
		return nil
	})
	if s.top != "" {
		// Without git there is no telling which ignored files are tracked all the same.
		tracked, _ := git.Repo{Dir: dir}.Run(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
		names = append(names, git.Split(tracked)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), errors.Join(err, ctx.Err())
}
