package sandbox

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/environ"
	"github.com/helixcoder/helix/internal/toolchain"
)

const (
	// maxFolders bounds the search of a workspace, which goes from the top down.
	maxFolders = 100_000
	// Before each command the nearFolders are checked for changes, and farFolders of the rest in turn.
	nearFolders = 750
	farFolders  = 250
	// settle is how long after a change another may leave a folder's time as it was.
	settle = 20 * time.Millisecond
)

// A guardedPath is a path in a workspace that is hidden from commands, or read-only.
type guardedPath struct {
	path string
	kind pathKind
}

type pathKind int

const (
	ordinary pathKind = iota
	control           // .git or .helix: read-only
	secret            // a .env file: hidden
	denied            // matches one of the HideGlobs: hidden
)

// An index keeps the guarded paths of one workspace. It reads a folder again only
// when its time has changed, so that a large repository costs a command little.
type index struct {
	root  string
	globs []string

	mu      sync.Mutex
	folders []folder
	known   map[string]bool // the paths of folders
	turn    int             // counts refreshes
	variant *index          // the latest from withGlobs
}

type folder struct {
	path     string    // with slashes, relative to the root
	modified time.Time // zero: to be read
	guarded  []guardedPath
}

func newIndex(c Config) *index {
	x := &index{root: disk.Resolve(c.Workspace), folders: []folder{{path: "."}}, known: map[string]bool{}}
	for _, glob := range c.HideGlobs {
		x.globs = append(x.globs, strings.ToLower(glob))
	}
	return x
}

// withGlobs returns an index of the same workspace for other globs, and the
// same one again for as long as they stay the same.
func (x *index) withGlobs(c Config) *index {
	x.mu.Lock()
	defer x.mu.Unlock()
	fresh := newIndex(c)
	if x.variant == nil || !slices.Equal(x.variant.globs, fresh.globs) {
		x.variant = fresh
	}
	return x.variant
}

// refresh returns the guarded paths, having caught up with the workspace.
func (x *index) refresh(ctx context.Context) (guarded []guardedPath, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.turn++
	turns := (len(x.folders)-nearFolders)/farFolders + 1
	for i := 0; i < len(x.folders); i++ { // reading a folder appends those that it holds
		isDue := i < nearFolders || (i+x.turn)%turns == 0
		if isDue || x.folders[i].modified.IsZero() {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			x.update(i)
		}
		guarded = append(guarded, x.folders[i].guarded...)
	}
	x.folders = slices.DeleteFunc(x.folders, func(f folder) bool { return f.path == "" })
	return guarded, nil
}

func (x *index) update(i int) {
	f := x.folders[i]
	dir := filepath.Join(x.root, f.path)
	info, err := os.Lstat(dir)
	isGone := os.IsNotExist(err) || (err == nil && !info.IsDir())
	if isGone && f.path != "." {
		delete(x.known, f.path)
		x.folders[i] = folder{}
		return
	}
	if err != nil || info.ModTime().Equal(f.modified) {
		return
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		// What cannot be searched is hidden whole, or a command could open it up again.
		x.folders[i] = folder{path: f.path, guarded: []guardedPath{{dir, denied}}}
		return
	}
	f = folder{path: f.path}
	if time.Since(info.ModTime()).Abs() > settle {
		f.modified = info.ModTime()
	}
	for _, entry := range entries {
		kind := x.classify(f.path, entry.Name())
		if kind != ordinary {
			f.guarded = append(f.guarded, guardedPath{filepath.Join(dir, entry.Name()), kind})
		}
		if !entry.IsDir() || kind == control || kind == denied || toolchain.HoldsPackages(entry.Name()) {
			continue
		}
		sub := path.Join(f.path, entry.Name())
		if !x.known[sub] && len(x.folders) < maxFolders {
			x.known[sub] = true
			x.folders = append(x.folders, folder{path: sub})
		}
	}
	x.folders[i] = f
}

// classify ignores case, as the policy does for the file tools.
func (x *index) classify(dir, name string) pathKind {
	name = strings.ToLower(name)
	for _, glob := range x.globs {
		if doublestar.MatchUnvalidated(glob, path.Join(strings.ToLower(dir), name)) {
			return denied
		}
	}
	switch {
	case name == ".git" || name == ".helix":
		return control
	case environ.IsDotenv(name):
		return secret
	}
	return ordinary
}
