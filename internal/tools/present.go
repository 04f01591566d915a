package tools

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
)

const maxLine = 4000 // bytes of one line of a file

// decoded reads a result that helm has just encoded from a T.
func decoded[T any](result []byte) (out T) {
	_ = json.Unmarshal(result, &out)
	return out
}

// present words a result for the model, and notes what it now knows.
func (b *Box) present(c *invocation, result []byte) Outcome {
	o := Outcome{Diff: c.diff}
	switch in := c.input.(type) {
	case fs.ReadInput:
		page := decoded[fs.Page](result)
		b.memory.read(page)
		o.Output, o.Retrieved = showPage(page), page.Path
	case fs.ListInput:
		o.Output = showListing(decoded[fs.Listing](result))
	case fs.SearchInput:
		o.Output = showMatches(decoded[fs.Matches](result), in.Offset)
	case fs.WriteInput, fs.EditInput, fs.PatchInput:
		written := decoded[fs.Written](result)
		b.memory.changed(c.change, written.Version, c.op.Name == "fs.write")
		o.Output = showWritten(written, c.change)
	case exec.RunInput:
		o.Output, o.Failed = b.showRun(decoded[exec.Result](result))
	case fs.RemoveInput:
		if o.Output = "Deleted " + c.targets[0] + "."; c.change != nil {
			b.memory.changed(c.change, "", false)
		}
	default:
		o.Output = b.showJSON(result)
	}
	return o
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

func showListing(l fs.Listing) string {
	var lines []string
	for _, e := range l.Entries {
		lines = append(lines, e.Path+map[fs.Kind]string{fs.KindFolder: "/", fs.KindLink: " (link)", fs.KindOther: " (special)"}[e.Kind])
	}
	slices.Sort(lines)
	if l.Next > 0 {
		lines = append(lines, fmt.Sprintf("[there is more, further down: narrow with path or glob, or go on with offset=%d]", l.Next))
	}
	return cmp.Or(strings.Join(lines, "\n"), "Nothing found. What git ignores is listed only when path names it.")
}

func showMatches(found fs.Matches, offset int) string {
	var out strings.Builder
	for i, m := range found.Matches {
		if out.Len() > maxPage {
			found.Next = offset + i
			break
		}
		around := func(first int, lines []string) {
			for n, line := range lines {
				fmt.Fprintf(&out, "%s-%d-%s\n", m.Path, first+n, line)
			}
		}
		around(m.Line-len(m.Before), m.Before)
		if m.Truncated {
			m.Text = fmt.Sprintf("[a long line, around column %d] %s", m.Column, m.Text)
		}
		fmt.Fprintf(&out, "%s:%d:%s\n", m.Path, m.Line, m.Text)
		around(m.Line+1, m.After)
	}
	if found.Next > 0 {
		fmt.Fprintf(&out, "[there are more matches: narrow the pattern, path or glob, or go on with offset=%d]", found.Next)
	}
	return cmp.Or(out.String(), "No matches. Binary files and what git ignores were skipped; (?i) ignores case.")
}

func showWritten(w fs.Written, c *fs.Change) string {
	lines := text.Count(strings.Count(strings.TrimSuffix(c.After, "\n"), "\n")+min(len(c.After), 1), "line")
	switch {
	case c.Version == "":
		return fmt.Sprintf("Created %s (%s).", w.Path, lines)
	case w.Replaced == 0:
		return fmt.Sprintf("Wrote %s (%s).", w.Path, lines)
	case w.Reindented:
		return fmt.Sprintf("Edited %s. old differed in its indentation, and the file's own was kept.", w.Path)
	}
	return fmt.Sprintf("Edited %s (%s).", w.Path, text.Count(w.Replaced, "replacement"))
}

// showJSON shows any other result. Text of several lines, such as a patch, comes
// after the rest and without escapes, which a model would copy into its edits.
func (b *Box) showJSON(result []byte) string {
	var out string
	var fields map[string]json.RawMessage
	if json.Unmarshal(result, &out) != nil {
		_ = json.Unmarshal(result, &fields) // not every result is an object
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			if value := decoded[string](fields[name]); strings.Contains(value, "\n") || strings.ContainsRune(value, 0) {
				out += "\n" + name + ":\n" + readable(value)
				delete(fields, name)
			}
		}
		if out != "" {
			result, _ = json.Marshal(fields)
		}
		out = string(b.config.Redactor.JSON(result)) + out
	}
	if out = b.memory.mask(text.Clean(out)); len(out) > maxPage {
		return text.Clip(out, maxPage) + "\n[the result was cut: ask for less]"
	}
	return cmp.Or(out, "[no output]")
}

// advise words an error, with what to try next where its own words do not say.
func (b *Box) advise(c *invocation, err error) string {
	failure, ok := errors.AsType[*helm.Error](err)
	if !ok {
		return err.Error()
	}
	message := failure.Err.Error()
	edit, _ := c.input.(fs.EditInput)
	switch {
	case failure.Code == helm.Invalid:
		return "invalid arguments: " + message
	case errors.Is(err, fs.ErrOutside):
		return message + ": use a path inside it, relative to its top"
	case errors.Is(err, os.ErrNotExist) && len(c.targets) > 0:
		return fmt.Sprintf("%s. Look for it with list_files and the glob %q, or create it with write_file", message, "*"+path.Base(c.targets[0])+"*")
	case strings.Contains(edit.Old, redact.Mark) && c.change == nil:
		return message + "\n" + errMark.Error()
	case c.op.Name == "fs.read" && len(c.targets) > 0:
		if info, err := b.root.Stat(c.targets[0]); err == nil && info.IsDir() {
			return message + ": use list_files"
		}
	}
	return message
}
