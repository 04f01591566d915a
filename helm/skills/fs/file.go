package fs

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/base/walk"
)

// A file is a regular file, read whole.
type file struct {
	data []byte
	info fs.FileInfo
}

func version(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// open opens a regular file. Anything else might block for ever, or never end.
func (t *tree) open(name string) (*os.File, fs.FileInfo, error) {
	info, err := t.root.Stat(name)
	switch {
	case err != nil:
		return nil, nil, explain(name, err)
	case info.IsDir():
		return nil, nil, fmt.Errorf("%s is a folder, not a file", name)
	case !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is a pipe, socket or device, not a file", name)
	}
	f, err := t.root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	return f, info, explain(name, err)
}

// entries lists a folder. Package io/fs would refuse a name that is not UTF-8.
func (t *tree) entries(folder string) ([]fs.DirEntry, error) {
	f, err := t.root.OpenFile(folder, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, explain(folder, err)
	}
	defer f.Close()
	entries, err := f.ReadDir(-1)
	return entries, explain(folder, err)
}

func (t *tree) load(name string) (file, error) {
	f, info, err := t.open(name)
	if err != nil {
		return file{}, err
	}
	defer f.Close()
	if info.Size() > maxFile {
		return file{}, fmt.Errorf("%s has %s, over the limit of %s: it can only be searched", name, text.Size(info.Size()), text.Size(maxFile))
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(f, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // it has shrunk
	}
	return file{data[:n], info}, explain(name, err)
}

// replaceable refuses a file that store would treat against its owner's wishes.
func (f file) replaceable(name string) error {
	_, links, _ := walk.Identity(f.info)
	switch {
	case f.info.Mode()&0o200 == 0:
		return fmt.Errorf("%s is read-only", name)
	case links > 1:
		return fmt.Errorf("%s has other names (hard links), which may be outside the workspace: to give it content of its own, delete it and write it anew", name)
	}
	return nil
}

// store writes a file in one step, so that a crash leaves the old content or the
// new. It takes its mode and owner from old, unless that is nil.
func (t *tree) store(name string, data []byte, old fs.FileInfo) error {
	if err := t.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return explain(path.Dir(name), err)
	}
	temp := path.Join(path.Dir(name), ".helm-"+rand.Text()[:10]+".tmp")
	mode := fs.FileMode(0o666)
	if old != nil {
		mode = 0o600
	}
	f, err := t.root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return explain(name, err)
	}
	_, err = f.Write(data)
	if err == nil && old != nil {
		_, _, owner := walk.Identity(old)
		_ = f.Chown(int(owner.User), int(owner.Group)) // only root may give a file away, and Windows has no owners
		err = f.Chmod(old.Mode())
	}
	err = errors.Join(err, f.Close())
	if err == nil {
		err = t.root.Rename(temp, name)
	}
	if err != nil {
		_ = t.root.Remove(temp)
	}
	return explain(name, err)
}
