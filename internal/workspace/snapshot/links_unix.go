//go:build unix

package snapshot

import (
	"io/fs"
	"syscall"
)

// identity returns a file's inode, and how many names it has.
func identity(info fs.FileInfo) (inode uint64, links int) {
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		return st.Ino, int(st.Nlink)
	}
	return 0, 1
}
