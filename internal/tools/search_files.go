package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/text"
)

// maxContext is the most that the fs skill takes. Asking for more is no reason to lose a turn.
const maxContext = 20

var searchFiles = define(spec{
	name: "search_files", op: "fs.search", fields: "pattern path glob context", bare: "path",
	description: "Search file contents by regular expression; gives path:line:text. Skips what git ignores.",
}, touchesForReading, search)

func search(ctx context.Context, c *call, in fs.SearchInput) (Outcome, error) {
	in.Context = min(in.Context, maxContext)
	found, err := c.tree.files.Search.Call(ctx, c.tree.helm, in)
	if err != nil {
		return Outcome{}, err
	}
	if len(found.Matches) == 0 && in.Glob != "" && c.fitsNoFile(ctx, in) {
		return Outcome{Summary: "no file fits", Output: "Nothing was searched: no file fits the glob. Write one like *.go or src/**/*.{ts,tsx}. What git ignores is searched only when path names it.", value: found}, nil
	}
	files := map[string]bool{}
	for i, match := range found.Matches {
		files[match.Path] = true
		found.Matches[i].Path = c.tree.top + match.Path
	}
	summary := "nothing found"
	if len(files) > 0 {
		summary = text.Count(len(found.Matches), "line") + " in " + text.Count(len(files), "file") + andMore(found.Next)
	}
	return Outcome{Output: c.Box.masks.reveal(showMatches(found, in.Offset)), Summary: summary, value: found}, nil
}

func (c *call) fitsNoFile(ctx context.Context, in fs.SearchInput) bool {
	listing, err := c.tree.files.List.Call(ctx, c.tree.helm, fs.ListInput{Path: in.Path, Glob: in.Glob})
	isFile := func(e fs.Entry) bool { return e.Kind == fs.KindFile }
	return err == nil && listing.Next == 0 && !slices.ContainsFunc(listing.Entries, isFile)
}

func showMatches(found fs.Matches, offset int) string {
	var out strings.Builder
	var path string // of the latest heading
	var shown int   // the last line under it
	for i, m := range found.Matches {
		if out.Len() > maxPage {
			found.Next = offset + i
			break
		}
		if m.Truncated {
			m.Text = fmt.Sprintf("[a long line, around column %d] %s", m.Column, m.Text)
		}
		if len(m.Before)+len(m.After) == 0 {
			fmt.Fprintf(&out, "%s:%d:%s\n", m.Path, m.Line, m.Text)
			continue
		}
		// With context, a path is given once and so is a line: both would else repeat.
		if m.Path != path {
			path = m.Path
			shown = 0
			fmt.Fprintf(&out, "%s\n", path)
		}
		if i+1 < len(found.Matches) && found.Matches[i+1].Path == path {
			m.After = m.After[:min(len(m.After), found.Matches[i+1].Line-m.Line-1)]
		}
		number := m.Line - len(m.Before)
		for _, line := range slices.Concat(m.Before, []string{m.Text}, m.After) {
			if number == m.Line {
				fmt.Fprintf(&out, "%d:%s\n", number, line)
			} else if number > shown {
				fmt.Fprintf(&out, "%d-%s\n", number, line)
			}
			number++
		}
		shown = number - 1
	}
	if found.Next > 0 {
		fmt.Fprintf(&out, "[there are more matches: narrow the pattern, path or glob, or go on with offset=%d]", found.Next)
	}
	return cmp.Or(out.String(), "No matches. Binary files and what git ignores were skipped; (?i) ignores case.")
}
