package snapshot

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/helixcoder/helix/internal/base/disk"
)

// digest is the SHA-256 of a file's content or a link's target.
type digest [sha256.Size]byte

func (d digest) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, d[:]), nil }

func (d *digest) UnmarshalText(text []byte) error {
	if len(text) != hex.EncodedLen(len(d)) {
		return errors.New("a hash has the wrong length")
	}
	_, err := hex.Decode(d[:], text)
	return err
}

// objects is a folder of contents, each named by its digest.
type objects struct{ dir string }

func objectsIn(stateDir string) objects {
	return objects{filepath.Join(snapshotsDir(stateDir), "objects")}
}

func (o objects) path(d digest) string {
	name := hex.EncodeToString(d[:])
	return filepath.Join(o.dir, name[:2], name[2:])
}

// has compares sizes, because a power cut can leave a file empty.
func (o objects) has(d digest, size int64) bool {
	info, err := os.Stat(o.path(d))
	return err == nil && info.Size() == size
}

func (o objects) put(d digest, data []byte) error {
	if o.has(d, int64(len(data))) {
		return nil
	}
	return disk.Replace(o.path(d), data, 0o600)
}

// get returns the content of a state: none for a folder or an absent file.
func (o objects) get(path string, st state) ([]byte, error) {
	if !st.isFile() {
		return nil, nil
	}
	data, err := os.ReadFile(o.path(st.Hash))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the snapshot of %s is missing from %s", path, o.dir)
	case err != nil:
		return nil, err
	case sha256.Sum256(data) != st.Hash:
		return nil, fmt.Errorf("the snapshot of %s is damaged: %s", path, o.path(st.Hash))
	}
	return data, nil
}

// lock is shared by those who add objects, and held alone by the sweep, which
// must not take an object that no journal names yet.
func (o objects) lock() *flock.Flock { return flock.New(o.dir + ".lock") }

func (o objects) hold(ctx context.Context) (release func() error, err error) {
	if err := os.MkdirAll(o.dir, 0o700); err != nil {
		return nil, err
	}
	lock := o.lock()
	_, err = lock.TryRLockContext(ctx, 20*time.Millisecond)
	return lock.Unlock, err
}

// generation changes with each sweep. What an index believes to be stored holds
// for one generation.
func (o objects) generation() string {
	data, _ := os.ReadFile(o.generationFile())
	return string(data)
}

func (o objects) nextGeneration() error {
	return disk.Replace(o.generationFile(), []byte(rand.Text()), 0o600)
}

func (o objects) generationFile() string { return o.dir + ".generation" }
