package toolchain

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helixcoder/helix/internal/base/disk"
)

// Sources says where the source of a workspace's dependencies is. Its paths
// exist, are absolute, and have their links resolved.
type Sources struct {
	// Folders hold installed packages and standard libraries, outside the workspace.
	Folders []string
	// Own are other versions of the workspace's project, in or beside the Folders.
	Own []string
}

// Sources asks the tools of the languages that the workspace uses. It goes by the
// project's files as they are now, so call it before a model changes them.
func (h Host) Sources(ctx context.Context) Sources {
	var all Sources
	for _, language := range languages {
		if language.sources != nil {
			one := language.sources(ctx, h)
			all.Folders = append(all.Folders, one.Folders...)
			all.Own = append(all.Own, one.Own...)
		}
	}
	workspace := disk.Resolve(h.Workspace)
	usable := func(paths []string) []string {
		paths = slices.DeleteFunc(paths, func(path string) bool {
			_, err := os.Stat(path)
			return err != nil || !filepath.IsAbs(path)
		})
		return slices.DeleteFunc(distinct(mapped(paths, disk.Resolve)), func(path string) bool { return disk.Within(workspace, path) })
	}
	return Sources{Folders: usable(all.Folders), Own: usable(all.Own)}
}

// ProgramFolders returns the folders of the programs that a workspace has installed for itself.
func ProgramFolders(workspace string) (folders []string) {
	for _, language := range languages {
		if language.programs != "" {
			folders = append(folders, matching(workspace, language.programs)...)
		}
	}
	return folders
}

// matching returns the paths below dir that a glob matches.
func matching(dir, glob string) []string {
	names, _ := doublestar.Glob(os.DirFS(dir), glob)
	return mapped(names, func(name string) string { return filepath.Join(dir, name) })
}
