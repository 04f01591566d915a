// Package render turns events into text. Whatever comes from a model, a file or
// a test passes through here, and so reaches the screen as plain text.
package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
)

// Style is what the output can show. The zero Style is for a pipe.
type Style struct {
	Color bool
	// Width is that of a terminal that can redraw a line, or else 0.
	Width int
}

// Ink is a way to set text apart.
type Ink string

// The inks. They are the terminal's own colours, so they suit any theme.
const (
	Bold   Ink = "1"
	Faint  Ink = "2"
	Red    Ink = "31"
	Green  Ink = "32"
	Yellow Ink = "33"
	Cyan   Ink = "36"
)

// Paint applies ink to text that is already clean.
func (s Style) Paint(ink Ink, clean string) string {
	if !s.Color || clean == "" {
		return clean
	}
	return "\x1b[" + string(ink) + "m" + clean + "\x1b[0m"
}

// Diff returns a unified diff, cleaned and coloured.
func (s Style) Diff(diff string) string {
	var out strings.Builder
	for line := range strings.Lines(text.Clean(diff)) {
		line = strings.TrimSuffix(line, "\n")
		switch {
		case strings.HasPrefix(line, "+++ "), strings.HasPrefix(line, "--- "), strings.HasPrefix(line, "diff "):
			line = s.Paint(Bold, line)
		case strings.HasPrefix(line, "+"):
			line = s.Paint(Green, line)
		case strings.HasPrefix(line, "-"):
			line = s.Paint(Red, line)
		case strings.HasPrefix(line, "@@"):
			line = s.Paint(Cyan, line)
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

// indent moves outside text away from the margin, where only Helix's own lines start.
func indent(lines string) string {
	var out strings.Builder
	for line := range strings.Lines(lines) {
		out.WriteString("    " + strings.TrimSuffix(line, "\n") + "\n")
	}
	return out.String()
}

// excerpt keeps the first and the last lines of output, n in all.
func excerpt(output string, n int) string {
	output = strings.Trim(text.Clean(output), "\n")
	if output == "" {
		return ""
	}
	lines := strings.Split(output, "\n")
	if cut := len(lines) - n; cut > 1 {
		lines = append(lines[:n/2+1], lines[n/2+cut:]...)
		lines[n/2] = fmt.Sprintf("… %d more lines …", cut)
	}
	for i, line := range lines {
		if len(line) > maxLine {
			lines[i] = text.Head(line, maxLine) + "…"
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

// arguments shows a call's arguments as {name=value, …}, each cut to limit
// bytes unless limit is 0. What a terminal would not show is spelt out.
func arguments(args json.RawMessage, limit int, skip func(name string) bool) string {
	var shown []string
	decoder := json.NewDecoder(bytes.NewReader(args))
	_, err := decoder.Token() // the opening brace
	for err == nil && decoder.More() {
		key, _ := decoder.Token()
		name, _ := key.(string)
		var raw json.RawMessage
		err = decoder.Decode(&raw)
		if err != nil || skip(name) {
			continue
		}
		value := string(raw)
		_ = json.Unmarshal(raw, &value)
		if limit > 0 && len(value) > limit {
			value = text.Head(value, limit) + "…"
		}
		shown = append(shown, Name(name)+"="+Name(value))
	}
	return "{" + strings.Join(shown, ", ") + "}"
}

// Name returns a path or another single value, quoted if it holds anything that
// would not show on one line.
func Name(value string) string {
	if value == "" || strings.ContainsFunc(value, func(r rune) bool { return !strconv.IsPrint(r) || r == '\uFFFD' }) {
		return strconv.Quote(value)
	}
	return value
}

func names(values []string) string {
	shown := make([]string, len(values))
	for i, value := range values {
		shown[i] = Name(value)
	}
	return text.List(shown, maxListed)
}

func seconds(d time.Duration) string { return fmt.Sprintf("%.1fs", d.Seconds()) }
