package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/helixcoder/helix/internal/base/text"
)

// numbered draws a unified diff with a heading for each file, and line numbers:
// the old one of a line that goes, and else the new one.
func (s Style) numbered(diff string) string {
	var out strings.Builder
	var before, after span
	file, hunks := "", 0
	heading := func(name string) {
		if name != file && name != "/dev/null" {
			out.WriteString(s.Paint(Bold, name) + "\n")
			file, hunks = name, 0
		}
	}
	for line := range strings.Lines(diff) {
		line = text.Reveal(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"))
		words := append(strings.Fields(line), "", "", "")
		inHunk := before.left > 0 || after.left > 0
		switch {
		case inHunk && strings.HasPrefix(line, "-"):
			out.WriteString(s.diffLine(before.take(), Red, line))
		case inHunk && strings.HasPrefix(line, "+"):
			out.WriteString(s.diffLine(after.take(), Green, line))
		case inHunk && !strings.HasPrefix(line, `\`):
			before.take()
			out.WriteString(s.diffLine(after.take(), "", cmp.Or(line, " ")))
		case words[0] == "@@":
			before, after = parseSpan(words[1]), parseSpan(words[2])
			if hunks > 0 {
				out.WriteString(s.Paint(Faint, "   ⋮") + "\n")
			}
			hunks++
		case words[0] == "diff":
			heading(strings.TrimPrefix(line[strings.LastIndex(line, " b/")+1:], "b/"))
		case strings.HasPrefix(line, "--- a/"), strings.HasPrefix(line, "+++ b/"):
			heading(strings.TrimSpace(line[len("--- a/"):]))
		case words[0] != "index" && words[1] != "/dev/null":
			out.WriteString(s.Paint(Faint, line) + "\n")
		}
	}
	return out.String()
}

// change draws a call's diff, without a heading where the call's own line names the file.
func (s Style) change(tool, diff string) string {
	lines := s.Diff(diff)
	if s.Chat && tool != "call_skill" && strings.HasPrefix(diff, "--- ") {
		_, lines, _ = strings.Cut(lines, "\n")
	}
	return lines
}

// A span is the lines of one side of a hunk that are still to come.
type span struct{ next, left int }

// parseSpan reads "-12,3", or "+7" for a single line.
func parseSpan(word string) span {
	start, count, _ := strings.Cut(strings.TrimLeft(word, "-+"), ",")
	next, _ := strconv.Atoi(start)
	left, _ := strconv.Atoi(cmp.Or(count, "1"))
	return span{next, left}
}

func (s *span) take() int {
	s.next++
	s.left--
	return s.next - 1
}

// diffLine wraps a long line beside the numbers, and repeats its sign.
func (s Style) diffLine(number int, ink Ink, line string) string {
	const margins = len("    1234 + ")
	sign, code := " ", line
	if strings.ContainsAny(line[:1], "+- ") {
		sign, code = line[:1], line[1:]
	}
	var out strings.Builder
	gutter := fmt.Sprintf("%4d ", number)
	code = ansi.Hardwrap(strings.ReplaceAll(code, "\t", "    "), max(minMeasure, s.Width-margins-1), true)
	for part := range strings.SplitSeq(code, "\n") {
		out.WriteString(s.Paint(Faint, gutter) + s.Paint(ink, sign+" "+part) + "\n")
		gutter = "     "
	}
	return out.String()
}
