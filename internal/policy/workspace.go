package policy

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
)

// outside reports whether a clean path leads out of the folder that it is relative to.
func outside(name string) bool {
	isAbsolute := path.IsAbs(name) || filepath.IsAbs(name) || strings.HasPrefix(name, "~/")
	return isAbsolute || name == ".." || strings.HasPrefix(name, "../")
}

// A workspace is an absolute path, or "" if it is not known.
type workspace string

// relative returns name cleaned and, if it lies inside, relative to ws.
func (ws workspace) relative(name string) string {
	name = path.Clean(name)
	if ws == "" || !outside(name) || name[0] == '~' {
		return name
	}
	root := filepath.ToSlash(string(ws))
	full := name
	if name[0] == '.' {
		full = path.Join(root, name)
	}
	rootInfo, _ := os.Stat(root)
	for end := len(full); end > 0; end = strings.LastIndexByte(full[:end], '/') {
		// The workspace may be spelt through a link, or in another case.
		info, err := os.Stat(full[:end])
		isSameFolder := err == nil && os.SameFile(info, rootInfo)
		if isSameFolder || full[:end] == root {
			return path.Join(".", full[end:])
		}
	}
	return name
}

// exists returns a test for a relative path, or nil if ws is not known.
func (ws workspace) exists() func(string) bool {
	if ws == "" {
		return nil
	}
	return func(name string) bool {
		_, err := os.Lstat(filepath.Join(string(ws), ws.relative(name)))
		return err == nil
	}
}

// behindLinks returns the path that name leads to, relative to ws if it lies inside.
func (ws workspace) behindLinks(name string) string {
	name = ws.relative(name)
	if ws == "" || outside(name) {
		return name
	}
	return ws.relative(filepath.ToSlash(disk.Resolve(filepath.Join(string(ws), name))))
}
