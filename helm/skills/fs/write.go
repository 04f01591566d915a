package fs

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

// WriteInput is the input of fs.write. Missing folders are made.
type WriteInput struct {
	Path    string `json:"path"`
	Content string `json:"content"`
}

// Written is a file that was written.
type Written struct {
	Path    string `json:"path"` // links resolved
	Version string `json:"version"`
	// Replaced counts the pieces of text that edits replaced.
	Replaced int `json:"replaced,omitempty"`
	// Reindented says that some old text matched only apart from its indentation,
	// and that the new text was indented like the file.
	Reindented bool `json:"reindented,omitempty"`
}

// A draft is a file's new content, ready to store.
type draft struct {
	Written
	old           file // zero for a new file
	before, after string
	undeclared    bool // the file's encoding
	data          []byte
}

// A drafter is the input of an operation that gives a file new content.
type drafter interface{ draft(*tree) (draft, error) }

func save[In drafter](t *tree, in In) (Written, error) {
	d, err := in.draft(t)
	if err != nil {
		return Written{}, err
	}
	return d.Written, t.store(d.Path, d.data, d.old.info)
}

func (in WriteInput) draft(t *tree) (draft, error) {
	if in.Path == "" || strings.HasSuffix(in.Path, "/") {
		return draft{}, errors.New("path must name a file")
	}
	return t.revise(in.Path, 0, func(d *draft, doc document) error {
		d.after = in.Content
		if doc.bom {
			d.after = strings.TrimPrefix(d.after, text.BOM)
		}
		if doc.stored != doc.text {
			d.after = toLF(d.after)
		}
		return nil
	})
}

// revise drafts what change makes of a file's text. With the intent existing,
// there must be such a text.
func (t *tree) revise(given string, how intent, change func(*draft, document) error) (d draft, err error) {
	d.Path, err = t.enter(given, how)
	if err != nil {
		return d, err
	}
	d.old, err = t.load(d.Path)
	switch {
	case err == nil:
		err = d.old.replaceable(d.Path)
	case errors.Is(err, fs.ErrNotExist) && how != existing:
		err = nil
	}
	if err != nil {
		return d, err
	}
	doc, isText := decode(d.old.data)
	if !isText && how == existing {
		return d, fmt.Errorf("%s is binary, and cannot be edited as text", d.Path)
	}
	d.before = doc.text
	d.undeclared = doc.undeclared()
	err = change(&d, doc)
	if err == nil {
		d.data, err = doc.encode(d.after)
	}
	if err == nil && len(d.data) > maxFile {
		err = errTooLarge()
	}
	if err != nil {
		return d, fmt.Errorf("%s: %w", d.Path, err)
	}
	d.Version = version(d.data)
	return d, nil
}

func errTooLarge() error {
	return fmt.Errorf("the new content is over the limit of %s", text.Size(maxFile))
}
