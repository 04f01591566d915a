package plugins

import (
	"os"
	"path/filepath"
	"strings"
)

// CommandFile is a skill or a file in .claude/commands, which the user can call as /Name.
type CommandFile struct {
	Name string // with a colon for each folder that it lies in
	Path string
	// Personal says that it is the user's own, and no repository's.
	Personal bool

	config Config
}

// CommandFiles lists them by precedence: the workspace's before the user's, and
// of each the skills first. It reads none.
func CommandFiles(c Config) (files []CommandFile) {
	taken := map[string]bool{}
	add := func(name, path string, personal bool) {
		name = strings.Join(strings.Fields(name), "-")
		info, err := os.Stat(path)
		if err == nil && info.Mode().IsRegular() && !taken[name] && len(files) < maxFolders {
			taken[name] = true
			files = append(files, CommandFile{Name: name, Path: path, Personal: personal, config: c})
		}
	}
	for _, base := range []string{c.Workspace, c.UserHome} {
		if base == "" {
			continue
		}
		personal := base != c.Workspace
		for _, dir := range skillDirs(base, "") {
			add(filepath.Base(dir), filepath.Join(dir, skillFile), personal)
		}
		dir := filepath.Join(base, ".claude", "commands")
		for _, path := range markdownBelow(dir) {
			add(strings.ReplaceAll(strings.TrimSuffix(path, ".md"), "/", ":"), filepath.Join(dir, path), personal)
		}
	}
	return files
}

// Read returns the file's text.
func (c CommandFile) Read() (string, error) { return c.config.readMarkdown(c.Path, c.Personal) }
