package plugins

import (
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

// splitFrontMatter separates the lines between two "---" lines from what follows them.
func splitFrontMatter(content string) (front []string, body string) {
	lines := strings.Split(strings.TrimSpace(content), "\n")
	if strings.TrimSpace(lines[0]) == "---" {
		for i := 1; i < len(lines); i++ {
			if strings.TrimRight(lines[i], " \t") == "---" {
				return lines[1:i], strings.Join(lines[i+1:], "\n")
			}
		}
	}
	return nil, content
}

// frontField returns a field of a SKILL.md, on one line. It is not left to a
// YAML parser, which would refuse the many that hold an unquoted colon.
func frontField(content, name string) string {
	front, _ := splitFrontMatter(content)
	var words []string
	inside := false
	for _, line := range front {
		if line != "" && line[0] != ' ' && line[0] != '\t' {
			line, inside = strings.CutPrefix(line, name+":")
			if marker := strings.TrimRight(strings.TrimSpace(line), "+-0123456789"); marker == ">" || marker == "|" {
				continue
			}
		}
		if inside {
			words = append(words, strings.Fields(line)...)
		}
	}
	value := strings.Join(words, " ")
	for quote, escaped := range map[string]string{`"`: `\"`, "'": "''"} {
		if len(value) > 1 && strings.HasPrefix(value, quote) && strings.HasSuffix(value, quote) {
			value = strings.ReplaceAll(value[1:len(value)-1], escaped, quote)
			break
		}
	}
	return text.Line(value, maxDescription)
}
