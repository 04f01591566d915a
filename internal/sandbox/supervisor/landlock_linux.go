package supervisor

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// These are the plain system calls: go-landlock restricts every thread, and
// cannot hand a ruleset to another process.

const (
	// portsFD is where a supervisor finds the portRuleset.
	portsFD = reportFD + 1

	ruleNetPort = 2

	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// fileRights are those that a rule may give on something other than a folder.
	fileRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	// neverGranted leaves a command the sockets that it made itself.
	neverGranted = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
)

// LandlockVersion is the version of the kernel's Landlock, or 0 if there is none that builds can live with.
func LandlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || version < LandlockRename {
		return 0
	}
	return int(version)
}

// restrictFiles applies the rules. Behind mounts it is a second layer, which
// also closes the sockets and pipes that a read-only mount leaves open.
func (j *Jail) restrictFiles() error {
	if j.Landlock == 0 {
		return nil
	}
	const rightsUpToRename = unix.LANDLOCK_ACCESS_FS_REFER<<1 - 1
	attr := unix.LandlockRulesetAttr{Handled_access_fs: rightsUpToRename}
	if j.Landlock >= LandlockTruncate {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if j.Landlock >= LandlockScopes {
		attr.Scoped = unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET | unix.LANDLOCK_SCOPE_SIGNAL
	}
	if j.Landlock >= LandlockUnixSockets {
		attr.Handled_access_fs |= unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
	}
	rules, err := newRuleset(attr)
	if err != nil {
		return err
	}
	var hidden []string
	for _, rule := range j.Rules {
		if rule.Access == Hidden && !j.Namespaces {
			hidden = append(hidden, rule.Path)
		}
	}
	rules.grant("/", unix.LANDLOCK_ACCESS_FS_READ_DIR)
	rules.grantAround("/", hidden)
	for _, rule := range j.Rules {
		switch rule.Access {
		case Read:
			rules.grantAround(rule.Path, hidden)
		case Write, Scratch:
			rules.grant(rule.Path, attr.Handled_access_fs&^neverGranted)
		}
	}
	return rules.enforce()
}

func (j *Jail) limitsPorts() bool { return !j.Network && j.Landlock >= LandlockPorts }

func (j *Jail) restrictPorts() error {
	if !j.limitsPorts() {
		return nil
	}
	return ruleset(portsFD).enforce()
}

// portRuleset allows connections to the ephemeral ports alone. Each port takes
// a system call, so the parent builds it once for all of its commands.
var portRuleset = sync.OnceValues(func() (*os.File, error) {
	// Every layer forbids moving a file to another folder, unless it says otherwise.
	rules, err := newRuleset(unix.LandlockRulesetAttr{
		Handled_access_fs: unix.LANDLOCK_ACCESS_FS_REFER, Handled_access_net: unix.LANDLOCK_ACCESS_NET_CONNECT_TCP,
	})
	if err != nil {
		return nil, err
	}
	rules.grant("/", unix.LANDLOCK_ACCESS_FS_REFER)
	low, high := EphemeralPorts()
	// Linux gives servers every second one, and each port costs each command time.
	for port := low + 1; port <= high; port += 2 {
		rule := [2]uint64{unix.LANDLOCK_ACCESS_NET_CONNECT_TCP, uint64(port)}
		rules.add(ruleNetPort, unsafe.Pointer(&rule))
	}
	return os.NewFile(uintptr(rules), "ports"), nil
})

// A ruleset forbids all that it handles and was not granted, so a grant that
// fails errs on the safe side.
type ruleset int

func newRuleset(attr unix.LandlockRulesetAttr) (ruleset, error) {
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return 0, os.NewSyscallError("landlock_create_ruleset", errno)
	}
	return ruleset(fd), nil
}

func (r ruleset) add(kind uintptr, rule unsafe.Pointer) {
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(r), kind, uintptr(rule), 0, 0, 0)
}

func (r ruleset) grant(path string, rights uint64) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	if !isFolder(fd) {
		rights &= fileRights
	}
	r.add(unix.LANDLOCK_RULE_PATH_BENEATH, unsafe.Pointer(&unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}))
}

// grantAround makes path readable but for what is hidden below it. Landlock has
// no exceptions, so that takes a grant for each sibling on the way there.
func (r ruleset) grantAround(path string, hidden []string) {
	if slices.Contains(hidden, path) {
		return
	}
	var names []string // those on the way count even if the folder cannot be listed
	for _, h := range hidden {
		if rest, below := strings.CutPrefix(h, strings.TrimSuffix(path, "/")+"/"); below {
			name, _, _ := strings.Cut(rest, "/")
			names = append(names, name)
		}
	}
	if names == nil {
		r.grant(path, readRights)
		return
	}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		r.grantAround(filepath.Join(path, name), hidden)
	}
}

func (r ruleset) enforce() error {
	defer unix.Close(int(r))
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(r), 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_restrict_self", errno)
	}
	return nil
}
