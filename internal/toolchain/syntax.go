package toolchain

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	// maxParsedBytes bounds the source code that is checked. JSON is quick at any size.
	maxParsedBytes = 2 << 20
	askTimeout     = 5 * time.Second
)

// Host is a workspace, and the means to ask the tools that are installed.
type Host struct {
	Workspace string
	Env       []string    // that of commands
	Run       exec.Runner // starts a program in the sandbox
}

// ask runs a tool. If it cannot, the result is empty: nothing is learnt.
func (h Host) ask(ctx context.Context, c exec.Command) exec.Result {
	c.Dir = h.Workspace
	c.Timeout = askTimeout
	result, err := h.Run(ctx, c)
	if err != nil || result.TimedOut {
		return exec.Result{}
	}
	return result
}

// A syntaxError is the first place at which a file does not parse.
type syntaxError struct {
	line    int // 0: the file as a whole
	message string
}

// BrokenSyntax says where an edit breaks a file's syntax, as "name:line: fault".
// It returns "" if the new content parses, if the old one did not either, or if
// that cannot be told. old is empty for a new file. No code of the file is run.
func (h Host) BrokenSyntax(ctx context.Context, name, old, content string) string {
	check := func(content string) *syntaxError {
		content = strings.TrimPrefix(content, "\ufeff")
		parse := languageOf(name).parse
		switch {
		case path.Ext(name) == ".json":
			return parseJSONFile(name, content)
		case path.Ext(name) == ".ipynb":
			return parseNotebook(content)
		case parse == nil || len(content) > maxParsedBytes:
			return nil
		}
		return parse(ctx, h, name, content)
	}
	fault := check(content)
	if fault == nil || (old != "" && check(old) != nil) {
		return ""
	}
	if fault.line > 0 {
		name = fmt.Sprintf("%s:%d", name, fault.line)
	}
	return name + ": " + text.Line(fault.message, 300)
}

var (
	// These are read by tools that allow comments and trailing commas.
	lenientJSON = text.Pattern(`(^|/)(\.vscode/|\.devcontainer|\.zed/|([tj]sconfig|deno|biome|turbo|devcontainer|\.?\w+rc|\w*settings)[^/]*$)`)
	strictJSON  = text.Pattern(filesNamed(`package(-lock)?\.json`, `composer\.json`))
	jsonComment = text.Pattern(`(?m)(^|[\s,{\[])/[/*]`)
)

func parseJSONFile(name, content string) *syntaxError {
	if strings.TrimSpace(content) == "" || lenientJSON().MatchString(name) {
		return nil
	}
	fault := parseJSON(content, new(json.RawMessage))
	if fault != nil && jsonComment().MatchString(content) && !strictJSON().MatchString(name) {
		return nil
	}
	return fault
}

func parseJSON[T any](content string, into *T) *syntaxError {
	err := json.Unmarshal([]byte(content), into)
	lineAt := func(offset int64) int { return 1 + strings.Count(content[:max(0, offset-1)], "\n") }
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return &syntaxError{lineAt(e.Offset), e.Error()}
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return &syntaxError{lineAt(e.Offset), fmt.Sprintf("a JSON %s does not belong at %q", e.Value, "."+e.Field)}
	}
	return nil
}

// parseNotebook checks what Jupyter needs to open a notebook. Its cells may hold any text.
func parseNotebook(content string) *syntaxError {
	var notebook struct {
		Format int `json:"nbformat"`
		Cells  []struct {
			Kind   string          `json:"cell_type"`
			Source json.RawMessage `json:"source"`
		} `json:"cells"`
	}
	if fault := parseJSON(content, &notebook); fault != nil {
		return fault
	}
	if notebook.Format == 0 || (notebook.Format >= 4 && notebook.Cells == nil) {
		return &syntaxError{message: `a notebook needs "nbformat" and "cells"`}
	}
	for i, cell := range notebook.Cells {
		isText := json.Unmarshal(cell.Source, new(string)) == nil || json.Unmarshal(cell.Source, new([]string)) == nil
		if cell.Kind == "" || !isText {
			return &syntaxError{message: fmt.Sprintf(`cell %d needs a "cell_type", and text as its "source"`, i+1)}
		}
	}
	return nil
}
