package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

// gitControls are the entries of a git folder that can make git run a program.
var gitControls = []string{"hooks", "config", "config.worktree", "commondir"}

// gitFolders returns the top of the repository that holds the workspace, and
// where its metadata is: a linked worktree shares most of it with the main one.
func gitFolders(workspace string) (top string, folders []string) {
	top, own := walk.Repository(workspace)
	if top == "" {
		return "", nil
	}
	folders = slices.Compact([]string{commonGitFolder(own), own})
	// A pointer to something that is no repository opens nothing.
	return top, slices.DeleteFunc(folders, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "HEAD"))
		return err != nil
	})
}

// commonGitFolder returns the folder that holds the history for a git folder, which is often itself.
func commonGitFolder(own string) string {
	common, _ := text.ReadFile(filepath.Join(own, "commondir"), 4096)
	return absolute(own, strings.TrimSpace(common))
}

// addRepository keeps the workspace's repository in sight, and hides the .env
// files of the folders above the workspace.
func (p plan) addRepository(workspace string, writable bool) {
	top, folders := gitFolders(workspace)
	p.reveal(top)
	for _, dir := range folders {
		if !writable {
			p.reveal(dir)
			p.protect(dir)
			continue
		}
		p.set(dir, supervisor.Write, supervisor.Read, supervisor.Write, supervisor.Scratch)
		for _, name := range append(gitControls, "modules") {
			p.protect(filepath.Join(dir, name))
		}
	}
	for dir := workspace; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		p.guard(guardedPath{filepath.Join(dir, ".env"), secret})
		p.guard(guardedPath{filepath.Join(dir, ".env.local"), secret})
	}
}

// lfsVariables has Git LFS work in a temporary folder while .git is read-only. It
// writes there for any file that git looks into, so even git status would fail.
func (s *Sandbox) lfsVariables(temp string) []string {
	_, folders := gitFolders(s.config.Workspace)
	usesLFS := slices.ContainsFunc(folders, func(dir string) bool { return isFolder(filepath.Join(dir, "lfs")) })
	if !usesLFS || s.config.WritableGit {
		return nil
	}
	return []string{"GIT_CONFIG_PARAMETERS='lfs.storage=" + filepath.Join(temp, ".lfs") + "'"}
}

var errGitChanged = errors.New("changed while a command ran, which the partial sandbox cannot prevent: review it before you next run git")

// watchGit is for the method that cannot make .git read-only. The function that
// it returns fails if a hook or the configuration has changed since.
func watchGit(workspace string) func() error {
	top, folders := gitFolders(workspace)
	if top != workspace {
		return func() error { return nil }
	}
	before := readGitControls(top, folders)
	return func() error {
		after := readGitControls(top, folders)
		changed := maps.Clone(before)
		maps.Copy(changed, after)
		maps.DeleteFunc(changed, func(path, _ string) bool { return before[path] == after[path] })
		if len(changed) == 0 {
			return nil
		}
		return fmt.Errorf("%s %w", text.List(slices.Sorted(maps.Keys(changed)), 5), errGitChanged)
	}
}

// readGitControls returns the mode, size and content of each file that can make git run a program.
func readGitControls(top string, folders []string) map[string]string {
	paths := []string{filepath.Join(top, ".git")} // a file, in a linked worktree
	for _, dir := range folders {
		hooks, _ := os.ReadDir(filepath.Join(dir, "hooks"))
		for _, hook := range hooks {
			paths = append(paths, filepath.Join(dir, "hooks", hook.Name()))
		}
		for _, name := range gitControls {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	contents := map[string]string{}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() {
			content, _ := text.ReadFile(path, 1<<20)
			contents[path] = fmt.Sprint(info.Mode(), info.Size(), content)
		}
	}
	return contents
}
