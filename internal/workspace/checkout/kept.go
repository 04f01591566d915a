package checkout

import (
	"crypto/rand"
	"errors"
	"os"
	"path"
	"time"
)

// KeptFolder is where an undo or a reset leaves files that may be the only copy of
// something. It lies at the workspace's top, and ignores itself.
const KeptFolder = ".helix-kept"

// NewKeptFolder makes a folder in [KeptFolder], and returns its path in the workspace.
func NewKeptFolder(workspace *os.Root) (string, error) {
	dir := path.Join(KeptFolder, time.Now().Format("20060102-150405-")+rand.Text()[:4])
	if err := workspace.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	ignore := path.Join(KeptFolder, ".gitignore")
	_ = workspace.Remove(ignore) // it could be a link
	if err := workspace.WriteFile(ignore, []byte("*\n"), 0o644); err != nil {
		return "", err
	}
	return dir, nil
}

// setAside moves those of the named files that exist into a new kept folder, which it returns.
func setAside(workspace string, names []string) (dir string, err error) {
	err = inRoot(workspace, func(root *os.Root) error {
		for _, name := range names {
			if _, err := root.Lstat(name); err != nil {
				continue
			}
			if dir == "" {
				dir, err = NewKeptFolder(root)
				if err != nil {
					return err
				}
			}
			to := path.Join(dir, name)
			if err := errors.Join(root.MkdirAll(path.Dir(to), 0o777), root.Rename(path.Clean(name), to)); err != nil {
				return err
			}
		}
		return nil
	})
	return dir, err
}
