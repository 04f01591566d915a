package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/picture"
)

// maxLine is the bytes that are shown of one line of a file.
const maxLine = 4000

var readFile = define(spec{
	name: "read_file", op: "fs.read", fields: "path offset limit",
	description: "Read a text file or image. Long text comes in pages. ⟦U+001B⟧ and the like stand for raw bytes, in all file tools.",
}, touchesForReading, read)

func read(ctx context.Context, c *call, in fs.ReadInput) (Outcome, error) {
	page, err := c.tree.files.Read.Call(ctx, c.tree.helm, in)
	if err != nil && c.namesFolder() {
		err = fmt.Errorf("%w: use list_files", err)
	}
	if err != nil {
		return Outcome{}, err
	}
	var outcome Outcome
	longestLine := maxLine
	if c.inScript {
		longestLine = maxScriptPage
		outcome, err = c.pageForScript(in, page)
	} else {
		page = c.Box.masks.revealPage(page)
		outcome = c.pageForModel(page)
	}
	isDependency := len(c.targets) == 0
	if err == nil && !isDependency {
		c.Seen.read(page, longestLine)
		outcome.Retrieved = page.Path
	}
	return outcome, err
}

func (c *call) pageForModel(page fs.Page) Outcome {
	outcome := Outcome{Output: showPage(page), Summary: sumUpPage(page)}
	if !strings.HasPrefix(page.MediaType, "image/") {
		return outcome
	}
	image, err := c.readImage(page)
	if err != nil {
		outcome.Output += "\nIt is not shown, since " + err.Error()
		return outcome
	}
	outcome.Output = image.Label()
	outcome.Images = []model.Image{image}
	return outcome
}

// pageForScript refuses to pass a part of a file for the whole, which a script would not notice.
func (c *call) pageForScript(in fs.ReadInput, page fs.Page) (Outcome, error) {
	if page.Truncated || page.Last < page.Lines && in.Limit == 0 {
		return Outcome{}, fmt.Errorf("%s is too large for one read: use offset and limit, or fs.search", page.Path)
	}
	page.Content = c.Box.masks.reveal(page.Content)
	return Outcome{Output: fmt.Sprintf("[%s for the script]", text.Size(int64(len(page.Content)))), value: page}, nil
}

// readImage opens a file that fs.read has just admitted, since a page holds no bytes.
func (c *call) readImage(page fs.Page) (model.Image, error) {
	file, err := c.tree.root.Open(page.Path)
	if err != nil {
		return model.Image{}, err
	}
	defer file.Close()
	return picture.Read(c.Box.safe(c.tree.top+page.Path), file)
}

func (c *call) namesFolder() bool {
	if len(c.targets) == 0 {
		return false
	}
	info, err := c.Box.root.Stat(c.targets[0])
	return err == nil && info.IsDir()
}

func sumUpPage(p fs.Page) string {
	switch {
	case p.Binary:
		return p.MediaType + ", " + text.Size(p.Size)
	case p.First > 1 || p.Last < p.Lines:
		return fmt.Sprintf("lines %d-%d of %d", p.First, p.Last, p.Lines)
	}
	return text.Count(p.Lines, "line")
}

func showPage(p fs.Page) string {
	switch {
	case p.Binary:
		return fmt.Sprintf("[%s is binary: %s, %s]", p.Path, p.MediaType, text.Size(p.Size))
	case p.Lines == 0:
		return "[the file is empty]"
	}
	var out strings.Builder
	for line := range strings.Lines(p.Content) {
		if len(line) > maxLine {
			line = text.Head(line, maxLine) + "[… this line goes on: see other parts of it with search_files]\n"
		}
		out.WriteString(line)
	}
	if p.First > 1 || p.Last < p.Lines {
		fmt.Fprintf(&out, "\n[lines %d-%d of %d", p.First, p.Last, p.Lines)
		if p.Last < p.Lines {
			fmt.Fprintf(&out, "; go on with offset=%d", p.Last+1)
		}
		out.WriteString("]")
	}
	return out.String()
}
