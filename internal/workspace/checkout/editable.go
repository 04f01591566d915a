package checkout

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
)

// mapping matches a module and its place in the import hooks of setuptools
// ('name': '/path') and of Hatch and PDM ('name', '/path').
var mapping = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'([\w.]+)'[:,] '([^']+)'`) })

// redirectEditable finds Python packages that are installed as pointers into src,
// and puts their places in dst on the import path, which Python searches first.
func (c *Copy) redirectEditable(environments []string, src, dst string) {
	var first []string
	for _, env := range environments {
		for _, site := range sitePackages(env) {
			for _, p := range pointers(site) {
				place := disk.Resolve(p.place)
				if !disk.Within(src, place) || disk.Within(disk.Resolve(env), place) {
					continue
				}
				if dir, ok := importRoot(p.module, place); ok && disk.Within(src, dir) {
					first = append(first, moved(dir, src, dst))
				} else {
					c.Warnings = append(c.Warnings, fmt.Sprintf(
						"%s is an editable install that imports the original source in %s, not the copy's.", p.module, place))
				}
			}
		}
	}
	c.Warnings = slices.Compact(slices.Sorted(slices.Values(c.Warnings)))
	if first = slices.Compact(slices.Sorted(slices.Values(first))); len(first) > 0 {
		first = append(first, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
		c.Env = append(c.Env, "PYTHONPATH="+strings.Join(first, string(filepath.ListSeparator)))
	}
}

// pointer leads from an environment to source. With no module, place is a folder
// on the import path.
type pointer struct{ module, place string }

func pointers(site string) (found []pointer) {
	entries, _ := os.ReadDir(site)
	for _, e := range entries {
		name, ext := e.Name(), filepath.Ext(e.Name())
		hook := ext == ".py" && strings.HasPrefix(name, "_") && strings.Contains(name, "editable")
		if !e.Type().IsRegular() || !hook && ext != ".pth" && ext != ".egg-link" {
			continue
		}
		content, _ := text.ReadFile(filepath.Join(site, name), 1<<20)
		for line := range strings.Lines(content) {
			if line = strings.TrimSpace(line); filepath.IsAbs(line) {
				found = append(found, pointer{place: line})
			}
		}
		for _, m := range mapping().FindAllStringSubmatch(content, -1) {
			if filepath.IsAbs(m[2]) {
				found = append(found, pointer{m[1], m[2]})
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
	for _, pattern := range []string{"lib/python*/site-packages", "Lib/site-packages"} {
		matches, _ := fs.Glob(os.DirFS(env), pattern)
		for _, match := range matches {
			dirs = append(dirs, filepath.Join(env, match))
		}
	}
	return dirs
}
