package config

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/tools/hooks"
)

// claudeSettings are the files of Claude Code's whose hooks Helix runs too.
var claudeSettings = []string{".claude/settings.json", ".claude/settings.local.json"}

// HookFiles returns the part about hooks of each of those that has one. They are
// another program's files, so one that cannot be read is only a warning.
func (e *Env) HookFiles(workspace string) (files []RepoFile, warnings []string) {
	for _, name := range claudeSettings {
		part, err := e.readHookPart(workspace, name)
		if err != nil {
			warnings = append(warnings, fmt.Sprintf("%v; no hook of that file is run", err))
		} else if part != "" {
			f := RepoFile{Name: name, Content: part}
			f.Trusted = e.Trusts(workspace, f)
			files = append(files, f)
		}
	}
	return files, warnings
}

// readHookPart leaves out the other settings, which Claude Code changes often
// and Helix does not use.
func (e *Env) readHookPart(workspace, name string) (string, error) {
	content, err := e.readRepoFile(workspace, name)
	if content == "" {
		return "", err
	}
	if _, err := hooks.Parse(name, content); err != nil || !hasHooks(content) {
		return "", err
	}
	var part struct {
		Disabled bool            `json:"disableAllHooks,omitzero"`
		Hooks    json.RawMessage `json:"hooks,omitzero"`
	}
	_ = json.Unmarshal([]byte(content), &part) // it has just parsed
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(part)
	return out.String(), err
}

func hasHooks(content string) bool {
	file, _ := hooks.Parse("", content)
	return len(file.Hooks)+len(file.Skipped) > 0 || file.Disabled
}

// addClaudeHooks adds those that the user has trusted.
func (s *Settings) addClaudeHooks(e *Env) {
	if s.Base != "" {
		return // a session that only verifies runs none
	}
	files, warnings := e.HookFiles(s.Workspace)
	s.Warnings = append(s.Warnings, warnings...)
	var found []hooks.Hook
	for _, f := range files {
		if !f.Trusted {
			s.warn("the hooks in %s do not apply until you review them with `helix trust`", f.Name)
			continue
		}
		file, _ := hooks.Parse(f.Name, f.Content) // the whole file parsed
		if file.Disabled {
			return
		}
		s.Warnings = append(s.Warnings, file.Skipped...)
		found = append(found, file.Hooks...)
	}
	s.Hooks = append(s.Hooks, found...)
}

// addHooks adds those of one of Helix's own config files.
func (s *Settings) addHooks(path, content string) error {
	if content == "" {
		return nil
	}
	file, err := hooks.Parse(path, content)
	s.Hooks = append(s.Hooks, file.Hooks...)
	s.Warnings = append(s.Warnings, file.Skipped...)
	if len(file.OtherEvents) > 0 {
		s.warn("%s: Helix has no event %s, so those hooks are not run", path, text.Line(text.List(file.OtherEvents, 5), 200))
	}
	return err
}
