package plugins

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
)

// markdownBelow returns the relative paths of the Markdown files at any depth of dir.
func markdownBelow(dir string) (paths []string) {
	walked := 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(path string, _ fs.DirEntry, _ error) error {
		walked++
		if walked > maxWalked {
			return fs.SkipAll
		}
		if strings.HasSuffix(path, ".md") {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// readMarkdown returns a file's text. The user's personal files may link to anywhere; a repository's may not.
func (c Config) readMarkdown(path string, personal bool) (string, error) {
	path = disk.Resolve(path)
	f := folder{dir: filepath.Dir(path), workspace: disk.Resolve(c.Workspace), withhold: c.Withhold}
	if !personal && !disk.Within(f.workspace, path) {
		return "", errors.New("it is a link that leaves the workspace")
	}
	return f.read(filepath.Base(path))
}
