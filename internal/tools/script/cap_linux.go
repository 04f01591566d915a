//go:build !race

package script

import "syscall"

// capMemory has the kernel refuse what [watchMemory] would see too late.
func capMemory() {
	const limit = maxMemory * 7 / 4
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: limit, Max: limit}) // it fails only if the limit is lower already
}
