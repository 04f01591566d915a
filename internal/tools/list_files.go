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

var listFiles = define(spec{
	name: "list_files", op: "fs.list", fields: "path glob",
	description: "List files and folders at any depth, nearest first. Skips what git ignores. Dependencies' source is readable too: the path / says where.",
}, touchesForReading, list)

func list(ctx context.Context, c *call, in fs.ListInput) (Outcome, error) {
	listing, err := c.tree.files.List.Call(ctx, c.tree.helm, in)
	if err != nil {
		return Outcome{}, err
	}
	for i, entry := range listing.Entries {
		listing.Entries[i].Path = c.tree.top + text.Reveal(entry.Path)
	}
	summary := text.Count(len(listing.Entries), "path") + andMore(listing.Next)
	return Outcome{Output: showListing(listing), Summary: summary, value: listing}, nil
}

func andMore(nextOffset int) string {
	if nextOffset > 0 {
		return ", and more"
	}
	return ""
}

func showListing(l fs.Listing) string {
	suffixes := map[fs.Kind]string{fs.KindFolder: "/", fs.KindLink: " (link)", fs.KindOther: " (special)"}
	var lines []string
	for _, e := range l.Entries {
		lines = append(lines, e.Path+suffixes[e.Kind])
	}
	slices.Sort(lines)
	if l.Next > 0 {
		lines = append(lines, fmt.Sprintf("[there is more, further down: narrow with path or glob, or go on with offset=%d]", l.Next))
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing found. What git ignores is listed only when path names it.")
}
