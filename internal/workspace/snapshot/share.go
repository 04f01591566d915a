package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
)

// Shared is what commands in a copy need, to use the original's dependencies.
type Shared struct {
	Expose   []string // folders that they must be able to read
	Env      []string // NAME=value
	Warnings []string // sentences: where the copy may still reach the original source
}

// Share makes the ignored dependencies of src usable in dst, a copy of its
// source, through links. Packages that are src's own source are taken from dst.
func Share(ctx context.Context, src, dst string) (Shared, error) {
	src, err := filepath.Abs(src)
	if err != nil {
		return Shared{}, err
	}
	if dst, err = filepath.Abs(dst); err != nil {
		return Shared{}, err
	}
	src = disk.Resolve(src)
	dependencies, err := findDependencies(ctx, src, func(walk.Entry) error { return nil })
	if err != nil {
		return Shared{}, err
	}
	return share(src, dst, dependencies)
}

func share(src, dst string, dependencies []string) (Shared, error) {
	var shared Shared
	environments := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")}
	for _, name := range dependencies {
		from, to := filepath.Join(src, name), filepath.Join(dst, name)
		// dst may be another commit, which has the folder, or no place for it.
		if parent := filepath.Dir(to); exists(to) || !exists(parent) || !disk.Within(disk.Resolve(dst), disk.Resolve(parent)) {
			continue
		}
		if err := mirror(from, src, dst); err != nil {
			return shared, fmt.Errorf("cannot share %s: %w", name, err)
		}
		shared.Expose = append(shared.Expose, from)
		if isVirtualEnv(from) {
			environments = append(environments, from)
			// Or else uv run would install the copy into the original's environment.
			shared.Env = []string{"UV_NO_SYNC=1"}
		}
		if exists(filepath.Join(from, "composer", "autoload_real.php")) {
			shared.Warnings = append(shared.Warnings, fmt.Sprintf("Composer's autoloader in %s loads the original source, not the copy's.", name))
		}
	}
	// In a target folder that both used, Cargo would take the copy's builds for the original's.
	if os.Getenv("CARGO_TARGET_DIR") != "" || exists(filepath.Join(src, "Cargo.toml")) {
		shared.Env = append(shared.Env, "CARGO_TARGET_DIR="+filepath.Join(dst, "target"))
	}
	shared.redirectEditable(environments, src, dst)
	return shared, nil
}

// mirror makes a real folder of links, not one link: tools can then keep their
// caches in it, "name/" in an ignore file still matches, and the links by which
// a monorepo installs its own packages lead to the copy's.
func mirror(dir, src, dst string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if err := os.Mkdir(moved(dir, src, dst), 0o755); err != nil {
		return err
	}
	for _, e := range entries {
		switch name, from := e.Name(), filepath.Join(dir, e.Name()); {
		case name == ".cache" || name == ".tmp" || strings.HasPrefix(name, ".vite"):
		case e.Type()&fs.ModeSymlink != 0:
			err = copyLink(from, src, dst)
		case e.IsDir() && (name == ".bin" || name[0] == '@'):
			err = mirror(from, src, dst)
		case name == ".gitignore": // git does not follow a link to one
			var data []byte
			if data, err = os.ReadFile(from); err == nil {
				err = os.WriteFile(moved(from, src, dst), data, 0o644)
			}
		default:
			err = os.Symlink(from, moved(from, src, dst))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isDependencies reports whether an ignored folder holds installed packages.
func isDependencies(dir string) bool {
	names := []string{"node_modules", "bower_components", "vendor", "deps", "Pods", "__pypackages__", ".bundle"}
	return slices.Contains(names, filepath.Base(dir)) || isVirtualEnv(dir)
}

func isVirtualEnv(dir string) bool {
	return exists(filepath.Join(dir, "pyvenv.cfg")) || exists(filepath.Join(dir, "conda-meta"))
}

// installStamp changes when a package is added to or removed from dir.
func installStamp(dir string) digest {
	var latest int64
	for _, folder := range append(sitePackages(dir), dir) {
		if info, err := os.Stat(folder); err == nil {
			latest = max(latest, info.ModTime().UnixNano())
		}
	}
	return stamp(0, latest)
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return err == nil
}
