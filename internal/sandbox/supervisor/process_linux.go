package supervisor

import (
	"bytes"
	"cmp"
	"os"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

const thisProgram = "/proc/self/exe"

// spawn starts this program as a supervisor, in a session with no terminal.
func spawn(jail *Jail, shared *Network, files []*os.File) (*os.Process, error) {
	attr := &syscall.SysProcAttr{Setsid: true}
	switch {
	case jail == nil:
	case shared != nil:
		return shared.spawn(files)
	case jail.Namespaces && jail.Network:
		unshare(attr, jailNamespaces)
	case jail.Namespaces:
		unshare(attr, jailNamespaces|unix.CLONE_NEWNET)
	case jail.limitsPorts():
		ports, err := portRuleset()
		if err != nil {
			return nil, err
		}
		files = append(files, ports)
	}
	return os.StartProcess(thisProgram, []string{processName}, &os.ProcAttr{Env: helperEnv, Files: files, Sys: attr})
}

// confine restricts the calling thread, and says how to start the command from it.
func confine(jail *Jail) (*syscall.SysProcAttr, error) {
	// Orphans become our children, whatever session they are in. Without this only the process group is ended.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	attr := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if jail == nil {
		return attr, nil
	}
	steps := []func() error{dropPrivileges, jail.restrictFiles, jail.restrictPorts, jail.filterSockets}
	if jail.Namespaces {
		steps = []func() error{jail.mount, dropPrivileges, jail.restrictFiles}
	}
	if jail.Namespaces && !jail.Network {
		steps = slices.Insert(steps, 0, raiseLoopback)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return attr, nil
}

// dropPrivileges leaves root only its rights over other users' files, without
// which it could not work in a checkout that one of them owns.
func dropPrivileges() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return os.NewSyscallError("capget", err)
	}
	keep := sets[0].Permitted & (1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER)
	sets = [2]unix.CapUserData{{Effective: keep, Permitted: keep}}
	return cmp.Or(
		os.NewSyscallError("capset", unix.Capset(&header, &sets[0])),
		os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)),
		// Our other threads keep their privileges, so the command must not trace them.
		os.NewSyscallError("prctl", unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)),
	)
}

// signalAll signals every descendant of this process.
func signalAll(command int, sig syscall.Signal) {
	children := map[int][]int{}
	entries, err := os.ReadDir("/proc")
	if err != nil {
		_ = syscall.Kill(-command, sig)
	}
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			parent := parentOf(entry.Name())
			children[parent] = append(children[parent], pid)
		}
	}
	for queue := children[os.Getpid()]; len(queue) > 0; queue = queue[1:] {
		_ = syscall.Kill(queue[0], sig)
		queue = append(queue, children[queue[0]]...)
	}
}

// parentOf reads "pid (name) state parent ...", where the name may hold anything.
func parentOf(pid string) int {
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 2 {
		return 0
	}
	parent, _ := strconv.Atoi(string(fields[1]))
	return parent
}
