//go:build !unix

package walk

import (
	"io/fs"
	"os"
)

// handle is an open folder.
type handle struct{ dir *os.Root }

func openStart(root *os.Root, name string) (handle, error) { return handle{root}.folder(name) }

func (h handle) folder(name string) (handle, error) {
	dir, err := h.dir.OpenRoot(name)
	return handle{dir}, err
}

func (h handle) open(name string) (*os.File, error) { return h.dir.Open(name) }

func (h handle) entries() []fs.DirEntry {
	entries, _ := fs.ReadDir(h.dir.FS(), ".")
	return entries
}

func (h handle) stat(name string) (Stat, error) {
	info, err := h.dir.Lstat(name)
	if err != nil {
		return Stat{}, err
	}
	at := info.ModTime().UnixNano()
	return Stat{Mode: info.Mode(), Size: info.Size(), Modified: at, Changed: at}, nil
}

// Identity returns no inode and no owner, and takes every file to have one name.
func Identity(fs.FileInfo) (inode uint64, links int, owner Owner) { return 0, 1, owner }

func (h handle) close() { _ = h.dir.Close() }
