// Package environ reads variables, from an environment or a .env file.
package environ

import (
	"path"
	"slices"
	"strings"
)

// A List holds entries of the form NAME=value. The last of a name counts.
type List []string

// Get returns "" for a variable that is not set.
func (l List) Get(name string) string {
	for _, entry := range slices.Backward(l) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// IsDotenv reports whether a file's name is that of a .env file, and not of an example of one.
func IsDotenv(name string) bool {
	name = strings.ToLower(name)
	isExample := slices.Contains([]string{".example", ".sample", ".template"}, path.Ext(name))
	return !isExample && (name == ".env" || strings.HasPrefix(name, ".env."))
}

// ParseDotenv expands nothing, and skips what it cannot read: the file is
// shared with other programs, whose lines must never stop a run. The usual
// libraries reject the whole file instead, and expand $ inside keys.
func ParseDotenv(content string) map[string]string {
	vars := map[string]string{}
	for content != "" {
		line, rest, _ := strings.Cut(content, "\n")
		name, value, found := strings.Cut(line, "=")
		words := strings.Fields(name)
		if len(words) == 2 && words[0] == "export" {
			words = words[1:]
		}
		if found && len(words) == 1 && words[0][0] != '#' {
			if quoted, after, ok := unquote(strings.TrimLeft(content[len(name)+1:], " \t")); ok {
				vars[words[0]] = quoted
				rest = after
			} else {
				value, _, _ = strings.Cut(strings.ReplaceAll(value, "\t#", " #"), " #")
				vars[words[0]] = strings.TrimSpace(value)
			}
		}
		content = rest
	}
	return vars
}

// unquote reads a quoted value, which may span lines, and returns the lines
// after it. A quote that does not end its line is no closing quote: it opens a
// later value, which an unclosed one must not swallow.
func unquote(s string) (value, rest string, ok bool) {
	if s == "" || !strings.Contains("\"'`", s[:1]) {
		return "", "", false
	}
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == '\\' && s[0] == '"':
			i++
		case s[i] == s[0]:
			value = s[1:i]
			if s[0] == '"' {
				value = strings.NewReplacer(`\n`, "\n", `\"`, `"`, `\\`, `\`).Replace(value)
			}
			tail, rest, _ := strings.Cut(s[i+1:], "\n")
			tail = strings.TrimSpace(tail)
			return value, rest, tail == "" || tail[0] == '#'
		}
	}
	return "", "", false
}
