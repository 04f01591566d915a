package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path"

	"github.com/helixcoder/helix/internal/base/walk"
)

// tempName is the same each time, so that an undo clears up after a killed one.
const tempName = ".helix-undo.tmp"

// restore puts back what was there before an edit, in one step where it can.
func (s *Store) restore(root *os.Root, e edit) error {
	name, st := string(e.Path), e.Before
	defer unlock(root, path.Dir(name))()
	if st.Mode.IsDir() {
		err := errors.Join(root.MkdirAll(name, 0o777), root.Chmod(name, st.Mode.Perm()))
		_ = giveTo(e.Owner, root, name) // only root may give a folder away
		return err
	}
	data, err := s.objects.get(name, st)
	if err != nil {
		return err
	}
	if err := root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	links, rewritable := 0, false
	if info, err := root.Lstat(name); err == nil {
		var owner walk.Owner
		_, links, owner = walk.Identity(info)
		rewritable = info.Mode().IsRegular() && !st.isLink() && (links == 1 || e.InPlace)
		if !e.Owner.Known {
			e.Owner = owner
		}
	}
	if rewritable && links > 1 {
		return write(root, name, data, st.Mode) // a rename would part it from its other names
	}
	temp := path.Join(path.Dir(name), tempName)
	_ = root.Remove(temp)
	defer func() { _ = root.Remove(temp) }()
	if st.isLink() {
		err = root.Symlink(string(data), temp)
	} else {
		err = write(root, temp, data, st.Mode)
	}
	// In another user's folder, or to stay theirs, a file must be rewritten where it is.
	foreign := errors.Is(err, fs.ErrPermission) || err == nil && giveTo(e.Owner, root, temp) != nil
	if foreign && rewritable && write(root, name, data, st.Mode) == nil {
		return nil
	}
	if err != nil {
		return err
	}
	if err := root.Rename(temp, name); err == nil || !rewritable {
		return err
	}
	return write(root, name, data, st.Mode) // it may be a mount point, as in a container
}

func giveTo(owner walk.Owner, root *os.Root, name string) error {
	if !owner.Known {
		return nil
	}
	return root.Lchown(name, int(owner.User), int(owner.Group))
}

// unlock makes a read-only folder writable, until lock is called.
func unlock(root *os.Root, dir string) (lock func()) {
	info, err := root.Stat(dir)
	if err != nil || info.Mode()&0o200 != 0 || root.Chmod(dir, info.Mode()|0o200) != nil {
		return func() {}
	}
	return func() { _ = root.Chmod(dir, info.Mode()) }
}

// write makes a file, or rewrites one where it is. It grows the file first, so
// that a full disk leaves the old content whole.
func write(root *os.Root, name string, data []byte, mode fs.FileMode) (err error) {
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	size := int64(len(data))
	overlap := min(info.Size(), size)
	if _, err := f.WriteAt(data[overlap:], overlap); err != nil {
		return errors.Join(err, f.Truncate(info.Size()))
	}
	if _, err := f.WriteAt(data[:overlap], 0); err != nil {
		return err
	}
	if err := f.Truncate(size); err != nil || info.Mode().Perm() == mode.Perm() {
		return err // only its owner may set a mode, even the same one
	}
	return f.Chmod(mode.Perm())
}
