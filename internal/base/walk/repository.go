package walk

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
)

// Repository finds the git repository that holds dir, an absolute path. top is
// its working tree and gitDir its metadata, which in a linked worktree or a
// submodule is not top/.git. Both are empty outside a repository.
func Repository(dir string) (top, gitDir string) {
	for top = dir; ; top = filepath.Dir(top) {
		gitDir = filepath.Join(top, ".git")
		if info, err := os.Stat(gitDir); err == nil {
			if !info.IsDir() {
				gitDir = follow(top, strings.TrimPrefix(readFile(gitDir), "gitdir:"))
			}
			return top, gitDir
		}
		if top == filepath.Dir(top) {
			return "", ""
		}
	}
}

// CommonDir returns the part of a repository's metadata that its working trees share.
func CommonDir(gitDir string) string {
	return follow(gitDir, readFile(filepath.Join(gitDir, "commondir")))
}

// outerRules gathers what applies to dir from outside its own ignore files: the
// user's excludes, the repository's, and the ignore files of the folders above.
func outerRules(dir string) *rules {
	dir, _ = filepath.Abs(dir)
	var r *rules
	top, gitDir := Repository(dir)
	if top == "" {
		return r.with(readFile(excludesFile("")), "", "")
	}
	common := CommonDir(gitDir)
	above, _ := filepath.Rel(top, dir)
	above = strings.TrimPrefix(filepath.ToSlash(above)+"/", "./")
	r = r.with(readFile(excludesFile(filepath.Join(common, "config"))), "", above)
	r = r.with(readFile(filepath.Join(common, "info", "exclude")), "", above)
	folder := top
	for above != "" {
		r = r.with(readFile(filepath.Join(folder, ".gitignore")), "", above)
		var name string
		name, above, _ = strings.Cut(above, "/")
		folder = filepath.Join(folder, name)
	}
	// A repository that ignores everything, as one for a home folder's dotfiles
	// does, has no say over a project that merely lies below it.
	const unlikelyName = "\x00"
	if top != dir && r.match(unlikelyName, unlikelyName, false) {
		return nil
	}
	return r
}

// excludesFile is the value of core.excludesFile, or git's default for it.
func excludesFile(repositoryConfig string) string {
	home, _ := os.UserHomeDir()
	xdg := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git")
	configs := []string{filepath.Join(xdg, "config"), filepath.Join(home, ".gitconfig"), repositoryConfig}
	if global := os.Getenv("GIT_CONFIG_GLOBAL"); global != "" {
		configs = []string{global, repositoryConfig}
	}
	file := filepath.Join(xdg, "ignore")
	for _, config := range configs {
		file = cmp.Or(excludesSetting(readFile(config)), file)
	}
	return disk.Abs(file, "", home)
}

// excludesSetting reads the one setting that a walk needs, since starting git
// for it would cost more than most walks.
func excludesSetting(config string) (value string) {
	inCore := false
	for line := range strings.Lines(config) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			var section string
			section, line, _ = strings.Cut(line[1:], "]")
			inCore = strings.EqualFold(section, "core")
		}
		key, rest, _ := strings.Cut(line, "=")
		if !inCore || !strings.EqualFold(strings.TrimSpace(key), "excludesFile") {
			continue
		}
		if quoted, ok := strings.CutPrefix(strings.TrimSpace(rest), `"`); ok {
			value, _, _ = strings.Cut(quoted, `"`)
		} else {
			value = strings.TrimSpace(rest[:strings.IndexAny(rest+"#", "#;")])
		}
	}
	return value
}

// follow resolves a path that git keeps in a file, absolute or relative to base.
func follow(base, pointer string) string { return disk.Abs(strings.TrimSpace(pointer), base, "") }

// readFile returns a regular file's text, or nothing.
func readFile(name string) string {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	f, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer f.Close()
	return readText(f)
}
