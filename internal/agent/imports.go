package agent

import (
	"slices"
	"strings"
)

// importsIn returns the paths that a Markdown text names as @path, outside code.
// Each comes once.
func importsIn(markdown string) (paths []string) {
	fence := ""
	for line := range strings.Lines(markdown) {
		line = strings.TrimSpace(line)
		switch {
		case fence != "":
			if strings.HasPrefix(line, fence) {
				fence = ""
			}
		case opensFence(line):
			fence = line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
		default:
			paths = append(paths, importsInLine(line)...)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		repeated := seen[path]
		seen[path] = true
		return repeated
	})
}

func opensFence(line string) bool {
	inlineCode := strings.Contains(strings.TrimLeft(line, "`"), "`")
	return strings.HasPrefix(line, "~~~") || (strings.HasPrefix(line, "```") && !inlineCode)
}

func importsInLine(line string) (paths []string) {
	const escapedSpace = "\x00" // cleaned text has none
	for i, span := range strings.Split(line, "`") {
		if i%2 == 1 { // code
			continue
		}
		for word := range strings.FieldsSeq(strings.ReplaceAll(span, `\ `, escapedSpace)) {
			name, isImport := strings.CutPrefix(strings.TrimLeft(word, `*_("`), "@")
			name, _, _ = strings.Cut(name, "#")
			name = strings.TrimRight(name, `*_)".,;:!?`)
			if isImport && name != "" {
				paths = append(paths, strings.ReplaceAll(name, escapedSpace, " "))
			}
		}
	}
	return paths
}
