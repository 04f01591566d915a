package checkout

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
)

// Copy is a fresh repository of one commit, in which the workspace's installed
// dependencies can be used.
type Copy struct {
	Dir string
	snapshot.Shared

	template string
	release  func()
}

// Copy makes a copy, which the caller must remove.
func (s *Source) Copy(ctx context.Context, spec Spec) (*Copy, error) {
	template, release, err := s.acquire(ctx, spec)
	if err != nil {
		return nil, err
	}
	parent, err := os.MkdirTemp(s.scratch.dir, "copy-")
	if err != nil {
		release()
		return nil, err
	}
	// Some builds take the project's name from that of its folder.
	from := filepath.Join(s.dir, spec.Dir)
	c := &Copy{Dir: filepath.Join(parent, filepath.Base(from)), template: template, release: release}
	if err = os.CopyFS(c.Dir, os.DirFS(template)); err == nil && exists(from) {
		err = c.share(ctx, from)
	}
	if err != nil {
		c.Remove()
		return nil, err
	}
	if spec.Base != "" && exists(filepath.Join(c.Dir, ".gitmodules")) {
		c.Warnings = append(c.Warnings, "submodules are empty in the copy of a base commit: fetch them in the task's setup")
	}
	return c, nil
}

func (c *Copy) share(ctx context.Context, from string) (err error) {
	if c.Shared, err = snapshot.Share(ctx, from, c.Dir); err != nil || len(c.Expose) == 0 {
		return err
	}
	// An old commit may not ignore what is installed today.
	var ignore strings.Builder
	for _, dir := range c.Expose {
		if name, err := filepath.Rel(from, dir); err == nil && filepath.IsLocal(name) {
			ignore.WriteString("/" + literal(filepath.ToSlash(name)) + "\n")
		}
	}
	return c.Write(map[string]string{".git/info/exclude": ignore.String()})
}

// Remove deletes the copy.
func (c *Copy) Remove() {
	_ = disk.RemoveAll(filepath.Dir(c.Dir)) // closing the source tries again
	c.release()
}

// Write puts files in place of whatever has their names. A script is executable.
func (c *Copy) Write(files map[string]string) error {
	return inRoot(c.Dir, func(root *os.Root) (err error) {
		for name, content := range files {
			mode := fs.FileMode(0o644)
			if strings.HasPrefix(content, "#!") {
				mode = 0o755
			}
			name = path.Clean(name)
			err = errors.Join(err, root.RemoveAll(name), root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, []byte(content), mode))
		}
		return err
	})
}

// Restore makes the named files as they were at the start, or absent.
func (c *Copy) Restore(names []string) error {
	return inRoot(c.Dir, func(root *os.Root) (err error) {
		for _, name := range names {
			err = errors.Join(err, root.RemoveAll(name), copyFile(c.template, root, name))
		}
		return err
	})
}

// Apply applies a patch to the original of each file that it names, and returns those.
func (c *Copy) Apply(ctx context.Context, patch string) (names []string, err error) {
	// Of a renamed file, each direction gives one name.
	for _, direction := range []string{"--no-reverse", "--reverse"} {
		counts, err := apply(ctx, c.Dir, patch, "--numstat", "-z", direction)
		if err != nil {
			return nil, err
		}
		for _, line := range split(counts) {
			if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 {
				names = append(names, fields[2])
			}
		}
	}
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if err := c.Restore(names); err != nil {
		return nil, err
	}
	_, err = apply(ctx, c.Dir, patch)
	return names, err
}

// Fits returns an error if [Copy.Apply] could not apply the patch.
func (c *Copy) Fits(ctx context.Context, patch string) error {
	_, err := apply(ctx, c.template, patch, "--check")
	return err
}

// apply runs git as if there were no repository, since an attempt may have
// written the copy's configuration.
func apply(ctx context.Context, dir, patch string, flags ...string) (string, error) {
	repo := plainGit(dir, "GIT_DIR="+os.DevNull)
	repo.Stdin = strings.NewReader(patch)
	if !strings.HasSuffix(patch, "\n") {
		repo.Stdin = strings.NewReader(patch + "\n")
	}
	return repo.Run(ctx, append([]string{"apply", "--whitespace=nowarn"}, flags...)...)
}
