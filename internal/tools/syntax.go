package tools

import (
	"context"
	"fmt"
	"path"

	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/toolchain"
)

// checkSyntax returns the outcome of a write, with where it broke the file's syntax, if it
// did. The write stands, since the model's next edit may be the other half.
func (c *call) checkSyntax(ctx context.Context, w fs.Written, output string) Outcome {
	before := c.change.Before
	warning := " This breaks its syntax: "
	if _, known := c.Seen.broken.LoadAndDelete(w.Path); known {
		before = "" // a fault is excused only if it was there before the model's work
		warning = " Its syntax is still broken: "
	}
	fault := c.Box.config.Toolchain.BrokenSyntax(ctx, c.change.Path, before, c.change.After)
	if fault == "" {
		return Outcome{Output: output, value: w}
	}
	c.Seen.broken.Store(w.Path, true)
	return Outcome{Output: output + warning + fault, Doubtful: true, value: w}
}

// refuseBrokenNotebook refuses a change after which Jupyter could not open a
// notebook. Tests seldom load one, so nothing else would notice.
func refuseBrokenNotebook(c *fs.Change) error {
	if path.Ext(c.Path) != ".ipynb" || c.Removed {
		return nil
	}
	if fault := (toolchain.Host{}).BrokenSyntax(context.Background(), c.Path, c.Before, c.After); fault != "" {
		return fmt.Errorf(`this would break the notebook (%s): it is JSON, and a cell's source is a list of strings, with \n and \" escaped`, fault)
	}
	return nil
}
