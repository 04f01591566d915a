package snapshot

import (
	"context"
	"os"
	"path"
	"slices"

	"github.com/helixcoder/helix/internal/workspace/checkout"
)

// Copy makes a copy of the workspace as it is now, less the changes for which
// revert is true.
func (r *Run) Copy(ctx context.Context, revert func(path string) bool) (*checkout.Copy, error) {
	c, err := checkout.Current(ctx, r.store.workspace, r.store.state)
	if err != nil {
		return nil, err
	}
	edits := slices.DeleteFunc(r.sorted(), func(e edit) bool {
		return !e.isFile() || c.Shares(string(e.Path)) || !revert(string(e.Path))
	})
	if err := r.store.revertIn(c.Dir, edits); err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

// revertIn takes edits back in a copy, whatever it holds at their paths.
func (s *Store) revertIn(dir string, edits []edit) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, e := range slices.Backward(edits) {
		if err := root.RemoveAll(string(e.Path)); err != nil && e.After.exists() {
			return err
		}
		// A folder that is left empty could still be imported as a package.
		dir := path.Dir(string(e.Path))
		for dir != "." && root.Remove(dir) == nil {
			dir = path.Dir(dir)
		}
	}
	for _, e := range edits {
		if e.Before.isFile() {
			if err := s.restore(root, e); err != nil {
				return err
			}
		}
	}
	return nil
}
