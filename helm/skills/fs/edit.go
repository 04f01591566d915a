package fs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxEdits      = 100 // in one patch
	maxCandidates = 10  // line numbers in an error
)

// EditInput is the input of fs.edit. Old must match one place, unless All is set.
// If it matches none, whole lines that differ only in indentation will do. New is
// taken literally. An edit that changes nothing is an error.
type EditInput struct {
	Path string `json:"path"`
	Old  string `json:"old" jsonschema:"text to replace, copied from the file"`
	New  string `json:"new"`
	All  bool   `json:"all,omitempty" jsonschema:"replace every match, also inside longer words"`
}

// PatchInput is the input of fs.patch. If any edit fails, nothing is written.
type PatchInput struct {
	Path  string `json:"path"`
	Edits []Edit `json:"edits" jsonschema:"in order, each on the result of the one before"`
}

// Edit either replaces Old as [EditInput] does or, at Line, removes lines and inserts New.
type Edit struct {
	Old    string `json:"old,omitempty" jsonschema:"text to replace"`
	New    string `json:"new"`
	All    bool   `json:"all,omitempty"`
	Line   int    `json:"line,omitempty" jsonschema:"in place of old: the line, from 1, before which new goes"`
	Remove int    `json:"remove,omitempty" jsonschema:"with line: how many lines to remove there"`
}

func (in EditInput) draft(t *tree) (draft, error) {
	return PatchInput{in.Path, []Edit{{Old: in.Old, New: in.New, All: in.All}}}.draft(t)
}

func (in PatchInput) draft(t *tree) (draft, error) {
	if len(in.Edits) == 0 || len(in.Edits) > maxEdits {
		return draft{}, fmt.Errorf("give between 1 and %d edits", maxEdits)
	}
	return t.revise(in.Path, existing, func(d *draft, _ document) error {
		d.after = d.before
		for i, e := range in.Edits {
			e.Old, e.New = toLF(e.Old), toLF(e.New)
			err := d.apply(e)
			if errors.Is(err, errNoMatch) {
				err = fmt.Errorf("%w%s", err, nearest(t.Redact(d.after), e.Old))
			}
			if err != nil && len(in.Edits) > 1 {
				err = fmt.Errorf("edit %d: %w", i+1, err)
			}
			if err != nil {
				return err
			}
		}
		if d.after == d.before {
			return errNoChange
		}
		return nil
	})
}

var (
	errNoMatch  = errors.New("old was not found")
	errNoChange = errors.New("this edit changes nothing: new must differ from what is there")
)

func (d *draft) apply(e Edit) error {
	switch {
	case e.Line != 0 && e.Old == "":
		return d.splice(e)
	case e.Line != 0 || e.Remove != 0:
		return errors.New("give either old, or line and remove")
	case e.Old == "":
		return errors.New("old is empty: to add text, give a line next to it as old, and both as new")
	case e.Old == e.New:
		return errNoChange
	}
	first := strings.Index(d.after, e.Old)
	if first < 0 {
		return d.replaceLoosely(e)
	}
	if !e.All && strings.Contains(d.after[first+1:], e.Old) {
		return ambiguous(linesOf(d.after, e.Old), ", or set all to replace every match")
	}
	if d.undeclared && maySplitCharacter(d.after, e.Old) {
		return errors.New("old starts right after a byte beyond ASCII, and in this file's encoding the two may be one character: start old earlier")
	}
	count := strings.Count(d.after, e.Old)
	if len(d.after)+count*(len(e.New)-len(e.Old)) > maxFile {
		return errTooLarge()
	}
	d.after = strings.ReplaceAll(d.after, e.Old, e.New)
	d.Replaced += count
	return nil
}

func (d *draft) splice(e Edit) error {
	lines := splitLines(d.after)
	if e.Line < 1 || e.Remove < 0 || e.Remove > len(lines)-(e.Line-1) {
		return fmt.Errorf("line and remove reach outside the file, which has %s", text.Count(len(lines), "line"))
	}
	// With a newline lent to an open last line, every line is alike.
	open := d.after != "" && !strings.HasSuffix(d.after, "\n")
	if open {
		lines[len(lines)-1] += "\n"
	}
	if e.New != "" && !strings.HasSuffix(e.New, "\n") {
		e.New += "\n"
	}
	d.after = strings.Join(slices.Replace(lines, e.Line-1, e.Line-1+e.Remove, e.New), "")
	if open {
		d.after = strings.TrimSuffix(d.after, "\n")
	}
	return nil
}

// linesOf returns the lines where old starts: enough of them to show that there are too many.
func linesOf(s, old string) (lines []int) {
	line := 1
	for len(lines) <= maxCandidates {
		at := strings.Index(s, old)
		if at < 0 {
			break
		}
		lines = append(lines, line+strings.Count(s[:at], "\n"))
		line += strings.Count(s[:at+1], "\n")
		s = s[at+1:]
	}
	return lines
}

func ambiguous(lines []int, alternative string) error {
	var numbers []string
	for _, line := range lines[:min(len(lines), maxCandidates)] {
		numbers = append(numbers, strconv.Itoa(line))
	}
	if len(lines) > maxCandidates {
		numbers = append(numbers, "…")
	}
	return fmt.Errorf("old fits more than one place (lines %s): add neighbouring lines to make it unique%s", strings.Join(numbers, ", "), alternative)
}
