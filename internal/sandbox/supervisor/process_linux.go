package supervisor

import (
	"bytes"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// self is this program as a supervisor, in a session with no terminal.
func self(Spec) (*exec.Cmd, error) {
	return &exec.Cmd{Path: "/proc/self/exe", Args: []string{processName}, SysProcAttr: &syscall.SysProcAttr{Setsid: true}}, nil
}

// confine restricts the calling thread, and says how to start the command from it.
func confine(*Spec) (*syscall.SysProcAttr, error) {
	// Orphans become our children, whatever session they are in. Without this only the process group is ended.
	_ = unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}, nil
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
