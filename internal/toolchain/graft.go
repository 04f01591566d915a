package toolchain

import (
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// graftAtEnd is a graft for files whose tests may stand at the end.
func graftAtEnd(split func(string) (code, tests string)) func(code, tests string) string {
	return func(code, tests string) string {
		code, _ = split(code)
		_, tests = split(tests)
		return strings.TrimSpace(code) + "\n" + strings.TrimSpace(tests) + "\n"
	}
}

// spanFinder returns the start and the end of each part of a file that belongs
// to the tests, in the order of their starts.
type spanFinder func(content string) [][]int

// graftInPlace is a graft for tests that must stay beside the code around them.
// A test whose surroundings are gone is left out.
func graftInPlace(find spanFinder) func(code, tests string) string {
	return func(code, tests string) string {
		into, own := cutOut(code, find)
		from, parts := cutOut(tests, find)
		if slices.EqualFunc(own, parts, func(a, b Found) bool { return a.What == b.What }) {
			return code
		}
		edits := LineEdits(from, into)
		var joined strings.Builder
		done := 0
		for _, part := range parts {
			if at, ok := follow(part.Offset, from, edits); ok {
				at = max(at, done)
				joined.WriteString(into[done:at] + part.What)
				done = at
			}
		}
		return joined.String() + into[done:]
	}
}

// cutOut returns content without its spans, and those with their offsets in the rest.
func cutOut(content string, find spanFinder) (string, []Found) {
	var rest strings.Builder
	var parts []Found
	done := 0
	for _, span := range find(content) {
		if span[0] < done {
			continue // it lies in the last one
		}
		rest.WriteString(content[done:span[0]])
		parts = append(parts, Found{content[span[0]:span[1]], rest.Len()})
		done = span[1]
	}
	return rest.String() + content[done:], parts
}

// LineEdits returns the edits of whole lines that turn one text into another. The
// library gives up after a hundred lines, so what it lumps together is tried again.
func LineEdits(before, after string) (edits []udiff.Edit) {
	coarse := udiff.Lines(before, after)
	if len(coarse) < 2 {
		return coarse
	}
	for _, e := range coarse {
		for _, fine := range LineEdits(before[e.Start:e.End], e.New) {
			edits = append(edits, udiff.Edit{Start: e.Start + fine.Start, End: e.Start + fine.End, New: fine.New})
		}
	}
	return edits
}

// follow returns where an offset in a text is after some edits of whole lines.
func follow(offset int, before string, edits []udiff.Edit) (at int, ok bool) {
	at = offset
	for _, e := range edits {
		if e.End <= offset {
			at += len(e.New) - (e.End - e.Start)
			continue
		}
		if e.Start >= offset {
			break
		}
		// It goes as many lines into the new text as it lay in the old.
		lines := strings.SplitAfter(e.New, "\n")
		passed := min(len(lines), strings.Count(before[e.Start:offset-1], "\n")+1)
		return at - (offset - e.Start) + len(strings.Join(lines[:passed], "")), e.New != ""
	}
	return at, true
}

// matches finds spans by a pattern.
func matches(of func() *regexp.Regexp) spanFinder {
	return func(content string) [][]int { return of().FindAllStringIndex(content, -1) }
}

// statements finds the statements that start with a pattern. One ends with the
// line on which its brackets close.
func statements(start, prose func() *regexp.Regexp) spanFinder {
	return func(content string) (spans [][]int) {
		bare := prose().ReplaceAllStringFunc(content, blank)
		done := 0
		for _, head := range start().FindAllStringIndex(uncommented(prose(), content), -1) {
			if head[0] >= done && strings.TrimSpace(bare[head[0]:head[1]]) != "" {
				done = statementEnd(bare, head)
				spans = append(spans, []int{head[0], done})
			}
		}
		return spans
	}
}

func statementEnd(bare string, head []int) int {
	depth := 0
	for i := head[0]; i < len(bare); i++ {
		switch bare[i] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
			if depth < 0 {
				return i
			}
		case '\n':
			if depth == 0 && i >= head[1] && !strings.HasPrefix(strings.TrimLeft(bare[i+1:], " \t"), "{") {
				return i + 1
			}
		}
	}
	return len(bare)
}

// settingsIn describes a build file in which some spans say how tests run.
func settingsIn(find spanFinder) *Mixed { return &Mixed{Graft: graftInPlace(find), Settings: true} }
