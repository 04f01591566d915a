package tools

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxMasked = 10_000 // lines remembered
	minElided = 10     // lines that a change must lose before a comment is suspected of standing for them
)

// memory is what the model has been shown, which decides what it may overwrite.
type memory struct {
	redactor *redact.Redactor

	mu     sync.Mutex
	files  map[string]sight
	masked map[string]bool // lines in which a secret was hidden, as they were shown
}

// A sight is how much of which version of a file the model knows.
type sight struct {
	version string
	through int // lines from the top, without a gap
	whole   bool
	cut     bool // a line was too long to show
}

func (m *memory) read(p fs.Page) {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.files[p.Path]
	if s.version != p.Version {
		s = sight{version: p.Version}
	}
	if p.First <= s.through+1 {
		s.through = max(s.through, p.Last)
	}
	for line := range strings.Lines(p.Content) {
		s.cut = s.cut || len(line) > maxLine
	}
	s.whole = s.whole || s.through == p.Lines
	m.files[p.Path] = s
}

// changed notes the model's own change. An edit to a file that it knew only in
// part, or in an older version, does not make the rest known.
func (m *memory) changed(c *fs.Change, version string, rewritten bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch s := m.files[c.Path]; {
	case c.Removed:
		delete(m.files, c.Path)
	case rewritten || s.version == c.Version:
		m.files[c.Path] = sight{version: version, whole: rewritten || s.whole, cut: !rewritten && s.cut}
	}
}

// mask redacts a file's text.
func (m *memory) mask(content string) string {
	shown := m.redactor.String(content)
	if shown != content {
		m.mu.Lock()
		defer m.mu.Unlock()
		for line := range strings.Lines(shown) {
			if len(m.masked) < maxMasked && len(line) <= maxLine && strings.Contains(line, redact.Mark) {
				m.masked[strings.TrimSpace(line)] = true
			}
		}
	}
	return shown
}

// guard refuses a call that would lose what the model has not seen.
func (m *memory) guard(input any, c *fs.Change) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if run, ok := input.(exec.RunInput); ok && len(m.masked) > 0 && strings.Contains(run.Command+run.Stdin, redact.Mark) {
		return errMark
	}
	if c == nil {
		return nil
	}
	_, rewrites := input.(fs.WriteInput)
	if rewrites && c.Before == c.After && c.Before != "" {
		return fmt.Errorf("%s already has exactly this content, so this changes nothing", c.Path)
	}
	s, known := m.files[c.Path]
	switch blind := rewrites && c.Size > 0 || byLine(input); {
	case known && c.Version != "" && s.version != c.Version && (blind || c.Removed):
		return fmt.Errorf("%s has changed since you read it: read it again first", c.Path)
	case blind && !known:
		return fmt.Errorf("%s exists, and you have not read it: read it first", c.Path)
	case blind && rewrites && s.cut:
		return fmt.Errorf("%s has a line too long for you to see whole: change it with edit_file, or delete it first if all of it is to go", c.Path)
	case blind && rewrites && !s.whole:
		return fmt.Errorf("you have read only a part of %s: change it with edit_file, or read all of it first", c.Path)
	case m.writesMark(c):
		return errMark
	}
	return elision(c)
}

// byLine reports whether an edit goes by line numbers, which fit only the version that was read.
func byLine(input any) bool {
	patch, _ := input.(fs.PatchInput)
	for _, e := range patch.Edits {
		if e.Line != 0 {
			return true
		}
	}
	return false
}

var errMark = errors.New(redact.Mark + " only hides a secret from you; the file holds the real value, which this would lose. Use edit_file on the text around it, with the mark in neither old nor new")

// writesMark reports whether a mark would take a secret's place, in its own file or in a copy.
func (m *memory) writesMark(c *fs.Change) bool {
	if !strings.Contains(c.After, redact.Mark) {
		return false
	}
	secrets := func(s string) int { return redact.Marks(m.redactor.String(s)) - redact.Marks(s) }
	added := redact.Marks(c.After) > redact.Marks(c.Before)
	if had := secrets(c.Before); had > 0 && (added || secrets(c.After) < had) {
		return true
	}
	for line := range strings.Lines(c.After) {
		if added && m.masked[strings.TrimSpace(line)] {
			return true
		}
	}
	return false
}

// placeholder matches a comment that stands for code, or dots alone on a line.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	const (
		comment = `(//|#|/\*|\{/\*|<!--|--|;|\.\.\.|…|\[|\()`
		dots    = `(\.\.\.|…)`
		what    = `(code|file|functions?|methods?|class|implementation|content|tests?|imports|lines)`
	)
	return regexp.MustCompile(`(?i)^\s*` + comment + `[\s\W]*(` +
		`(the )?(rest|remainder) (of (the |this |your )?(\w+ )?` + what + `|as before|unchanged|remains|is the same)|` +
		`(keep )?(the )?(all )?(existing|remaining|previous|other|original) (\w+ )?` + what + `\s*(\W*$|here|remains?|stays?|unchanged|as before|omitted|go)|` +
		`(\w+ ){0,3}(unchanged|as before|omitted for brevity)\W*$)|` +
		`^\s*` + comment + `\s*` + dots + `\W*$|^\s*` + comment + `\s*` + dots + `.*\b(rest|existing|remaining|unchanged|same|omitted)\b`)
})

// elision refuses a change that drops many lines and gains a comment such as "rest as before".
func elision(c *fs.Change) error {
	lost := strings.Count(c.Before, "\n") - strings.Count(c.After, "\n")
	if lost < minElided || c.After == "" {
		return nil
	}
	had := map[string]bool{}
	for line := range strings.Lines(c.Before) {
		had[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(c.After) {
		if !had[strings.TrimSpace(line)] && placeholder().MatchString(line) {
			return fmt.Errorf("this would replace %d lines of %s with the placeholder %q: write the text out in full, or change only the parts that differ with edit_file", lost, c.Path, text.Line(line, 100))
		}
	}
	return nil
}
