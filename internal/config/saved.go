package config

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/base/disk"
)

// savedPath is that of a config file with the allow rules that the user has saved
// in a workspace. It is in the state folder, where neither git nor a command finds it.
func (e *Env) savedPath(workspace string) (string, error) {
	state, err := e.StateDir()
	return filepath.Join(state, "rules", disk.Key(workspace)+".json"), err
}

// SavedRules returns what [Env.SaveRules] has stored.
func (e *Env) SavedRules(workspace string) ([]string, error) {
	path, err := e.savedPath(workspace)
	if err != nil {
		return nil, err
	}
	content, err := readOptional(path)
	if err != nil {
		return nil, err
	}
	saved, err := parseFile(path, content)
	return saved.Allow, err
}

// SaveRules adds allow rules to those of a workspace.
func (e *Env) SaveRules(workspace string, allow []string) error {
	saved, err := e.SavedRules(workspace)
	if err != nil {
		return err
	}
	path, _ := e.savedPath(workspace) // it has just been read
	data, _ := json.MarshalIndent(struct {
		Version int      `json:"version"`
		Allow   []string `json:"allow"`
	}{fileVersion, slices.Compact(slices.Sorted(slices.Values(append(saved, allow...))))}, "", "  ")
	if err := disk.Replace(path, append(data, '\n'), 0o600); err != nil {
		return fmt.Errorf("the rule could not be saved: %w", err)
	}
	return nil
}
