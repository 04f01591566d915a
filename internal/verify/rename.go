package verify

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/internal/toolchain"
)

// renaming is how a change renamed or moved things in the code, and the original
// tests with that done to them and nothing else.
type renaming struct {
	names map[string]string // the new for the old
	files map[string]string // their content, by path
	moved []string          // test files whose originals are in files under another path
}

// wordSet is a set of identifiers.
type wordSet map[string]bool

func (w wordSet) without(other wordSet) wordSet {
	rest := maps.Clone(w)
	maps.DeleteFunc(rest, func(word string, _ bool) bool { return other[word] })
	return rest
}

// in returns those of the words that a text has, each once and in its order.
func (w wordSet) in(text string) (found []string) {
	for _, word := range identifier().FindAllString(text, -1) {
		if w[word] && !slices.Contains(found, word) {
			found = append(found, word)
		}
	}
	return found
}

// renaming takes one name for another only if the code stopped declaring the one
// and began to declare the other. So a changed value is never a rename.
func (s *changeSet) renaming() renaming {
	had, has, departed := wordSet{}, wordSet{}, wordSet{}
	for _, c := range s.where(isCode) {
		before, after := c.codeSide()
		was := declaredNames(c.Path, before, !c.Added)
		is := declaredNames(c.Path, after, !c.Deleted)
		maps.Copy(had, was)
		maps.Copy(has, is)
		maps.Copy(departed, was.without(is))
	}
	gone := had.without(has)
	come := has.without(had)
	r := renaming{names: map[string]string{}, files: map[string]string{}}
	tests := s.editedTests(&r)
	for _, c := range tests {
		for _, h := range hunks(c.testSide()) {
			oldNames := gone.in(h.old)
			newNames := come.in(h.new)
			for i := range min(len(oldNames), len(newNames)) {
				if r.names[oldNames[i]] == "" {
					r.names[oldNames[i]] = newNames[i]
				}
			}
		}
	}
	changed := false
	for _, c := range tests {
		original := c.before
		if c.mixed != nil {
			original = c.mixed.Graft(c.after, c.before)
		}
		r.files[c.Path] = r.apply(original, c.after, departed)
		changed = changed || r.files[c.Path] != original
	}
	if !changed {
		return renaming{}
	}
	return r
}

// editedTests returns the tests that changed. One that moved is given as a change
// to its new file, and noted in r.
func (s *changeSet) editedTests(r *renaming) (tests []change) {
	added := s.where(func(c change) bool { return c.tests && c.Added && c.mixed == nil })
	for _, c := range s.where(func(c change) bool { return isTouched(c) && toolchain.IsSource(c.Path) && c.before != "" }) {
		if !c.Deleted {
			tests = append(tests, c)
			continue
		}
		if i := slices.IndexFunc(added, func(other change) bool { return alike(c.before, other.after) }); i >= 0 {
			r.moved = append(r.moved, c.Path)
			added[i].before = c.before
			tests = append(tests, added[i])
			added = slices.Delete(added, i, i+1)
		}
	}
	return tests
}

// alike reports whether most of a text's lines are still in another.
func alike(before, after string) bool {
	replaced := 0
	for _, h := range hunks(before, after) {
		replaced += strings.Count(h.old, "\n")
	}
	return 2*replaced <= strings.Count(before, "\n")
}

// apply renames in those lines of an original test that the change edited, and
// lets its imports follow what departed from its file.
func (r renaming) apply(original, current string, departed wordSet) string {
	var out strings.Builder
	done := 0
	for _, h := range hunks(original, current) {
		out.WriteString(original[done:h.offset])
		done = h.offset + len(h.old)
		lines := h.old
		if oldImports := importLine().FindAllString(h.old, -1); len(departed.in(strings.Join(oldImports, " "))) > 0 {
			out.WriteString(strings.Join(importLine().FindAllString(h.new, -1), "\n") + "\n")
			lines = importLine().ReplaceAllString(h.old, "")
		}
		out.WriteString(identifier().ReplaceAllStringFunc(lines, func(word string) string {
			if renamed := r.names[word]; renamed != "" {
				return renamed
			}
			return word
		}))
	}
	return out.String() + original[done:]
}

func (r renaming) String() string {
	var pairs []string
	for _, old := range slices.Sorted(maps.Keys(r.names)) {
		pairs = append(pairs, old+" is "+r.names[old])
	}
	if pairs == nil {
		return "their imports follow the code"
	}
	return strings.Join(pairs[:min(5, len(pairs))], ", ")
}

var (
	// definition matches a function that no keyword announces, as in C, Java and the shell, or an export.
	definition  = text.Pattern(`(?m)^[\w \t*&:<>\[\],]*?(\w+)\s*\([^()\n]*\)[\w\s,]*\{|\bexports\.(\w+)\s*=`)
	controlFlow = text.Pattern(`^\s*(if|else|for|while|switch|match|return)\b`)
	parameter   = text.Pattern(`[(,]\s*([\pL_]\w*)`)
)

// declaredNames returns the names that a source file gives to things, its own included.
func declaredNames(file, content string, exists bool) wordSet {
	names := wordSet{}
	if !exists || !toolchain.IsSource(file) {
		return names
	}
	for _, word := range identifier().FindAllString(strings.TrimSuffix(file, path.Ext(file)), -1) {
		names[word] = true
	}
	bare := toolchain.Bare(file, content)
	lines := strings.Split(bare, "\n")
	for _, line := range lines {
		names[toolchain.Member(file, line)] = true
	}
	for _, d := range toolchain.Declarations(file, lines) {
		names[d.Name] = true
		for _, m := range parameter().FindAllStringSubmatch(d.Header, -1) {
			names[m[1]] = true
		}
	}
	for _, m := range definition().FindAllStringSubmatch(bare, -1) {
		if !controlFlow().MatchString(m[0]) {
			names[m[1]+m[2]] = true
		}
	}
	return names
}
