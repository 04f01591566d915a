package tools

import (
	"errors"
	"strings"
	"sync"

	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/redact"
)

// maxMasked is how many lines are remembered.
const maxMasked = 10_000

var errMark = errors.New(redact.Mark + " only hides a secret from you; the file holds the real value, which this would lose. Use edit_file on the text around it, with the mark in neither old nor new")

// masks hides secrets from the model, and keeps it from writing the mark that
// hides one in the secret's place.
type masks struct {
	redactor *redact.Redactor

	mu    sync.Mutex
	lines map[string]bool // in which a secret was hidden, as they were shown
}

func newMasks(r *redact.Redactor) *masks { return &masks{redactor: r, lines: map[string]bool{}} }

// apply redacts text that the model is to see.
func (m *masks) apply(content string) string {
	shown := m.redactor.String(content)
	if shown == content {
		return content
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for line := range strings.Lines(shown) {
		if len(m.lines) < maxMasked && len(line) <= maxLine && strings.Contains(line, redact.Mark) {
			m.lines[strings.TrimSpace(line)] = true
		}
	}
	return shown
}

// refuseInCommand refuses a command that holds the mark, once a secret has been hidden.
func (m *masks) refuseInCommand(command string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.lines) > 0 && strings.Contains(command, redact.Mark) {
		return errMark
	}
	return nil
}

// refuseInChange refuses a change that puts the mark in a secret's place, in its own file or in a copy.
func (m *masks) refuseInChange(c *fs.Change) error {
	if !strings.Contains(c.After, redact.Mark) {
		return nil
	}
	secrets := func(s string) int { return redact.Marks(m.redactor.String(s)) - redact.Marks(s) }
	addsMark := redact.Marks(c.After) > redact.Marks(c.Before)
	had := secrets(c.Before)
	if had > 0 && (addsMark || secrets(c.After) < had) {
		return errMark
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for line := range strings.Lines(c.After) {
		if addsMark && m.lines[strings.TrimSpace(line)] {
			return errMark
		}
	}
	return nil
}
