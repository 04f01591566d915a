package supervisor

import (
	"errors"
	"os"
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Offsets in the kernel's seccomp_data, on a little-endian processor.
const (
	callAt     = 0
	archAt     = 4
	firstArgAt = 16
	argSize    = 8
)

// filterSockets refuses the kinds of socket that Landlock has no say over.
func (j *Jail) filterSockets() error {
	arch, ok := map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]
	if !ok {
		return errors.New("there is no system call filter for " + runtime.GOARCH)
	}
	const x32Calls = 0x40000000
	const socketTypeMask = 0xf
	allow := answer(unix.SECCOMP_RET_ALLOW)
	refuse := answer(unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES))
	missing := answer(unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS))

	local := refuse
	if j.Landlock >= LandlockUnixSockets {
		local = allow
	}
	internet := allow
	if !j.Network {
		tcp := slices.Concat(load(firstArgAt+2*argSize), when(0, allow), when(unix.IPPROTO_TCP, allow))
		internet = slices.Concat(load(firstArgAt+argSize), mask(socketTypeMask), when(unix.SOCK_STREAM, tcp), refuse)
	}
	socket := slices.Concat(load(firstArgAt),
		when(unix.AF_UNIX, local), when(unix.AF_INET, internet), when(unix.AF_INET6, internet), when(unix.AF_NETLINK, allow), refuse)
	// io_uring opens sockets without the system call, and other architectures number it differently.
	native := slices.Concat(load(callAt),
		when(unix.SYS_SOCKET, socket), when(unix.SYS_IO_URING_SETUP, missing), mask(x32Calls), when(0, allow))
	filter := slices.Concat(load(archAt), when(arch, native), missing)

	prog := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&prog))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}

type program = []unix.SockFilter

func load(offset uint32) program {
	return program{{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}}
}

func mask(bits uint32) program {
	return program{{Code: unix.BPF_ALU | unix.BPF_AND | unix.BPF_K, K: bits}}
}

func answer(action uint32) program { return program{{Code: unix.BPF_RET | unix.BPF_K, K: action}} }

// when runs then if the value loaded last is value, and else skips it.
func when(value uint32, then program) program {
	return append(program{{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jf: uint8(len(then))}}, then...)
}
