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

	"github.com/charmbracelet/x/ansi"

	"github.com/helixcoder/helix/internal/base/text"
)

// Style is what the output can show. The zero Style is for a pipe.
type Style struct {
	Color bool
	// Width is that of a terminal that can redraw a line, or else 0.
	Width int
	// Chat is for the interactive session, whose wording no script relies on.
	Chat bool
}

// Ink is a way to set text apart.
type Ink string

// The inks. They are the terminal's own colours, so they suit any theme.
const (
	Bold    Ink = "1"
	Faint   Ink = "2"
	Italic  Ink = "3"
	Red     Ink = "31"
	Green   Ink = "32"
	Yellow  Ink = "33"
	Magenta Ink = "35"
	Cyan    Ink = "36"
)

func (i Ink) and(other Ink) Ink { return Ink(strings.TrimPrefix(string(i+";"+other), ";")) }

// Paint applies ink to text that is already clean.
func (s Style) Paint(ink Ink, clean string) string {
	if !s.Color || ink == "" || clean == "" {
		return clean
	}
	return "\x1b[" + string(ink) + "m" + clean + "\x1b[0m"
}

// Sentence returns whole lines: clean words after a mark. The chat breaks them
// between words, where a terminal would break them anywhere.
func (s Style) Sentence(mark string, ink Ink, words string) string {
	margin := ansi.StringWidth(mark)
	if s.Chat {
		words = ansi.Wrap(words, max(minMeasure, s.Width-1-margin), "")
	}
	var out strings.Builder
	for line := range strings.SplitSeq(words, "\n") {
		out.WriteString(s.Paint(ink, mark+line) + "\n")
		mark = strings.Repeat(" ", margin)
	}
	return out.String()
}

// Diff returns a unified diff, cleaned and coloured. In the chat its lines have numbers.
func (s Style) Diff(diff string) string {
	if s.Chat {
		return s.numbered(diff)
	}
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
	var lines []string
	for line := range strings.Lines(strings.Trim(text.Clean(output), "\n")) {
		lines = append(lines, shorten(strings.TrimSuffix(line, "\n"), maxLine)+"\n")
	}
	return ends(lines, n)
}

// ends joins the first and the last of some whole lines, n in all.
func ends(lines []string, n int) string {
	if cut := len(lines) - n; cut > 1 {
		lines = append(lines[:n/2+1], lines[n/2+cut:]...)
		lines[n/2] = fmt.Sprintf("… %d more lines …\n", cut)
	}
	return strings.Join(lines, "")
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
		if limit > 0 {
			value = shorten(value, limit)
		}
		shown = append(shown, Name(name)+"="+Name(value))
	}
	return "{" + strings.Join(shown, ", ") + "}"
}

func shorten(value string, limit int) string {
	if len(value) > limit {
		return text.Head(value, limit) + "…"
	}
	return value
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
