package fs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
)

// ReadInput is the input of fs.read.
type ReadInput struct {
	Path   string `json:"path"`
	Offset int    `json:"offset,omitempty" jsonschema:"first line, from 1"`
	Limit  int    `json:"limit,omitempty" jsonschema:"number of lines"`
}

// Page is a run of a file's lines: all of them, unless the input or
// [Options.MaxText] says otherwise.
type Page struct {
	Path    string `json:"path"` // links resolved
	Content string `json:"content"`
	// First and Last are the lines that Content holds, of the file's Lines.
	First int `json:"first"`
	Last  int `json:"last"`
	Lines int `json:"lines"`
	// Truncated says that Content is only the start of one very long line.
	Truncated bool  `json:"truncated,omitempty"`
	Size      int64 `json:"size"`
	// Binary says that the file is not text, and so has a MediaType and no Content.
	Binary    bool   `json:"binary,omitempty"`
	MediaType string `json:"media_type,omitempty"`
	// Version differs whenever the file's bytes do.
	Version string `json:"version"`
}

// StatInput is the input of fs.stat. A link stands for itself.
type StatInput struct {
	Path string `json:"path"`
}

// Entry is something in a folder.
type Entry struct {
	Path string `json:"path"`
	Kind Kind   `json:"kind"`
}

// Kind sorts entries.
type Kind string

// The kinds of [Entry].
const (
	KindFile   Kind = "file"
	KindFolder Kind = "folder"
	KindLink   Kind = "link"
	KindOther  Kind = "other" // a pipe, socket or device
)

// Info describes an [Entry].
type Info struct {
	Entry
	Size     int64     `json:"size"`
	Mode     string    `json:"mode"` // the permissions, in octal
	Modified time.Time `json:"modified"`
	Target   string    `json:"target,omitempty"` // of a link
}

func newEntry(path string, mode fs.FileMode) Entry {
	switch {
	case mode.IsRegular():
		return Entry{path, KindFile}
	case mode.IsDir():
		return Entry{path, KindFolder}
	case mode&fs.ModeSymlink != 0:
		return Entry{path, KindLink}
	}
	return Entry{path, KindOther}
}

func (t *tree) read(_ context.Context, in ReadInput) (Page, error) {
	if in.Offset < 0 || in.Limit < 0 {
		return Page{}, errors.New("offset and limit cannot be negative")
	}
	name, err := t.enter(in.Path, existing)
	if err != nil {
		return Page{}, err
	}
	f, err := t.load(name)
	if err != nil {
		return Page{}, err
	}
	p := Page{Path: name, Size: int64(len(f.data)), Version: version(f.data)}
	doc, isText := decode(f.data)
	if !isText {
		p.Binary = true
		p.MediaType = http.DetectContentType(f.data)
		if strings.HasPrefix(p.MediaType, "text/plain") {
			p.MediaType = "application/octet-stream"
		}
		return p, nil
	}
	var content strings.Builder
	p.First = max(in.Offset, 1)
	p.Last = p.First - 1
	for line := range strings.Lines(t.Redact(doc.text)) {
		p.Lines++
		isNext := p.Lines == p.Last+1 && !p.Truncated
		wanted := in.Limit == 0 || p.Lines-p.First < in.Limit
		fits := p.Lines == p.First || content.Len()+len(line) <= t.MaxText
		if isNext && wanted && fits {
			content.WriteString(text.Head(line, t.MaxText))
			p.Last = p.Lines
			p.Truncated = len(line) > t.MaxText
		}
	}
	if p.First > max(p.Lines, 1) {
		return Page{}, fmt.Errorf("offset %d is past the end: %s has %s", in.Offset, name, text.Count(p.Lines, "line"))
	}
	p.Content = content.String()
	return p, nil
}

func (t *tree) stat(_ context.Context, in StatInput) (Info, error) {
	name, err := t.enter(in.Path, existing|itself)
	if err != nil {
		return Info{}, err
	}
	info, err := t.root.Lstat(name)
	if err != nil {
		return Info{}, explain(name, err)
	}
	target, _ := t.root.Readlink(name) // only a link has one
	return Info{newEntry(name, info.Mode()), info.Size(), fmt.Sprintf("%04o", info.Mode().Perm()), info.ModTime(), target}, nil
}
