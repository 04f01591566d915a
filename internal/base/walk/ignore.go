package walk

import (
	"io"
	"slices"
	"strings"

	"github.com/git-pkgs/gitignore"

	"github.com/helixcoder/helix/internal/base/text"
)

// maxIgnoreFile is how much of an ignore or git configuration file is read.
const maxIgnoreFile = 1 << 20

// rules is one ignore file, chained to those that it overrides. A nil *rules
// ignores nothing.
type rules struct {
	outer *rules
	list  []rule
	below string // the file's folder, from the root, when it is inside it
	above string // the root, from the file's folder, when it is outside
}

// rule is one line of an ignore file.
type rule struct {
	prefix, suffix   string // the literal ends, which reject nearly every name cheaply
	anchored, negate bool
	pattern          *gitignore.Matcher
}

// enter adds the .gitignore of the folder h. As in git, the rules of an outer
// repository end where another begins.
func (r *rules) enter(h handle, prefix string) *rules {
	if _, err := h.stat(".git"); err == nil && prefix != "" {
		r = nil
	}
	if st, err := h.stat(".gitignore"); err != nil || !st.Mode.IsRegular() {
		return r
	}
	f, err := h.open(".gitignore")
	if err != nil {
		return r
	}
	defer f.Close()
	return r.with(readText(f), prefix, "")
}

// readText keeps a lone CR, as git does. Taken for a line's end, it would make
// the common rule for macOS's "Icon\r" hide every folder named Icon.
func readText(r io.Reader) string {
	data, _ := io.ReadAll(io.LimitReader(r, maxIgnoreFile))
	return strings.TrimPrefix(text.EncodingOf(data).Decode(data), text.BOM)
}

func (r *rules) with(content, below, above string) *rules {
	var list []rule
	for line := range strings.Lines(content) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		if strings.TrimSpace(line) != "" && line[0] != '#' {
			list = append(list, parseRule(line))
		}
	}
	if list == nil {
		return r
	}
	slices.Reverse(list) // the last line that matches decides
	return &rules{outer: r, list: list, below: below, above: above}
}

func parseRule(line string) rule {
	line, negate := strings.CutPrefix(line, "!")
	// Compiled as a negation, a pattern matches the path alone and not also its
	// parents, which the walk has judged already.
	pattern := gitignore.New("")
	pattern.AddPatterns([]byte("!"+line+"\r\n"), "") // it takes one line ending off
	glob := strings.TrimSuffix(strings.TrimRight(line, " "), "/")
	r := rule{anchored: strings.Contains(glob, "/"), negate: negate, pattern: pattern}
	if !strings.Contains(glob, `\`) {
		glob = strings.TrimPrefix(glob, "/")
		r.prefix = glob[:strings.IndexAny(glob+"*", "*?[")]
		r.suffix = glob[strings.LastIndexAny(glob, "*?]/")+1:]
	}
	return r
}

// match reports whether the entry at path, whose last element is name, is ignored.
func (r *rules) match(path, name string, isDir bool) bool {
	for ; r != nil; r = r.outer {
		relative := r.above + path[len(r.below):]
		for i := range r.list {
			rule := &r.list[i]
			if n := len(rule.suffix); n > 0 && rule.suffix[n-1] != name[len(name)-1] {
				continue
			}
			subject := name
			if rule.anchored {
				subject = relative
			}
			if !strings.HasSuffix(name, rule.suffix) || !strings.HasPrefix(subject, rule.prefix) {
				continue
			}
			if isDir {
				subject += "/"
			}
			if rule.pattern.MatchDetail(subject).Matched {
				return !rule.negate
			}
		}
	}
	return false
}
