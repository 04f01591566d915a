//go:build unix

package snapshot

import (
	"io/fs"
	"syscall"
)

func hardLinked(info fs.FileInfo) bool {
	st, ok := info.Sys().(*syscall.Stat_t)
	return ok && info.Mode().IsRegular() && st.Nlink > 1
}
