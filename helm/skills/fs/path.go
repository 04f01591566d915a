package fs

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
	"unicode"

	"github.com/helixcoder/helix/internal/base/disk"
)

const (
	maxPath  = 4096 // bytes
	maxLinks = 40   // in a chain
)

// ErrOutside is the refusal of a path that leads out of the root.
var ErrOutside = errors.New("outside the workspace")

// A place is a path inside the root: clean, relative, with slashes.
type place struct {
	given string
	real  string // links resolved
}

// An intent is how an operation takes its path.
type intent uint8

const (
	existing intent = 1 << iota // a look-alike name will do
	itself                      // a link stands for itself, not for its target
)

// locate finds out where name leads. The root enforces the answer; this is for
// rules and messages, which need the real target.
func (t *tree) locate(name string, how intent) (place, error) {
	if len(name) > maxPath || strings.ContainsRune(name, 0) {
		return place{}, fmt.Errorf("a path has at most %d bytes, and no NUL", maxPath)
	}
	full := filepath.Clean(expandHome(name))
	if !filepath.IsAbs(full) {
		full = filepath.Join(t.dir, full)
	}
	if given, inside := disk.Rel(t.dir, full); inside && how&existing != 0 {
		full = filepath.Join(t.dir, t.lookAlike(given))
	}
	target, last := full, ""
	if how&itself != 0 {
		target, last = filepath.Split(full)
	}
	target = followLinks(filepath.Clean(target))
	if target == "" {
		return place{}, fmt.Errorf("%s leads into a loop of links", name)
	}
	target = filepath.Join(target, last)
	given, givenInside := disk.Rel(t.dir, full)
	resolved, inside := disk.Rel(t.dir, target)
	switch {
	case !inside && givenInside:
		return place{}, fmt.Errorf("%s leads through a link to %s, which is %w", name, target, ErrOutside)
	case !inside:
		return place{}, fmt.Errorf("%s is %w", name, ErrOutside)
	case !givenInside: // the root itself is spelt through a link
		given = resolved
	}
	return place{given, resolved}, nil
}

// expandHome reads a leading ~ or $HOME as a shell would, since whoever writes
// one does not mean a folder of that name.
func expandHome(name string) string {
	first, _, _ := strings.Cut(name, "/")
	if first != "~" && first != "$HOME" && first != "${HOME}" {
		return name
	}
	home, _ := os.UserHomeDir()
	return followLinks(cmp.Or(home, "/")) + name[len(first):]
}

// enter is locate for an operation that is about to use the path.
func (t *tree) enter(name string, how intent) (string, error) {
	p, err := t.locate(name, how)
	if err == nil && p.real != "." && (t.Withhold(p.given) || t.Withhold(p.real)) {
		err = fmt.Errorf("%s is withheld", name)
	}
	return p.real, err
}

// followLinks resolves the links in an absolute path, those that dangle included.
// It returns "" if they never end.
func followLinks(full string) string {
	for range maxLinks {
		full = disk.Resolve(full)
		// All that can be left is a link that dangles or loops, as the last name that exists.
		last := full
		for !disk.Exists(last) && last != filepath.Dir(last) {
			last = filepath.Dir(last)
		}
		target, err := os.Readlink(last)
		if err != nil {
			return full
		}
		full = disk.Moved(full, last, disk.Abs(target, filepath.Dir(last), ""))
	}
	return ""
}

// lookAlike returns name or, if there is no such file, the only one that differs
// from it in the kind of its spaces, quotes or dashes.
func (t *tree) lookAlike(name string) string {
	if _, err := t.root.Lstat(name); !errors.Is(err, fs.ErrNotExist) || name == "." {
		return name
	}
	parent := t.lookAlike(path.Dir(name))
	var fits []string
	if info, err := t.root.Stat(parent); err == nil && info.IsDir() {
		entries, _ := t.entries(parent)
		for _, e := range entries {
			if plain(e.Name()) == plain(path.Base(name)) {
				fits = append(fits, e.Name())
			}
		}
	}
	if len(fits) != 1 {
		return path.Join(parent, path.Base(name))
	}
	return path.Join(parent, fits[0])
}

func plain(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.Is(unicode.Dash, r):
			return '-'
		case strings.ContainsRune("‘’ʼ", r):
			return '\''
		case strings.ContainsRune("“”", r):
			return '"'
		}
		return r
	}, name)
}

// explain words an error of the system about name, without the name of the system call.
func explain(name string, err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return fmt.Errorf("%s: %w", name, errno)
	}
	return err
}
