//go:build !unix

package fs

import (
	"io/fs"
	"os"
)

func hardLinks(fs.FileInfo) int { return 1 }

func copyOwner(*os.File, fs.FileInfo) {}
