// Package config turns flags, the environment, .env and config files into the
// settings of a session, and decides how far a repository's own files count.
package config

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/environ"
	"github.com/helixcoder/helix/internal/model/providers"
)

// Env is the real environment, over the .env of the current directory. It is
// safe for concurrent use.
type Env struct {
	repoFiles map[string]string // see WithRepoFiles
	// Dir is the current directory.
	Dir     string
	environ []string
	dotenv  func() (map[string]string, error)
	// patientDotenv also waits for a .env that is a named pipe.
	patientDotenv func() (map[string]string, error)
}

// NewEnv reads nothing until it is needed. dir is absolute.
func NewEnv(exported []string, dir string) *Env {
	path := filepath.Join(dir, ".env")
	return &Env{
		Dir: dir, environ: exported,
		dotenv:        sync.OnceValues(func() (map[string]string, error) { return readDotenv(path, false) }),
		patientDotenv: sync.OnceValues(func() (map[string]string, error) { return readDotenv(path, true) }),
	}
}

// WithHome returns e with dir as the one folder of Helix's state and config.
func (e *Env) WithHome(dir string) *Env {
	return NewEnv(slices.Concat(e.environ, []string{"HELIX_HOME=" + dir}), e.Dir)
}

// Real returns a variable of the real environment.
func (e *Env) Real(name string) string { return environ.List(e.environ).Get(name) }

// Get returns one of Helix's own variables, from the real environment or else .env.
func (e *Env) Get(name string) string {
	vars, _ := e.dotenv()
	return cmp.Or(e.Real(name), vars[name])
}

// Abs resolves a path against the current directory, and "~/" against home.
func (e *Env) Abs(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && e.Home() != "" {
		return filepath.Join(e.Home(), rest)
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.Dir, path)
}

// Home is the user's home folder, or empty.
func (e *Env) Home() string { return cmp.Or(e.Real("HOME"), e.Real("USERPROFILE")) }

// StateDir holds sessions, snapshots and trust. Neither it nor [Env.ConfigFile]
// is taken from .env, or a cloned repository could vouch for itself.
func (e *Env) StateDir() (string, error) {
	if dir := e.ownDir("XDG_STATE_HOME", ".local/state"); dir != "" {
		return disk.Resolve(dir), nil
	}
	return "", errors.New("there is no folder for Helix's state: set HELIX_HOME or HOME")
}

// ConfigFile is the path of the user's config, or empty if there is no home.
func (e *Env) ConfigFile() string {
	if dir := e.ownDir("XDG_CONFIG_HOME", ".config"); dir != "" {
		return filepath.Join(dir, "config.json")
	}
	return ""
}

func (e *Env) ownDir(xdg, belowHome string) string {
	switch {
	case e.Real("HELIX_HOME") != "":
		return e.Abs(e.Real("HELIX_HOME"))
	case filepath.IsAbs(e.Real(xdg)):
		return filepath.Join(e.Real(xdg), "helix")
	case e.Home() != "":
		return filepath.Join(e.Abs(e.Home()), belowHome, "helix")
	}
	return ""
}

// keyNames are the variables that hold Helix's own secrets.
func keyNames() []string {
	names := []string{"HELIX_TOKEN", "TEMPORAL_API_KEY"}
	for _, p := range providers.All {
		names = append(names, p.KeyVar, p.TokenVar, p.HeadersVar)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// ChildEnv is the environment of commands: the real one without Helix's keys.
func (e *Env) ChildEnv() []string {
	keys := keyNames()
	return slices.DeleteFunc(slices.Clone(e.environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(keys, name)
	})
}

// Private lists the files outside the state folder that commands must not read.
func (e *Env) Private() []string {
	return slices.DeleteFunc([]string{filepath.Join(e.Dir, ".env"), e.ConfigFile()}, func(path string) bool {
		// A folder named .env is a Python environment.
		info, err := os.Stat(path)
		return path == "" || (err == nil && info.IsDir())
	})
}
