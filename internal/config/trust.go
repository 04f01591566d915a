package config

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/tools/commands"
	"github.com/helixcoder/helix/internal/tools/plugins"
)

// The files by which a repository configures Helix.
const (
	repoConfig = ".helix/config.json"
	repoMCP    = ".mcp.json"
)

const trustVersion = 1

// trustRecord holds a digest of each file that the user trusted in a workspace,
// so that any later change to one withdraws the trust.
type trustRecord struct {
	Version int               `json:"version"`
	SHA256  map[string]string `json:"sha256"`
}

// RepoFile is a file by which a repository configures Helix, or the part of one
// that needs trust. Content is just what `helix trust` shows, and trust covers
// that and nothing else.
type RepoFile struct {
	Name, Content string
}

func (f RepoFile) digest() string { return fmt.Sprintf("%x", sha256.Sum256([]byte(f.Content))) }

func (e *Env) trustPath(workspace string) (string, error) {
	state, err := e.StateDir()
	return filepath.Join(state, "trust", disk.Key(workspace)+".json"), err
}

// RepoFileNames lists the files by which a repository configures Helix.
func RepoFileNames() []string { return []string{repoConfig, repoMCP} }

// WithRepoFiles returns an Env that takes some of those to have another content than is on disk.
func (e *Env) WithRepoFiles(content map[string]string) *Env {
	other := *e
	other.repoFiles = content
	return &other
}

// readRepoFile gives no content if there is no such file.
func (e *Env) readRepoFile(workspace, name string) (RepoFile, error) {
	if content, ok := e.repoFiles[name]; ok {
		return RepoFile{name, content}, nil
	}
	content, err := readOptional(filepath.Join(workspace, name))
	return RepoFile{name, content}, err
}

// CommandPowers is the part of a repository's command file that needs trust.
func CommandPowers(workspace string, c commands.Command) RepoFile {
	name, _ := filepath.Rel(workspace, c.Path)
	return RepoFile{Name: filepath.ToSlash(name), Content: c.Powers()}
}

// Trusts reports whether the user was shown just this content under this name,
// and agreed. A record that cannot be read trusts nothing.
func (e *Env) Trusts(workspace string, f RepoFile) bool {
	var record trustRecord
	if path, err := e.trustPath(workspace); err == nil {
		data, _ := os.ReadFile(path)
		_ = json.Unmarshal(data, &record)
	}
	return record.Version == trustVersion && record.SHA256[f.Name] == f.digest()
}

// ToReview returns all in a workspace that applies only once it is trusted.
func (e *Env) ToReview(workspace string) (files []RepoFile, warnings []string, err error) {
	for _, name := range RepoFileNames() {
		f, err := e.readRepoFile(workspace, name)
		if err != nil {
			return nil, nil, err
		}
		files = append(files, f)
	}
	withHooks, warnings := e.claudeFiles(workspace)
	for _, f := range withHooks {
		files = append(files, f.shown())
	}
	for _, c := range commands.All(plugins.Config{Workspace: workspace}) {
		files = append(files, CommandPowers(workspace, c))
	}
	return slices.DeleteFunc(files, func(f RepoFile) bool { return f.Content == "" }), warnings, nil
}

// Trust makes files, with just this content, all that is trusted in the workspace.
func (e *Env) Trust(workspace string, files []RepoFile) error {
	path, err := e.trustPath(workspace)
	if err != nil {
		return err
	}
	if len(files) == 0 {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	record := trustRecord{Version: trustVersion, SHA256: map[string]string{}}
	for _, f := range files {
		record.SHA256[f.Name] = f.digest()
	}
	data, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return disk.Replace(path, data, 0o600)
}
