package checkout

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/git"
)

// Restore makes the named files as they were in the template, or absent.
func (c *Copy) Restore(names []string) error {
	return inRoot(c.Dir, func(root *os.Root) error {
		for _, name := range names {
			// The root refuses a name that leads out of the copy through a link.
			if err := root.RemoveAll(name); err != nil {
				return err
			}
			original := filepath.Join(c.template, name)
			if !disk.Exists(original) {
				continue
			}
			if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
				return err
			}
			if err := copyEntry(original, filepath.Join(c.Dir, name)); err != nil {
				return err
			}
		}
		return nil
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
		for _, line := range git.Split(counts) {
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
