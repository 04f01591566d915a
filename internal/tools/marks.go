package tools

import (
	"reflect"
	"strings"

	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/text"
)

// The file tools show what cannot be sent as text, in a file or in its name, as
// marks such as ⟦U+001B⟧, and turn the marks in a call back. So a model that
// writes what it read loses nothing.

func (c *call) onFiles() bool { return strings.HasPrefix(c.op.Name, "fs.") }

// reveal puts marks into text that the model is to see.
func (m *masks) reveal(content string) string {
	if text.Reveal(content) == content {
		return content
	}
	var out strings.Builder
	for line := range strings.Lines(content) {
		// A colour code can keep the redactor from knowing a key.
		clean := text.Clean(line)
		if redacted := m.apply(clean); redacted != clean {
			out.WriteString(redacted)
		} else {
			out.WriteString(text.Reveal(line))
		}
	}
	return out.String()
}

// revealPage ends a page early if its marks would make it too long to be shown whole.
func (m *masks) revealPage(p fs.Page) fs.Page {
	var out strings.Builder
	last := p.First - 1
	for line := range strings.Lines(m.reveal(p.Content)) {
		if last >= p.First && out.Len()+len(line) > maxPage {
			p.Last = last
			break
		}
		out.WriteString(line)
		last++
	}
	p.Content = out.String()
	return p
}

// withoutMarks returns a copy of an operation's input, with every string restored.
func withoutMarks(input any) any {
	restored := reflect.New(reflect.TypeOf(input)).Elem()
	restored.Set(reflect.ValueOf(input))
	restoreStrings(restored)
	return restored.Interface()
}

func restoreStrings(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text.Restore(v.String()))
	case reflect.Struct:
		for i := range v.NumField() {
			restoreStrings(v.Field(i))
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			restoreStrings(v.Index(i))
		}
	}
}
