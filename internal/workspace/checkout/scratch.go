package checkout

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/helixcoder/helix/internal/base/disk"
)

const (
	scratchPattern = "helix-copies-*"
	// The mark is made once the lock is held, so a folder with the mark and no
	// holder was left by a process that was killed.
	lockFile, markFile = "lock", "in-use"
)

// scratch is the temporary folder that holds copies.
type scratch struct {
	dir  string
	lock *flock.Flock
}

func newScratch() (*scratch, error) {
	sweep()
	dir, err := os.MkdirTemp("", scratchPattern)
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for private copies: %w", err)
	}
	s := &scratch{disk.Resolve(dir), flock.New(filepath.Join(dir, lockFile))}
	if err := errors.Join(s.lock.Lock(), os.WriteFile(filepath.Join(dir, markFile), nil, 0o600)); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *scratch) close() error { return errors.Join(s.lock.Close(), disk.RemoveAll(s.dir)) }

// sweep removes the copies that killed processes left behind.
func sweep() {
	marks, _ := filepath.Glob(filepath.Join(os.TempDir(), scratchPattern, markFile))
	for _, mark := range marks {
		left := scratch{filepath.Dir(mark), flock.New(filepath.Join(filepath.Dir(mark), lockFile), flock.SetFlag(os.O_RDONLY))}
		if free, _ := left.lock.TryLock(); free {
			_ = left.close() // the next sweep tries again
		}
	}
}
