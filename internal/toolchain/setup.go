package toolchain

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/helixcoder/helix/internal/base/environ"
	"github.com/helixcoder/helix/internal/base/shell"
)

// Setup is what the languages' tools need, and keep, outside a workspace. A path
// may be empty or relative where the environment does not give it.
type Setup struct {
	Caches []Cache
	// LoopbackLocked are those of the caches in which a program gets a lock by
	// asking its holder over the loopback.
	LoopbackLocked []string
	Installs       []string // folders that must stay readable
	// TempVariables name temporary folders, beside TMPDIR.
	TempVariables []string
	Env           []string // for every command

	// The files of credentials, and those that also say which registry to use.
	// Each is absolute, or relative to the home folder.
	Secrets, RegistrySettings []string
}

// A Cache is a folder that a program must be able to write to do its work. The
// program is one on the PATH or, after "./", a script in the workspace.
type Cache struct{ Program, Path string }

// SetupFor returns the set-up of the user whose environment this is.
func SetupFor(env []string) Setup {
	var all Setup
	for _, language := range languages {
		if language.setup == nil {
			continue
		}
		one := language.setup(user(env))
		all.Caches = append(all.Caches, one.Caches...)
		all.LoopbackLocked = append(all.LoopbackLocked, one.LoopbackLocked...)
		all.Installs = append(all.Installs, one.Installs...)
		all.TempVariables = append(all.TempVariables, one.TempVariables...)
		all.Env = append(all.Env, one.Env...)
		all.Secrets = append(all.Secrets, one.Secrets...)
		all.RegistrySettings = append(all.RegistrySettings, one.RegistrySettings...)
	}
	return all
}

// ConfinedEnv returns the variables that tools need, on top of env, in a sandbox
// whose temporary folder is temp.
func ConfinedEnv(env []string, temp string) (added []string) {
	for _, language := range languages {
		if language.confinedEnv != nil {
			added = append(added, language.confinedEnv(user(env), temp)...)
		}
	}
	return added
}

// DownloadSigns returns patterns for the lines, in lower case, with which package
// managers report a download. A project's tests may well speak of downloads, so
// these are the managers' own words.
func DownloadSigns() (patterns []string) {
	for _, language := range languages {
		patterns = append(patterns, language.downloadSigns...)
	}
	return patterns
}

// A user is known by their environment, in which the last entry of a name counts.
type user []string

func (u user) get(name string) string { return environ.List(u).Get(name) }

// extended returns the entry of a variable that holds options, with more of them.
func (u user) extended(variable string, options ...string) string {
	return variable + "=" + strings.TrimSpace(u.get(variable)+" "+shell.Join(options))
}

// folder returns the folder that a variable names, or else its default.
func (u user) folder(variable string, fallback ...string) string {
	return cmp.Or(u.get(variable), filepath.Join(fallback...))
}

func (u user) home() string { return u.get("HOME") }

// xdgCache is for tools that follow Linux's convention on every system.
func (u user) xdgCache() string { return u.folder("XDG_CACHE_HOME", u.home(), ".cache") }

func (u user) cache() string { return u.native("Library/Caches", u.xdgCache()) }

func (u user) config() string {
	return u.native("Library/Application Support", u.folder("XDG_CONFIG_HOME", u.home(), ".config"))
}

func (u user) data() string {
	return u.native("Library", u.folder("XDG_DATA_HOME", u.home(), ".local/share"))
}

func (u user) native(onMacOS, elsewhere string) string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(u.home(), onMacOS)
	}
	return elsewhere
}
