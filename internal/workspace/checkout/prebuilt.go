package checkout

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/base/disk"
)

// Compiled dependencies larger than this are built again.
const (
	maxPrebuiltBytes = 2 << 30
	maxPrebuiltFiles = 100_000
)

// addPrebuilt gives the copy the original's compiled dependencies. It copies,
// and does not link, since a build may write to any of them.
func (c *Copy) addPrebuilt(ctx context.Context) error {
	if !fits(slices.Collect(maps.Keys(c.Prebuilt)), maxPrebuiltBytes, maxPrebuiltFiles) {
		return nil
	}
	for from, to := range c.Prebuilt {
		// A tracked link may stand in the way, and lead out of the copy.
		if disk.Exists(to) || !disk.Within(c.Dir, disk.Resolve(to)) {
			continue
		}
		err := os.MkdirAll(filepath.Dir(to), 0o755)
		if err == nil {
			err = copyTree(ctx, from, to, copyEntry)
		}
		if err != nil {
			return fmt.Errorf("cannot copy the compiled dependencies: %w", err)
		}
	}
	return nil
}
