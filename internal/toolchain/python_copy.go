package toolchain

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
)

// IsVirtualEnv reports whether a folder is a Python environment, whatever its name.
func IsVirtualEnv(dir string) bool {
	return disk.Exists(filepath.Join(dir, "pyvenv.cfg")) || disk.Exists(filepath.Join(dir, "conda-meta"))
}

// PackageFolders lists the folders whose entries are the packages installed in dir.
func PackageFolders(dir string) []string { return append(sitePackages(dir), dir) }

func adaptPython(c Copy, needs *CopyNeeds) {
	shared := slices.DeleteFunc(slices.Clone(c.Dependencies), func(dir string) bool { return !IsVirtualEnv(dir) })
	if len(shared) > 0 {
		// Or else uv run would install the copy into the original's environment.
		needs.Env = append(needs.Env, "UV_NO_SYNC=1")
	}
	redirectEditable(append(shared, os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")), c, needs)
}

// importHookEntry matches a module and its place in the import hooks of setuptools
// ('name': '/path') and of Hatch and PDM ('name', '/path').
var importHookEntry = text.Pattern(`'([\w.]+)'[:,] '([^']+)'`)

// redirectEditable finds Python packages that are installed as pointers into the original,
// and puts their places in the copy on the import path, which Python searches first.
func redirectEditable(environments []string, c Copy, needs *CopyNeeds) {
	var first, warnings []string
	for _, env := range environments {
		for _, site := range sitePackages(env) {
			for _, p := range editables(site) {
				place := disk.Resolve(p.place)
				if !disk.Within(c.Original, place) || disk.Within(disk.Resolve(env), place) {
					continue
				}
				if dir, ok := importRoot(p.module, place); ok && disk.Within(c.Original, dir) {
					first = append(first, disk.Moved(dir, c.Original, c.Dir))
				} else {
					warnings = append(warnings, fmt.Sprintf(
						"%s is an editable install that imports the original source in %s, not the copy's.", p.module, place))
				}
			}
		}
	}
	needs.Warnings = append(needs.Warnings, distinct(warnings)...)
	first = distinct(first)
	if len(first) > 0 {
		first = append(first, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
		needs.Env = append(needs.Env, "PYTHONPATH="+strings.Join(first, string(filepath.ListSeparator)))
	}
}

// editable leads from an environment to source. With no module, place is a folder
// on the import path.
type editable struct{ module, place string }

var editableFile = text.Pattern(`^_.*editable.*\.py$|\.(pth|egg-link)$`)

func editables(site string) (found []editable) {
	entries, _ := os.ReadDir(site)
	for _, e := range entries {
		if !e.Type().IsRegular() || !editableFile().MatchString(e.Name()) {
			continue
		}
		content, _ := text.ReadFile(filepath.Join(site, e.Name()), 1<<20)
		for line := range strings.Lines(content) {
			line = strings.TrimSpace(line)
			if filepath.IsAbs(line) {
				found = append(found, editable{place: line})
			}
		}
		for _, m := range importHookEntry().FindAllStringSubmatch(content, -1) {
			if filepath.IsAbs(m[2]) {
				found = append(found, editable{m[1], m[2]})
			}
		}
	}
	return found
}

// importRoot returns the folder from which module would be found at place.
func importRoot(module, place string) (dir string, ok bool) {
	if module == "" {
		return place, true
	}
	place = strings.TrimSuffix(strings.TrimSuffix(filepath.ToSlash(place), ".py"), "/__init__")
	dir, ok = strings.CutSuffix(place, "/"+strings.ReplaceAll(module, ".", "/"))
	return filepath.FromSlash(dir), ok
}

func sitePackages(env string) (dirs []string) {
	if env == "" {
		return nil
	}
	for _, layout := range []string{"lib/python*/site-packages", "Lib/site-packages"} {
		dirs = append(dirs, matching(env, layout)...)
	}
	return dirs
}
