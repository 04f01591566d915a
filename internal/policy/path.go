package policy

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helixcoder/helix/internal/base/environ"
)

// maxWildcards bounds the stars and alternatives of a glob, since the time to
// match one grows steeply with them.
const maxWildcards = 12

// A pathPattern covers the paths that its globs match, and all below them.
type pathPattern struct {
	globs      []string
	ignoreCase bool // as the file system may
}

// parsePath reads a glob much as .gitignore does: one without a slash holds at
// any depth. A plain name that is allowed, though, is only the one at the top.
func parsePath(s string, ws workspace, deny bool) (pathPattern, error) {
	s = unquote(s)
	if rest, ok := strings.CutPrefix(s, "~/"); ok {
		home, _ := os.UserHomeDir()
		s = filepath.ToSlash(home) + "/" + rest
	}
	glob := ws.relative(s)
	wildcards := strings.Count(strings.ReplaceAll(glob, "**", "*"), "*") + strings.Count(glob, "{")
	isBareName := !strings.Contains(strings.TrimRight(s, "/"), "/")
	switch {
	case outside(glob):
		return pathPattern{}, errors.New("its path is outside the workspace: give one relative to the workspace, such as secrets/**")
	case !doublestar.ValidatePattern(glob):
		return pathPattern{}, errors.New(`its glob is malformed: close each [ and {, or put \ before it`)
	case wildcards > maxWildcards:
		return pathPattern{}, errors.New("its glob has too many wildcards: split it into several rules")
	case glob == "." || glob == "**":
		glob = "**"
	case isBareName && (deny || strings.Contains(glob, "*")):
		glob = "**/" + glob
	}
	p := pathPattern{globs: []string{glob}, ignoreCase: deny}
	// Web frameworks name folders like [id], which a glob reads as a class.
	literal := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(glob)
	if literal != glob && !strings.Contains(glob, `\`) {
		p.globs = append(p.globs, literal)
	}
	return p, nil
}

// unquote takes off one pair of matching quotes.
func unquote(s string) string {
	inner := strings.Trim(s, `"'`)
	if inner != "" && len(inner) == len(s)-2 && s[0] == s[len(s)-1] {
		return inner
	}
	return s
}

func (p pathPattern) match(glob, name string) bool {
	if p.ignoreCase {
		glob, name = strings.ToLower(glob), strings.ToLower(name)
	}
	return doublestar.MatchUnvalidated(glob, name)
}

func (p pathPattern) covers(name string) bool {
	if outside(name) {
		return false
	}
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		if slices.ContainsFunc(p.globs, func(glob string) bool { return p.match(glob, name[:end]) }) {
			return true
		}
	}
	return false
}

// passesThrough reports whether dir is a folder that the pattern names on the
// way to its paths, so that to move dir would take them out of its reach.
func (p pathPattern) passesThrough(dir string) bool {
	for _, glob := range p.globs {
		for parent := path.Dir(glob); parent != "." && parent != "**" && parent != "/"; parent = path.Dir(parent) {
			// A wildcard matches files too; their extension gives most of them away.
			looksLikeFile := strings.HasSuffix(parent, "*") && path.Ext(dir) != ""
			if p.match(parent, dir) && !looksLikeFile {
				return true
			}
		}
	}
	return false
}

// floorRefusal says why the floor keeps a path from being read or, if write,
// from being changed. It returns "" if it does not.
func floorRefusal(name string, write bool) string {
	parts := strings.Split(name, "/")
	for _, part := range parts {
		switch {
		case couldBe(part, ".git"):
			return "belongs to git itself and is off limits; use git's operations"
		case write && couldBe(part, ".helix"):
			return "is Helix's own configuration, which only the user may change"
		}
	}
	if file := parts[len(parts)-1]; environ.IsDotenv(file) || couldBe(file, ".env") {
		return "holds secrets and is off limits; use .env.example, or ask the user"
	}
	return ""
}

// couldBe reports whether a name, or a shell's glob, may stand for a hidden one.
func couldBe(name, hidden string) bool {
	if !strings.HasPrefix(name, ".") {
		return false
	}
	matched, _ := path.Match(strings.ToLower(name), hidden)
	return matched
}
