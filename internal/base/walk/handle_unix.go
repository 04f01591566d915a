//go:build unix

package walk

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// handle is an open folder. It uses the descriptor directly because a folder
// opened through [os.Root] stats each entry that it lists. Every name is a
// single element and no link is followed, so it stays inside the root.
type handle struct {
	dir *os.File
	fd  int
}

func openStart(root *os.Root, name string) (handle, error) {
	f, err := root.OpenFile(name, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return handle{}, err
	}
	defer f.Close()
	return handle{fd: int(f.Fd())}.folder(".")
}

func (h handle) folder(name string) (handle, error) {
	fd, err := h.openat(name, unix.O_DIRECTORY)
	if err != nil {
		return handle{}, err
	}
	return handle{os.NewFile(uintptr(fd), name), fd}, nil
}

func (h handle) open(name string) (*os.File, error) {
	fd, err := h.openat(name, 0)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), name), nil
}

func (h handle) openat(name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(h.fd, name, flags|unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

func (h handle) entries() []fs.DirEntry {
	entries, _ := h.dir.ReadDir(-1)
	return entries
}

func (h handle) stat(name string) (Stat, error) {
	var st unix.Stat_t
	err := unix.Fstatat(h.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	for errors.Is(err, unix.EINTR) {
		err = unix.Fstatat(h.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW)
	}
	mode := fs.FileMode(st.Mode).Perm()
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	owner := Owner{Known: true, User: st.Uid, Group: st.Gid}
	return Stat{Mode: mode, Size: st.Size, Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano(), Inode: st.Ino, Owner: owner}, err
}

// Identity returns a file's inode, how many names it has, and whose it is.
func Identity(info fs.FileInfo) (inode uint64, links int, owner Owner) {
	st := info.Sys().(*syscall.Stat_t)
	return st.Ino, int(st.Nlink), Owner{Known: true, User: st.Uid, Group: st.Gid}
}

func (h handle) close() { _ = h.dir.Close() }
