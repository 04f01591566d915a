// Package evaltest gives the eval's tests repositories to work on.
package evaltest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/git"
)

// Files are contents by path.
type Files = map[string]string

// Repo is a folder whose methods end the test on any error.
type Repo struct {
	Dir string
	t   testing.TB
}

// Folder returns a temporary folder that holds files, and is no repository.
func Folder(t testing.TB, files Files) Repo {
	t.Helper()
	r := Repo{filepath.Join(disk.Resolve(t.TempDir()), "my project"), t}
	if err := os.Mkdir(r.Dir, 0o755); err != nil {
		t.Fatal(err)
	}
	r.Write(files)
	return r
}

// New returns a repository whose one commit holds files.
func New(t testing.TB, files Files) Repo {
	t.Helper()
	r := Folder(t, nil)
	r.Git("init", "--quiet", "--initial-branch=main")
	r.Commit("Start", files)
	return r
}

// Write writes files, and the folders that they need.
func (r Repo) Write(files Files) {
	r.t.Helper()
	for name, content := range files {
		if err := disk.Replace(filepath.Join(r.Dir, name), []byte(content), 0o644); err != nil {
			r.t.Fatal(err)
		}
	}
}

// Read returns a file's content, or "" if there is none.
func (r Repo) Read(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.Dir, name))
	return string(data)
}

// Commit writes files, commits everything, and returns the hash.
func (r Repo) Commit(message string, files Files) string {
	r.t.Helper()
	r.Write(files)
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Git returns the output of a git command.
func (r Repo) Git(args ...string) string {
	r.t.Helper()
	out, err := git.Repo{Dir: r.Dir, Env: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull}}.Run(r.t.Context(), args...)
	if err != nil {
		r.t.Fatal(err)
	}
	return out
}

// At returns the same helpers for another folder.
func (r Repo) At(dir string) Repo { return Repo{dir, r.t} }
