package demo

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// exampleFiles is evals/sample, which cannot be embedded, since it is a module
// of its own. A test keeps the two the same.
func exampleFiles() map[string]string {
	return map[string]string{
		"go.mod": `module example.com/words

go 1.22
`,
		"slug.go": `// Package words is the sample project of example.suite.json. Its faults are on
// purpose: they are what the suite's tasks are about.
package words

import "strings"

// Slug turns a title into the lower-case, hyphenated form used in a URL.
func Slug(title string) string {
	return strings.ReplaceAll(strings.ToLower(title), " ", "-")
}
`,
		"slug_test.go": `package words

import "testing"

func TestSlug(t *testing.T) {
	for title, want := range map[string]string{"Hello World": "hello-world", " Two  gaps ": "two-gaps"} {
		if got := Slug(title); got != want {
			t.Errorf("Slug(%q) = %q, want %q", title, got, want)
		}
	}
}
`,
		"truncate.go": `package words

// Truncate returns the first n characters of s.
func Truncate(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return s[:n]
}
`,
		"truncate_test.go": `package words

import "testing"

func TestTruncate(t *testing.T) {
	if got := Truncate("helix", 3); got != "hel" {
		t.Errorf("got %q, want hel", got)
	}
}
`,
	}
}

// exampleScript is what the model does for a task of evals/example.suite.json.
// It is nil for any other prompt.
func exampleScript(prompt string) []line {
	read := func(file string) line {
		return line{"I will read " + file + ".", "read_file", map[string]string{"path": file}}
	}
	edit := func(say, file, from, to string) line {
		return line{say, "edit_file", map[string]string{"path": file, "old": from, "new": to}}
	}
	switch {
	case strings.Contains(prompt, "TestSlug fails"):
		return []line{
			read("slug_test.go"), read("slug.go"),
			edit("Each space becomes a hyphen. I will join the words instead.", "slug.go",
				`strings.ReplaceAll(strings.ToLower(title), " ", "-")`, `strings.Join(strings.Fields(strings.ToLower(title)), "-")`),
			{say: "Slug puts one hyphen between words, and none at the ends."},
		}
	case strings.Contains(prompt, "Make Truncate count characters"):
		return []line{
			read("truncate.go"),
			edit("It cuts bytes. I will cut runes.", "truncate.go",
				"\tif len(s) <= n {\n\t\treturn s\n\t}\n\treturn s[:n]", "\trunes := []rune(s)\n\treturn string(runes[:min(n, len(runes))])"),
			{say: "Truncate counts characters."},
		}
	case strings.Contains(prompt, "Which function makes a title fit for a URL?"):
		return []line{read("slug.go"), {say: "Slug"}}
	}
	return nil
}

// IsExampleTask reports whether a prompt is one of the example suite's.
func IsExampleTask(prompt string) bool { return exampleScript(prompt) != nil }

// UseExample swaps the project for that of the example suite, whose tests need Go.
func (s *Sample) UseExample() error {
	err := errors.Join(os.RemoveAll(s.project), os.Mkdir(s.project, 0o700))
	for name, content := range exampleFiles() {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.project, name), []byte(content), 0o644))
	}
	s.Options.Test = ""
	return err
}
