//go:build unix

package snapshot

import (
	"io/fs"
	"syscall"

	"github.com/helixcoder/helix/internal/base/walk"
)

// identity returns a file's inode, how many names it has, and whose it is.
func identity(info fs.FileInfo) (inode uint64, links int, owner walk.Owner) {
	if st, ok := info.Sys().(*syscall.Stat_t); ok {
		return st.Ino, int(st.Nlink), walk.Owner{Known: true, User: st.Uid, Group: st.Gid}
	}
	return 0, 1, owner
}
