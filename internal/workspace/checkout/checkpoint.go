package checkout

import (
	"context"
	"os"
	"path/filepath"

	"github.com/helixcoder/helix/internal/base/disk"
)

// Checkpoint makes the copy as it stands its one commit, and keeps that history
// in the folder aside. rewind puts it back, whatever has become of .git, and
// leaves the files as they are.
func (c *Copy) Checkpoint(ctx context.Context, aside string) (rewind func() error, err error) {
	repo := plainGit(c.Dir)
	changes, err := repo.Run(ctx, "status", "--porcelain")
	if err != nil {
		return nil, err
	}
	if changes != "" {
		if _, err := repo.Run(ctx, "add", "--all"); err != nil {
			return nil, err
		}
		if _, err := repo.Run(ctx, "commit", "--quiet", "--amend", "--allow-empty", "--no-edit"); err != nil {
			return nil, err
		}
	}
	history, kept := filepath.Join(c.Dir, ".git"), filepath.Join(aside, "history")
	rewind = func() error {
		if err := disk.RemoveAll(history); err != nil {
			return err
		}
		return os.Rename(kept, history)
	}
	return rewind, copyTree(ctx, history, kept, copyEntry)
}
