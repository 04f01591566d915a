package config

import (
	"cmp"
	"fmt"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/tools/hooks"
)

// A claudeFile is one of Claude Code's files of settings, whose hooks Helix runs too.
type claudeFile struct {
	name string
	hooks.File
}

func (f claudeFile) shown() RepoFile { return RepoFile{Name: f.name, Content: f.Understood} }

// claudeFiles returns those that bear on hooks. They are another program's
// files, so one that cannot be read is only a warning.
func (e *Env) claudeFiles(workspace string) (files []claudeFile, warnings []string) {
	for _, name := range []string{".claude/settings.json", ".claude/settings.local.json"} {
		read, unreadable := e.readRepoFile(workspace, name)
		parsed, malformed := hooks.Parse(name, read.Content)
		if err := cmp.Or(unreadable, malformed); err != nil {
			warnings = append(warnings, fmt.Sprintf("%v; no hook of that file is run", err))
		} else if parsed.Understood != "" {
			files = append(files, claudeFile{name, parsed})
		}
	}
	return files, warnings
}

// addClaudeHooks adds those that the user has trusted.
func (s *Settings) addClaudeHooks(e *Env) {
	if s.Base != "" {
		return // a session that only verifies runs none
	}
	files, warnings := e.claudeFiles(s.Workspace)
	s.Warnings = append(s.Warnings, warnings...)
	var found []hooks.Hook
	for _, f := range files {
		switch {
		case !e.Trusts(s.Workspace, f.shown()):
			s.warn("the hooks in %s do not apply until you review them with `helix trust`", f.name)
		case f.Disabled:
			return
		default:
			s.Warnings = append(s.Warnings, f.Skipped...)
			found = append(found, f.Hooks...)
		}
	}
	s.Hooks = append(s.Hooks, found...)
}

// addHooks adds those of one of Helix's own config files.
func (s *Settings) addHooks(path, content string) error {
	file, err := hooks.Parse(path, content)
	s.Hooks = append(s.Hooks, file.Hooks...)
	s.Warnings = append(s.Warnings, file.Skipped...)
	if len(file.OtherEvents) > 0 {
		s.warn("%s: Helix has no event %s, so those hooks are not run", path, text.Line(text.List(file.OtherEvents, 5), 200))
	}
	return err
}
