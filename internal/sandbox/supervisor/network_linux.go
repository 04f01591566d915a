package supervisor

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// keeperName, as argv[0], is what makes a process the keeper of a Network.
	keeperName = "helix-network"
	// A request to a keeper holds the files of a supervisor.
	supervisorFiles = reportFD + 1
)

// Network is a private loopback that several commands share. A Go program has
// threads, and so cannot enter another's user namespace. A keeper therefore
// stays in that of the network, and starts the supervisors from there.
type Network struct {
	mu     sync.Mutex
	keeper *os.Process
	line   int // a socket, at whose end the keeper exits
}

// NewNetwork starts the keeper, which ends with this process at the latest.
func NewNetwork() (*Network, error) {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(ends[1]), "line")
	defer theirs.Close()
	attr := &syscall.SysProcAttr{Setsid: true}
	unshare(attr, unix.CLONE_NEWNET)
	keeper, err := os.StartProcess(thisProgram, []string{keeperName}, &os.ProcAttr{Env: helperEnv, Files: []*os.File{theirs, theirs, theirs}, Sys: attr})
	if err != nil {
		_ = unix.Close(ends[0])
		return nil, SetupError(err.Error())
	}
	return &Network{keeper: keeper, line: ends[0]}, nil
}

// Close ends the keeper. No command may start in the network after that.
func (n *Network) Close() {
	_ = unix.Close(n.line)
	_, _ = n.keeper.Wait()
}

// spawn has the keeper start a supervisor, as a child of this process.
func (n *Network) spawn(files []*os.File) (*os.Process, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	var fds []int
	for _, f := range files {
		fds = append(fds, int(f.Fd()))
	}
	if err := unix.Sendmsg(n.line, []byte{0}, unix.UnixRights(fds...), nil, unix.MSG_NOSIGNAL); err != nil {
		return nil, fmt.Errorf("the keeper of the background commands' network has ended: %w", err)
	}
	buffer := make([]byte, 1024)
	size, _ := unix.Read(n.line, buffer)
	answer := string(buffer[:max(size, 0)])
	pid, err := strconv.Atoi(answer)
	if err != nil {
		return nil, fmt.Errorf("the keeper of the background commands' network answered %q", answer)
	}
	return os.FindProcess(pid)
}

// init never returns if this process was started by [NewNetwork].
func init() {
	if len(os.Args) != 1 || os.Args[0] != keeperName {
		return
	}
	fault := raiseLoopback()
	for {
		control := make([]byte, unix.CmsgSpace(4*supervisorFiles))
		size, controlSize, _, _, err := unix.Recvmsg(0, make([]byte, 1), control, unix.MSG_CMSG_CLOEXEC)
		if size == 0 || err != nil {
			syscall.Exit(0)
		}
		pid, err := spawnSibling(control[:controlSize])
		if err := errors.Join(fault, err); err != nil {
			fmt.Print(err)
		} else {
			fmt.Print(pid)
		}
	}
}

func spawnSibling(control []byte) (pid int, err error) {
	messages, err := unix.ParseSocketControlMessage(control)
	if len(messages) == 0 {
		return 0, errors.Join(errors.New("no files came"), err)
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return 0, err
	}
	attr := &syscall.ProcAttr{Env: helperEnv, Sys: &syscall.SysProcAttr{Setsid: true}}
	for _, fd := range fds {
		defer unix.Close(fd)
		attr.Files = append(attr.Files, uintptr(fd))
	}
	unshare(attr.Sys, jailNamespaces|unix.CLONE_PARENT)
	return syscall.ForkExec(thisProgram, []string{processName}, attr)
}
