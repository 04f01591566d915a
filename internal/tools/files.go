package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/policy"
)

const maxDiff = 256 << 10

// fileOperations are those of the fs skill that are not offered by name.
var fileOperations = []*tool{
	patchFile,
	define(spec{op: "fs.stat"}, touchesFiles, func(ctx context.Context, c *call, in fs.StatInput) (Outcome, error) {
		return shownAsJSON(c.Box.files.Stat.Call(ctx, c.helm, in))
	}),
	define(spec{op: "fs.mkdir"}, touchesFiles, func(ctx context.Context, c *call, in fs.MkdirInput) (Outcome, error) {
		return shownAsJSON(c.Box.files.Mkdir.Call(ctx, c.helm, in))
	}),
	define(spec{op: "fs.rename"}, touchesForRename, func(ctx context.Context, c *call, in fs.RenameInput) (Outcome, error) {
		return shownAsJSON(c.Box.files.Rename.Call(ctx, c.helm, in))
	}),
}

// shownAsJSON is for a typed call. One with JSON arguments could not name a file whose name is not UTF-8.
func shownAsJSON[Out any](result Out, err error) (Outcome, error) {
	if err != nil {
		return Outcome{}, err
	}
	shown, err := json.Marshal(result)
	return Outcome{Output: string(shown), value: result}, err
}

// touchesFiles is for an operation of the fs skill.
func touchesFiles[In any](c *call, _ In) (reach, error) { return c.namedFiles() }

func (c *call) namedFiles() (reach, error) {
	given, targets, err := c.Box.files.Paths(c.request)
	return reach{Action: policy.Action{Paths: slices.Concat(given, targets)}, targets: targets}, err
}

func touchesForRename(c *call, _ fs.RenameInput) (reach, error) {
	r, err := c.namedFiles()
	if err != nil {
		return r, err
	}
	info, missing := c.Box.root.Lstat(r.targets[0])
	r.folder = missing == nil && info.IsDir()
	return r, nil
}

// changesContent is the reach of a call that writes or deletes a file. guard
// refuses a change that would lose what the model has not seen.
func (c *call) changesContent(guard func(*fs.Change) error) (reach, error) {
	r, err := c.namedFiles()
	r.preview = func() (*fs.Change, error) {
		change, err := c.Box.files.Preview(c.request)
		if change == nil {
			return nil, err
		}
		return change, cmp.Or(guard(change), c.Box.masks.refuseInChange(change), refuseElision(change), refuseBrokenNotebook(change))
	}
	return r, err
}

// diff compares redacted texts: a hunk alone may not show that a line is part of a key.
func (b *Box) diff(c *fs.Change) string {
	if c == nil {
		return ""
	}
	from, to := "a/"+c.Path, "b/"+c.Path
	if c.Version == "" {
		from = "/dev/null"
	}
	if c.Removed {
		to = "/dev/null"
	}
	diff := udiff.Unified(from, to, b.config.Redactor.String(c.Before), b.config.Redactor.String(c.After))
	if diff == "" {
		diff = fmt.Sprintf("--- %s\n+++ %s\n(no line to show: the content is empty, binary or redacted)\n", from, to)
	}
	shown := b.masks.reveal(strings.ReplaceAll(diff, "\r\n", "\n"))
	return text.Clip(b.safe(shown), maxDiff)
}
