//go:build unix

package fs

import (
	"io/fs"
	"os"
	"syscall"
)

func hardLinks(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Nlink) }

func copyOwner(f *os.File, from fs.FileInfo) {
	st := from.Sys().(*syscall.Stat_t)
	_ = f.Chown(int(st.Uid), int(st.Gid)) // only root may give a file away
}
