package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
)

var editFile = define(spec{
	name: "edit_file", op: "fs.edit", fields: "path old new all",
	description: "Replace text in a file. old must match exactly one place: include enough lines to make it unique.",
}, touchesForEdit, edit)

// patchFile is several edits of one file.
var patchFile = define(spec{op: "fs.patch"}, touchesForPatch, patch)

// hasEditList recognises several edits given to edit_file, as some agents' edit tools take them.
func hasEditList(args json.RawMessage) bool {
	var given struct{ Edits json.RawMessage }
	return json.Unmarshal(args, &given) == nil && given.Edits != nil && !isEmpty(given.Edits)
}

// touchesForEdit asks for no fresh read, since an edit changes only text that is still there.
func touchesForEdit(c *call, in fs.EditInput) (reach, error) {
	r, err := c.changesContent(func(*fs.Change) error { return nil })
	preview := r.preview
	r.preview = func() (*fs.Change, error) {
		change, err := preview()
		if change == nil && strings.Contains(in.Old, redact.Mark) {
			err = errors.Join(err, errMark)
		}
		return change, err
	}
	return r, err
}

func touchesForPatch(c *call, in fs.PatchInput) (reach, error) {
	return c.changesContent(func(change *fs.Change) error {
		// Line numbers fit only the version that was read.
		if slices.ContainsFunc(in.Edits, func(e fs.Edit) bool { return e.Line != 0 }) {
			return c.Seen.requireRead(change)
		}
		return nil
	})
}

func edit(ctx context.Context, c *call, in fs.EditInput) (Outcome, error) {
	written, err := c.Box.files.Edit.Call(ctx, c.helm, in)
	if err != nil {
		return Outcome{}, err
	}
	return c.edited(ctx, written), nil
}

func patch(ctx context.Context, c *call, in fs.PatchInput) (Outcome, error) {
	written, err := c.Box.files.Patch.Call(ctx, c.helm, in)
	if err != nil {
		return Outcome{}, err
	}
	return c.edited(ctx, written), nil
}

func (c *call) edited(ctx context.Context, w fs.Written) Outcome {
	c.Seen.edited(c.change, w)
	output := fmt.Sprintf("Edited %s (%s).", w.Path, text.Count(w.Replaced, "replacement"))
	switch {
	case w.Replaced == 0:
		output = showWritten(w, c.change)
	case w.Reindented:
		output = fmt.Sprintf("Edited %s. old differed in its indentation, and the file's own was kept.", w.Path)
	}
	return c.checkSyntax(ctx, w, output)
}
