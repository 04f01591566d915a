package fs

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxNearLines = 20  // quoted when an edit misses
	maxNearLine  = 300 // bytes of each
)

// replaceLoosely replaces the one run of lines that is old but for the blanks around each line.
func (d *draft) replaceLoosely(e Edit) error {
	lines, old := splitLines(d.after), splitLines(e.Old)
	have, want := trimEach(lines), trimEach(old)
	var found []int
	for i := 0; i+len(want) <= len(have) && len(found) <= maxCandidates; i++ {
		if slices.Equal(have[i:i+len(want)], want) {
			found = append(found, i+1)
		}
	}
	switch {
	case found == nil || strings.TrimSpace(e.Old) == "":
		return errNoMatch
	case len(found) > 1:
		return ambiguous(found, ", with the file's own indentation")
	}
	start := found[0] - 1
	end := start + len(old)
	added := splitLines(e.New)
	in := indenter{from: indentUnit(old, added), to: indentUnit(lines), known: map[string]string{}}
	for i, line := range old {
		if want[i] == "" {
			continue
		}
		// Where indentation has meaning, lines that differ in shape are other code.
		if to, seen := in.known[indentOf(line)]; seen && to != indentOf(lines[start+i]) {
			return errNoMatch
		}
		in.known[indentOf(line)] = indentOf(lines[start+i])
	}
	for i, line := range added {
		same := slices.Index(old, line)
		kept := same >= 0 && strings.HasSuffix(line, "\n") && strings.HasSuffix(lines[start+same], "\n")
		if kept {
			added[i] = lines[start+same]
		} else if strings.TrimSpace(line) != "" {
			added[i] = in.convert(indentOf(line)) + line[len(indentOf(line)):]
		}
	}
	replacement := strings.Join(added, "")
	oldEnds := strings.HasSuffix(e.Old, "\n")
	lineEnds := strings.HasSuffix(lines[end-1], "\n")
	switch {
	case lineEnds && !oldEnds:
		replacement += "\n"
	case oldEnds && !lineEnds:
		replacement = strings.TrimSuffix(replacement, "\n")
	}
	d.after = strings.Join(slices.Replace(lines, start, end, replacement), "")
	d.Replaced++
	d.Reindented = true
	return nil
}

func trimEach(lines []string) []string {
	trimmed := make([]string, len(lines))
	for i, line := range lines {
		trimmed[i] = strings.TrimSpace(line)
	}
	return trimmed
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// indentUnit is the commonest step by which a line is indented past the one before.
func indentUnit(texts ...[]string) string {
	votes := map[string]int{}
	unit := "    "
	for _, lines := range texts {
		last := ""
		for i, line := range lines {
			if strings.TrimSpace(line) == "" {
				continue
			}
			step, deeper := strings.CutPrefix(indentOf(line), last)
			last = indentOf(line)
			if strings.HasPrefix(last, "\t") {
				step = "\t"
			} else if i == 0 || !deeper || len(step) < 2 { // one space aligns a comment
				continue
			}
			votes[step]++
			if votes[step] > votes[unit] {
				unit = step
			}
		}
	}
	return unit
}

// An indenter turns an edit's indentation into the file's.
type indenter struct {
	from, to string            // one level of each
	known    map[string]string // from the lines that matched
}

// convert counts levels from the nearest indentation that is known.
func (in indenter) convert(indent string) string {
	anchors := slices.Sorted(maps.Keys(in.known))
	anchor := anchors[0]
	for _, a := range anchors {
		if strings.HasPrefix(indent, a) {
			anchor = a
		}
	}
	base := in.known[anchor]
	extra := len(indent) - len(anchor)
	levels := extra / len(in.from)
	if extra < 0 {
		return base[:max(0, len(base)+levels*len(in.to))]
	}
	return base + strings.Repeat(in.to, levels) + strings.Repeat(" ", extra%len(in.from))
}

// nearest quotes the lines of content that old was most likely meant for, as the rest of a sentence.
func nearest(content, old string) string {
	lines := splitLines(content)
	have := trimEach(lines)
	want := trimEach(splitLines(strings.TrimSpace(old)))
	want = want[:min(len(want), maxNearLines)]
	fullScore := len(strings.Join(want, ""))
	var best, bestScore int
	for start := range have {
		score := 0
		for i, line := range want[:min(len(want), len(have)-start)] {
			score += likeness(have[start+i], line)
		}
		if score > bestScore {
			best = start
			bestScore = score
		}
	}
	if bestScore == 0 || bestScore < fullScore/4 {
		return ", nor anything like it: read the file, and copy old from it"
	}
	quoted := lines[best:min(len(lines), best+len(want))]
	for i, line := range quoted {
		quoted[i] = text.Head(strings.TrimSuffix(line, "\n"), maxNearLine)
	}
	return fmt.Sprintf(". Copy it exactly; the nearest text, at line %d, is:\n%s", best+1, strings.Join(quoted, "\n"))
}

// likeness counts the bytes that a and b share at their two ends.
func likeness(a, b string) int {
	n := min(len(a), len(b))
	var head, tail int
	for head < n && a[head] == b[head] {
		head++
	}
	for head+tail < n && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head + tail
}
