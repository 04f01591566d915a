package engine

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/helixcoder/helix/protocol"
)

// claim keeps every other run, in any process, from changing the workspace or
// a folder that holds it or lies in it. The locks are on the folders themselves,
// so they leave nothing behind and end with the process. Where a file system
// cannot lock, the run goes on without.
func claim(workspace string) (release func(), err error) {
	var held []*flock.Flock
	release = func() {
		for _, lock := range held {
			_ = lock.Unlock()
		}
	}
	for dir, below := workspace, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
		try := lock.TryRLock
		if dir == workspace {
			try = lock.TryLock
		}
		if ok, err := try(); !ok && err == nil {
			release()
			return nil, refuse(protocol.CodeBusy, "another run is changing %s: wait for it, or work in a separate git worktree", dir)
		}
		held = append(held, lock)
	}
	return release, nil
}
