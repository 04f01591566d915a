//go:build !linux || race

package script

// capMemory leaves it to [watchMemory]. Other kernels do not count mapped memory,
// and the race detector maps more than the limit.
func capMemory() {}
