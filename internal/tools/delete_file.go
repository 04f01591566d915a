package tools

import (
	"context"

	"github.com/helixcoder/helix/helm/skills/fs"
)

var deleteFile = define(spec{
	name: "delete_file", op: "fs.remove", fields: "path",
	description: "Delete a file.",
}, touchesForDelete, remove)

func touchesForDelete(c *call, _ fs.RemoveInput) (reach, error) {
	return c.changesContent(c.Seen.requireCurrent)
}

func remove(ctx context.Context, c *call, in fs.RemoveInput) (Outcome, error) {
	removed, err := c.Box.files.Remove.Call(ctx, c.helm, in)
	if err != nil {
		return Outcome{}, err
	}
	c.Seen.forget(c.targets[0])
	return Outcome{Output: "Deleted " + c.targets[0] + ".", value: removed}, nil
}
