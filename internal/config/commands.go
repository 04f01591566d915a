package config

import (
	"path/filepath"

	"github.com/helixcoder/helix/internal/tools/commands"
	"github.com/helixcoder/helix/internal/tools/plugins"
)

// CommandPowers is the part of a repository's command file that needs trust.
func CommandPowers(workspace string, c commands.Command) RepoFile {
	name, _ := filepath.Rel(workspace, c.Path)
	return RepoFile{Name: filepath.ToSlash(name), Content: c.Powers()}
}

// RepoCommands returns that part of each of the workspace's command files that has one.
func RepoCommands(workspace string) (files []RepoFile) {
	for _, c := range commands.All(plugins.Config{Workspace: workspace}) {
		if f := CommandPowers(workspace, c); f.Content != "" {
			files = append(files, f)
		}
	}
	return files
}
