package config

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxDotenv = 1 << 20
	// pipeWait leaves time to unlock the password manager behind a named pipe.
	pipeWait = 10 * time.Second
)

// readDotenv returns the variables of a .env file. A missing file has none, nor
// has a folder of that name. A named pipe is read only if waitForPipe is set.
func readDotenv(path string, waitForPipe bool) (map[string]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, nil
	}
	awaitedPipe := waitForPipe && info.Mode()&os.ModeNamedPipe != 0
	if !info.Mode().IsRegular() && !awaitedPipe {
		return nil, nil
	}
	type outcome struct {
		content string
		err     error
	}
	done := make(chan outcome, 1)
	go func() {
		content, err := text.ReadFile(path, maxDotenv)
		done <- outcome{content, err}
	}()
	select {
	case read := <-done:
		return parseDotenv(read.content), read.err
	case <-time.After(pipeWait):
		return nil, fmt.Errorf("%s gave nothing within %s", path, pipeWait)
	}
}

// parseDotenv expands nothing, and skips what it cannot read: the file is
// shared with other programs, whose lines must never stop a run. The usual
// libraries reject the whole file instead, and expand $ inside keys.
func parseDotenv(content string) map[string]string {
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
