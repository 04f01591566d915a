// Package frontmatter reads the fields at the top of a skill, a command file or
// an agent file. That is not left to a YAML parser, which would refuse the many
// that hold an unquoted colon, or a hint such as "[file] [reason]".
package frontmatter

import (
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

// Document is a Markdown file, split after its fields.
type Document struct {
	Body  string
	front []string
}

// Parse separates the lines between two "---" lines from what follows them.
func Parse(content string) Document {
	content = strings.TrimSpace(content)
	lines := strings.Split(content, "\n")
	if strings.TrimSpace(lines[0]) == "---" {
		for i := 1; i < len(lines); i++ {
			if strings.TrimSpace(lines[i]) == "---" && lines[i][0] == '-' {
				return Document{Body: strings.TrimSpace(strings.Join(lines[i+1:], "\n")), front: lines[1:i]}
			}
		}
	}
	return Document{Body: content}
}

// Field returns a field as one clean line, or "" if there is none.
func (d Document) Field(name string) string {
	var words []string
	inside := false
	for _, line := range d.front {
		if strings.HasPrefix(line, "#") {
			continue
		}
		if line != "" && !strings.ContainsAny(line[:1], " \t-") {
			line, inside = strings.CutPrefix(line, name+":")
			marker := strings.TrimRight(strings.TrimSpace(line), "+-0123456789")
			if marker == ">" || marker == "|" {
				continue
			}
		}
		if inside {
			words = append(words, strings.Fields(text.Clean(line))...)
		}
	}
	return unquote(strings.Join(words, " "))
}

// Is reports whether a field is set to true, or to false.
func (d Document) Is(name string, value bool) bool {
	word, _, _ := strings.Cut(strings.ToLower(d.Field(name)), " ") // a comment may follow
	return value && word == "true" || !value && word == "false"
}

// List returns the items of a field, with commas, spaces or dashes between them.
// What is in parentheses stays whole, as in "Bash(git add:*)".
func (d Document) List(name string) (items []string) {
	var item strings.Builder
	depth := 0
	for _, r := range d.Field(name) + " " {
		switch {
		case r == '(':
			depth++
		case r == ')':
			depth--
		case depth > 0:
		case r == '#' && item.Len() == 0:
			return items
		case strings.ContainsRune(` ,[]"'`, r):
			if item.Len() > 0 && item.String() != "-" {
				items = append(items, item.String())
			}
			item.Reset()
			continue
		}
		item.WriteRune(r)
	}
	return items
}

func unquote(value string) string {
	for quote, escaped := range map[string]string{`"`: `\"`, "'": "''"} {
		if len(value) > 1 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			return strings.ReplaceAll(value[1:len(value)-1], escaped, quote)
		}
	}
	return value
}
