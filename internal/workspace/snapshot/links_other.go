//go:build !unix

package snapshot

import "io/fs"

func identity(fs.FileInfo) (inode uint64, links int) { return 0, 1 }
