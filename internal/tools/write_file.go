package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/text"
)

var writeFile = define(spec{
	name: "write_file", op: "fs.write", fields: "path content",
	description: "Create a file, or replace all of one that you have read. To change a part, use edit_file.",
}, touchesForWrite, write)

func touchesForWrite(c *call, _ fs.WriteInput) (reach, error) {
	return c.changesContent(func(change *fs.Change) error {
		if change.Before == change.After && change.Before != "" {
			return fmt.Errorf("%s already has exactly this content, so this changes nothing", change.Path)
		}
		if change.Size == 0 {
			return nil
		}
		return c.Seen.requireWhole(change)
	})
}

func write(ctx context.Context, c *call, in fs.WriteInput) (Outcome, error) {
	written, err := c.Box.files.Write.Call(ctx, c.helm, in)
	if err != nil {
		return Outcome{}, err
	}
	c.Seen.wrote(written)
	return c.checkSyntax(ctx, written, showWritten(written, c.change)), nil
}

func showWritten(w fs.Written, c *fs.Change) string {
	lines := 0
	for range strings.Lines(c.After) {
		lines++
	}
	if c.Version == "" {
		return fmt.Sprintf("Created %s (%s).", w.Path, text.Count(lines, "line"))
	}
	return fmt.Sprintf("Wrote %s (%s).", w.Path, text.Count(lines, "line"))
}
