package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// emptyFile is laid over hidden files. It has this name only during the set-up.
const emptyFile = "/dev/.empty"

// jailNamespaces are those that no two commands share.
const jailNamespaces = unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWIPC

// unshare makes a process the first of new namespaces, as the same user.
func unshare(attr *syscall.SysProcAttr, flags uintptr) {
	attr.Cloneflags = unix.CLONE_NEWUSER | flags
	attr.UidMappings = sameIDs("uid_map", os.Geteuid())
	attr.GidMappings = sameIDs("gid_map", os.Getegid())
	// Any user but root would lose these at exec.
	attr.AmbientCaps = []uintptr{unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_DAC_READ_SEARCH}
}

// sameIDs maps ids to themselves: all of them for root, and one's own for others.
func sameIDs(table string, own int) (ids []syscall.SysProcIDMap) {
	if os.Geteuid() == 0 {
		data, _ := os.ReadFile("/proc/self/" + table)
		for line := range strings.Lines(string(data)) {
			var first, outer, size int
			if _, err := fmt.Sscan(line, &first, &outer, &size); err == nil {
				ids = append(ids, syscall.SysProcIDMap{ContainerID: first, HostID: first, Size: size})
			}
		}
	}
	if len(ids) == 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	return ids
}

// mount makes every file system read-only, and lays the rules over them.
func (j *Jail) mount() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return os.NewSyscallError("mount", err)
	}
	if j.StandIn != nil {
		if err := j.StandIn.mount(); err != nil {
			return err
		}
	}
	for _, dir := range j.Layered {
		addLayer(dir)
	}
	// Trees are cloned before anything covers them, the writable ones while they still are.
	trees := map[string]int{}
	if err := cmp.Or(j.clone(Write, trees), makeReadOnly("/", unix.AT_RECURSIVE), j.clone(Read, trees)); err != nil {
		return err
	}
	var covers []string
	for _, rule := range j.Rules {
		var err error
		tree, cloned := trees[rule.Path]
		switch {
		case cloned:
			err = attach(tree, rule.Path)
		case rule.Access == Scratch:
			err = mountNew("tmpfs", rule.Path, unix.MS_NODEV, "mode=755")
		case rule.Access == Hidden:
			err = hide(rule.Path)
			if err == nil {
				covers = append(covers, rule.Path)
			}
		}
		// A file may have gone since the rules were made.
		if err != nil && (rule.Access != Hidden || exists(rule.Path)) {
			return fmt.Errorf("mount %s: %w", rule.Path, err)
		}
	}
	for link, target := range j.Links {
		// Where the link is still in sight, this fails and is not needed.
		_ = os.MkdirAll(filepath.Dir(link), 0o755)
		_ = os.Symlink(target, link)
	}
	// Only now, as what lies below a cover needed a place to be mounted on.
	for _, path := range covers {
		if err := makeReadOnly(path, 0); err != nil {
			return err
		}
	}
	_ = os.Remove(emptyFile)
	return cmp.Or(
		mountNew("devpts", "/dev/pts", 0, "newinstance,ptmxmode=0666"),
		// Read-only, since root needs no privilege to write the kernel's settings.
		mountNew("proc", "/proc", unix.MS_RDONLY|unix.MS_NODEV|unix.MS_NOEXEC, ""),
	)
}

func (j *Jail) clone(access Access, trees map[string]int) error {
	for _, rule := range j.Rules {
		if rule.Access != access {
			continue
		}
		fd, err := unix.OpenTree(unix.AT_FDCWD, rule.Path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
		switch {
		case err == nil:
			trees[rule.Path] = fd
		case !errors.Is(err, fs.ErrNotExist):
			return &fs.PathError{Op: "open_tree", Path: rule.Path, Err: err}
		}
	}
	return nil
}

func attach(tree int, path string) error {
	defer unix.Close(tree)
	if err := makeMountPoint(tree, path); err != nil {
		return err
	}
	return unix.MoveMount(tree, "", unix.AT_FDCWD, path, unix.MOVE_MOUNT_F_EMPTY_PATH)
}

// makeMountPoint makes path a folder or a file, as tree is, unless it exists.
func makeMountPoint(tree int, path string) error {
	if _, err := os.Lstat(path); err == nil {
		return nil
	}
	if isFolder(tree) {
		return os.MkdirAll(path, 0o755)
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), touch(path))
}

func isFolder(fd int) bool {
	var stat unix.Stat_t
	return unix.Fstat(fd, &stat) == nil && stat.Mode&unix.S_IFMT == unix.S_IFDIR
}

// hide covers path with something empty, which programs take better than a refusal.
func hide(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if info.IsDir() {
		return mountNew("tmpfs", path, unix.MS_NODEV, "mode=755")
	}
	return cmp.Or(touch(emptyFile), unix.Mount(emptyFile, path, "", unix.MS_BIND, ""))
}

func mountNew(kind, path string, flags uintptr, options string) error {
	if err := os.MkdirAll(path, 0o755); err != nil {
		return err
	}
	return os.NewSyscallError("mount "+kind, unix.Mount(kind, path, kind, flags|unix.MS_NOSUID, options))
}

func makeReadOnly(path string, flags uint) error {
	return os.NewSyscallError("mount_setattr", unix.MountSetattr(unix.AT_FDCWD, path, flags, &unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}))
}

func touch(path string) error { return os.WriteFile(path, nil, 0o644) }

func exists(path string) bool { return unix.Stat(path, new(unix.Stat_t)) == nil }

// raiseLoopback gives a new network namespace its one interface.
func raiseLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return os.NewSyscallError("socket", err)
	}
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return os.NewSyscallError("raise loopback", unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request))
}
