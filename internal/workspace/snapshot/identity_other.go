//go:build !unix

package snapshot

import (
	"io/fs"

	"github.com/helixcoder/helix/internal/base/walk"
)

func identity(fs.FileInfo) (inode uint64, links int, owner walk.Owner) { return 0, 1, owner }
