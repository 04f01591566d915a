package supervisor

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// mount lays the copy over the original, and what it borrows over the copy.
func (c *StandIn) mount() error {
	original, err := unix.Open(c.Original, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return &os.PathError{Op: "open", Path: c.Original, Err: err}
	}
	defer unix.Close(original)
	if err := unix.Mount(c.Copy, c.Original, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return fmt.Errorf("mount %s: %w", c.Copy, err)
	}
	for _, name := range c.Borrowed {
		if err := lend(original, name, filepath.Join(c.Original, name)); err != nil {
			return fmt.Errorf("mount %s in the copy: %w", name, err)
		}
	}
	return nil
}

// lend shows an entry of the covered original at path, and keeps it from being changed.
func lend(original int, name, path string) error {
	entry, err := unix.Openat(original, name, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil // it has gone since the copy was made
	}
	defer unix.Close(entry)
	// Tools keep their caches among their packages, and some fail if they cannot.
	if isFolder(entry) && mountOverlay(entry, path) == nil {
		return nil
	}
	tree, err := unix.OpenTree(entry, "", unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE|unix.AT_EMPTY_PATH)
	if err != nil {
		return err
	}
	return cmp.Or(attach(tree, path), makeReadOnly(path, unix.AT_RECURSIVE))
}

// addLayer leaves dir as it is where the system has no overlays.
func addLayer(dir string) {
	if folder, err := unix.Open(dir, unix.O_PATH|unix.O_CLOEXEC, 0); err == nil {
		_ = mountOverlay(folder, dir)
		unix.Close(folder)
	}
}

// mountOverlay shows a folder at path, with writes going to memory.
func mountOverlay(folder int, path string) error {
	if err := mountNew("tmpfs", path, unix.MS_NODEV, "mode=755"); err != nil {
		return err
	}
	// Relative names need no escaping in the options.
	err := os.Chdir(path)
	if err == nil {
		err = cmp.Or(os.Mkdir("changes", 0o755), os.Mkdir("work", 0o755))
	}
	if err == nil {
		options := fmt.Sprintf("lowerdir=/proc/self/fd/%d,upperdir=changes,workdir=work,userxattr", folder)
		err = mountNew("overlay", path, unix.MS_NODEV, options)
	}
	if err != nil {
		_ = unix.Unmount(path, unix.MNT_DETACH)
	}
	return err
}
