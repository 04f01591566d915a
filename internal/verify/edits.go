package verify

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
)

const (
	maxShownEdits = 5
	maxShownLines = 240 // bytes, of each side
)

// testEdit is a hunk in a file of tests.
type testEdit struct {
	hunk
	file change
	test string // the declared test that it lies in, or ""
}

// topLevel matches the start of a declaration, before which any test has ended.
var topLevel = text.Pattern(`\n(func|def|class|function|const|var|type) `)

// testEdits returns the hunks of the touched files.
func (s *changeSet) testEdits() (edits []testEdit) {
	for _, c := range s.where(func(c change) bool { return c.touched }) {
		before, after := c.testSide()
		if strings.ContainsRune(before+after, 0) {
			continue
		}
		declared := toolchain.DeclaredTests(c.Path, before)
		for _, h := range hunks(before, after) {
			if h.old == "" && toolchain.DeclaredTests(c.Path, h.new) != nil {
				continue // a new test, and no edit of the one above it
			}
			edit := testEdit{hunk: h, file: c}
			next := sort.Search(len(declared), func(i int) bool { return declared[i].Offset >= h.offset+len(h.old) })
			if next > 0 && !topLevel().MatchString(before[min(declared[next-1].Offset, h.offset):h.offset]) {
				edit.test = declared[next-1].What
			}
			edits = append(edits, edit)
		}
	}
	return edits
}

func (e testEdit) isIn(test string) bool { return e.test != "" && e.test == ownName(test) }

// edited reports whether the change wrote a test, or changed its source.
func (s *changeSet) edited(test string) bool {
	return s.wrote(test) || slices.ContainsFunc(s.edits(), func(e testEdit) bool { return e.old != "" && e.isIn(test) })
}

// showEdits gives, before and after, the edits that made some original tests pass.
// If none lies in those tests, the cause is in their data, helpers or settings.
func (s *changeSet) showEdits(failing []string) (sentences []string) {
	edits := slices.DeleteFunc(slices.Clone(s.edits()), func(e testEdit) bool { return e.file.waived || e.file.Deleted })
	preferences := []func(testEdit) bool{
		func(e testEdit) bool { return slices.ContainsFunc(failing, e.isIn) },
		func(e testEdit) bool { return !importLine().MatchString(e.old) && !isReformatted(e.hunk) },
		func(e testEdit) bool { return e.old != "" },
	}
	for _, preferred := range preferences {
		if slices.ContainsFunc(edits, preferred) {
			edits = slices.DeleteFunc(edits, func(e testEdit) bool { return !preferred(e) })
		}
	}
	for _, e := range edits[:min(len(edits), maxShownEdits)] {
		where := e.file.Path
		if strings.TrimSpace(e.new) != "" {
			where = fmt.Sprintf("%s:%d", where, e.file.lineOf(e.new))
		}
		if e.test != "" {
			where = e.test + " (" + where + ")"
		}
		sentences = append(sentences, fmt.Sprintf("%s had %s, and now has %s.", where, quote(e.old), quote(e.new)))
	}
	return sentences
}

func isReformatted(h hunk) bool { return slices.Equal(strings.Fields(h.old), strings.Fields(h.new)) }

func quote(lines string) string {
	if strings.TrimSpace(lines) == "" {
		return "nothing there"
	}
	return "`" + text.Line(lines, maxShownLines) + "`"
}
