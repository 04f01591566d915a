package checkout

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/walk"
)

// Spec says what a copy of a [Source] holds.
type Spec struct {
	// Base is a commit. Without one, the copy is of the workspace as it is.
	Base string
	// Dir is the one folder to copy, and Exclude what to leave out of it.
	Dir     string
	Exclude []string
	// Carry names ignored files to take from the workspace, where the copy lacks them.
	Carry []string
}

// template is a finished repository that no attempt touches. Copying it needs
// no git process, and it keeps the originals that a grader puts back.
type template struct {
	build func() (dir string, err error)
	users int
}

// Copy makes a fresh repository of one commit, in which the workspace's installed
// dependencies can be used.
func (s *Source) Copy(ctx context.Context, spec Spec) (*Copy, error) {
	template, release, err := s.acquire(ctx, spec)
	if err != nil {
		return nil, err
	}
	original := filepath.Join(s.dir, spec.Dir)
	c, err := newCopy(s.scratch, original, original, release)
	if err != nil {
		return nil, err
	}
	c.template = template
	if err := c.fillFromTemplate(ctx); err != nil {
		c.Remove()
		return nil, err
	}
	if spec.Base != "" && disk.Exists(filepath.Join(c.Dir, ".gitmodules")) {
		c.Warnings = append(c.Warnings, "submodules are empty in the copy of a base commit: fetch them in the task's setup")
	}
	return c, nil
}

func (c *Copy) fillFromTemplate(ctx context.Context) error {
	if err := copyTree(ctx, c.template, c.Dir, copyEntry); err != nil || !disk.Exists(c.original) {
		return err
	}
	if err := c.shareDependencies(ctx, func(walk.Entry) error { return nil }); err != nil || len(c.Expose) == 0 {
		return err
	}
	// An old commit may not ignore what is installed today.
	var ignore strings.Builder
	for _, name := range Below(c.original, c.Expose) {
		ignore.WriteString("/" + literal(name) + "\n")
	}
	return c.Write(map[string]string{".git/info/exclude": ignore.String()})
}

// acquire returns the template of spec. Attempts come task by task, so a
// template is kept only until another is wanted.
func (s *Source) acquire(ctx context.Context, spec Spec) (dir string, release func(), err error) {
	var idle []*template
	s.mu.Lock()
	key := fmt.Sprintf("%q %d", spec, s.edits)
	t := s.templates[key]
	if t == nil {
		for other, old := range s.templates {
			if old.users == 0 {
				idle = append(idle, old)
				delete(s.templates, other)
			}
		}
		// Others may come to wait for it, so one attempt's end must not stop it.
		t = &template{build: sync.OnceValues(func() (string, error) { return s.build(context.WithoutCancel(ctx), spec) })}
		s.templates[key] = t
	}
	t.users++
	s.mu.Unlock()
	for _, old := range idle {
		dir, _ := old.build()
		_ = disk.RemoveAll(dir) // Close tries again
	}
	release = func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		t.users--
	}
	dir, err = t.build()
	if err != nil {
		release()
	}
	return dir, release, err
}

func (s *Source) build(ctx context.Context, spec Spec) (dir string, err error) {
	dir, err = os.MkdirTemp(s.scratch.dir, "template-")
	if err != nil {
		return "", err
	}
	from := filepath.Join(s.dir, spec.Dir)
	if spec.Base == "" {
		err = s.copyFiles(ctx, from, dir)
	} else {
		err = s.checkOut(ctx, spec.Base, from, dir)
	}
	if err == nil {
		err = carry(from, dir, spec.Carry)
	}
	if err == nil {
		err = inRoot(dir, func(root *os.Root) (err error) {
			for _, name := range slices.Concat(spec.Exclude, Below(from, s.own)) {
				err = errors.Join(err, root.RemoveAll(name))
			}
			return err
		})
	}
	if err == nil {
		err = commit(ctx, dir)
	}
	return dir, err
}

func carry(from, to string, names []string) error {
	for _, name := range names {
		if disk.Exists(filepath.Join(to, name)) {
			continue
		}
		content, err := readBelow(from, name)
		if err != nil {
			return fmt.Errorf("the task needs %s from the workspace: run the project's install step first (%w)", name, err)
		}
		if err := (&Copy{Dir: to}).Write(map[string]string{name: content}); err != nil {
			return err
		}
	}
	return nil
}

func (s *Source) copyFiles(ctx context.Context, from, to string) error {
	names, err := s.list(ctx, from)
	if err != nil {
		return err
	}
	for _, name := range names {
		file := filepath.Join(to, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		if err := copyEntry(filepath.Join(from, name), file); err != nil {
			return err
		}
		// An attempt may edit even a source that is kept read-only.
		if info, err := os.Lstat(file); err == nil && info.Mode()&0o200 == 0 {
			_ = os.Chmod(file, info.Mode()|0o200)
		}
	}
	return nil
}

// checkOut uses an index of its own, so the user's checkout stays as it is.
func (s *Source) checkOut(ctx context.Context, base, from, to string) error {
	hash, err := s.Commit(ctx, base)
	if err != nil {
		return err
	}
	folder, err := filepath.Rel(s.top, from)
	if err != nil {
		return err
	}
	tree := strings.TrimSuffix(hash+":"+filepath.ToSlash(folder), ":.")
	index := to + ".index"
	defer os.Remove(index)
	repo := git.Repo{Dir: to, Env: []string{"GIT_DIR=" + s.gitDir, "GIT_WORK_TREE=" + to, "GIT_INDEX_FILE=" + index}}
	_, err = repo.Run(ctx, "read-tree", "--reset", "-u", "--no-sparse-checkout", "--no-recurse-submodules", tree)
	return err
}

// commit makes dir a repository of one commit, with no reflog. Its objects go
// into one pack, which is quicker to copy than a file for each.
func commit(ctx context.Context, dir string) error {
	if _, err := exec.LookPath("git"); err != nil {
		return nil // where there is no git, nothing misses the repository
	}
	repo := plainGit(dir)
	repo.Config = map[string]string{"core.bigFileThreshold": "0", "core.compression": "1", "core.logAllRefUpdates": "false"}
	for _, args := range [][]string{
		{"init", "--quiet", "--template=", "--initial-branch=main"},
		{"add", "--all", "--force"},
		{"commit", "--quiet", "--allow-empty", "--message=Start"},
	} {
		if _, err := repo.Run(ctx, args...); err != nil {
			return err
		}
	}
	// Files went in as they are. The user's filters, such as Git LFS, would take them for changed.
	if filtered, _ := repo.Run(ctx, "grep", "--files-with-matches", "filter=", "--", "*.gitattributes"); filtered != "" {
		return disk.Replace(filepath.Join(dir, ".git", "info", "attributes"), []byte("* -filter\n"), 0o644)
	}
	return nil
}

// plainGit is git without the user's settings, so that copies are alike everywhere.
func plainGit(dir string, env ...string) git.Repo {
	return git.Repo{Dir: dir, Env: append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")}
}
