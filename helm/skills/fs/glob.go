package fs

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// maxWildcards is needed since the time to match a glob grows steeply with them.
const maxWildcards = 12

// A glob is the ways to read a pattern. Web frameworks name folders like [id], so
// brackets stand for a class and also for themselves.
type glob []string

// parseGlob refuses a pattern that no path in the root could match.
func (t *tree) parseGlob(given string) (glob, error) {
	if given == "" {
		return nil, nil
	}
	if !doublestar.ValidatePattern(given) || strings.Count(given, "*")+strings.Count(given, "{") > maxWildcards {
		return nil, errors.New("glob is malformed or has too many wildcards: write one like *.go or src/**/*.{ts,tsx}")
	}
	pattern := expandHome(given)
	if rest, inside := strings.CutPrefix(pattern, filepath.ToSlash(t.dir)+"/"); inside {
		pattern = "./" + rest
	}
	if fix := neverMatches(strings.TrimPrefix(pattern, "./")); fix != "" {
		return nil, fmt.Errorf("the glob %q can never match: %s", given, fix)
	}
	if strings.Contains(pattern, `\`) { // its author has escaped what needed it
		return glob{pattern}, nil
	}
	literal := strings.NewReplacer("[", `\[`, "]", `\]`).Replace
	folders, name := path.Split(pattern)
	return slices.Compact(glob{pattern, literal(folders) + name, literal(pattern)}), nil
}

// neverMatches says how to mend a pattern that matches no clean, relative path, or returns "".
func neverMatches(pattern string) string {
	parts := strings.Split(pattern, "/")
	switch {
	case path.IsAbs(pattern), slices.Contains(parts, ".."):
		return "write it from the top of the workspace, without .."
	case strings.HasPrefix(pattern, "!"):
		return `it cannot exclude, so name what to include; a ! in a name is written \!`
	case strings.HasSuffix(pattern, "/") && !strings.HasSuffix(pattern, "**/"):
		return "end it in ** for all that is in a folder"
	case slices.Contains(parts, "."), strings.Contains(pattern, "//"), pattern == "":
		return `leave out "." and doubled slashes`
	case isList(pattern):
		return `write choices as *.{ts,tsx}; a comma or | in a name takes a \ before it`
	case slices.Contains(parts, ".git"):
		return ".git is never listed or searched"
	}
	return ""
}

// isList reports whether a pattern names choices as other tools do: *.a,*.b or *.(a|b).
func isList(pattern string) bool {
	commas := strings.Contains(pattern, ",*") || strings.Contains(pattern, ", *")
	return !strings.ContainsAny(pattern, `{\`) && (commas || strings.Contains(pattern, "|"))
}

// matches applies a pattern without a slash to the last element of name, and one
// with a slash to the path from the root or from where the walk started.
func (g glob) matches(name, fromStart string) bool {
	return slices.ContainsFunc(g, func(pattern string) bool {
		if !strings.Contains(pattern, "/") {
			return doublestar.MatchUnvalidated(pattern, path.Base(name))
		}
		pattern = strings.TrimPrefix(pattern, "./")
		return doublestar.MatchUnvalidated(pattern, fromStart) || doublestar.MatchUnvalidated(pattern, name)
	})
}
