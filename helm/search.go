package helm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/helixcoder/helix/internal/base/text"
)

// Info describes a registered operation. Its name is qualified, and its signature
// and schemas are filled in. Its slices are shared: do not change them.
type Info struct {
	Spec
	// Permission is what the rules and defaults resolve to. A floor may still refuse a call.
	Permission Permission `json:"permission"`
}

// What a word of a query scores for each place where it is found.
const (
	scoreName        = 100 // it is the operation's or the skill's name
	scoreNamePart    = 80
	scoreDescription = 40
	scoreTag         = 30
	scoreSkill       = 10
)

const (
	maxQueryWords  = 32 // further words are ignored
	maxSuggestions = 3
)

// Search returns the operations that match any word of query, best first and
// then by name. Names count most, then descriptions, tags, and the skill's
// description. A word matches the start of a word, whatever its case. The empty
// query lists every operation, denied ones included.
func (h *Helm) Search(query string) []Info {
	hits := h.rank(query)
	infos := make([]Info, len(hits))
	for i, e := range hits {
		infos[i] = e.info()
	}
	return infos
}

// Lookup returns the operation with the qualified name.
func (h *Helm) Lookup(name string) (Info, bool) {
	if i, found := h.find(name); found {
		return h.entries[i].info(), true
	}
	return Info{}, false
}

func (e *entry) info() Info {
	info := Info{e.shape.spec(), e.permission}
	info.Name = e.name
	return info
}

func (h *Helm) rank(query string) []*entry {
	query = strings.TrimSpace(query)
	if query == "" {
		return h.entries
	}
	type hit struct{ at, score int }
	var hits []hit
	terms := parseQuery(query)
	for at, e := range h.entries {
		score := e.index().score(terms)
		if e.name == query {
			score += scoreName * maxQueryWords
		}
		if score > 0 {
			hits = append(hits, hit{at, score})
		}
	}
	slices.SortFunc(hits, func(a, b hit) int { return cmp.Or(b.score-a.score, a.at-b.at) })
	ranked := make([]*entry, len(hits))
	for i, hit := range hits {
		ranked[i] = h.entries[hit.at]
	}
	return ranked
}

// missing is the error for a name that is not registered.
func (h *Helm) missing(name string) error {
	var near []string
	for _, e := range h.rank(name) {
		near = append(near, e.name)
	}
	if len(near) == 0 {
		return errors.New("no such operation")
	}
	return fmt.Errorf("no such operation; the nearest are %s", text.List(near, maxSuggestions))
}

// index holds an operation's searchable texts, each as words gives it.
type index struct{ op, skill, description, tags, skillDescription string }

func lazyIndex(s Skill, op Spec) func() *index {
	return sync.OnceValue(func() *index {
		return &index{words(op.Name), words(s.Name), words(op.Description), words(strings.Join(op.Tags, " ")), words(s.Description)}
	})
}

// term is a word of a query, led by a space so that it matches where a word starts.
type term struct{ word, stem string }

func parseQuery(query string) []term {
	var terms []term
	all := strings.Fields(words(query))
	for _, word := range all[:min(len(all), maxQueryWords)] {
		if len(all) > 1 && strings.Contains(" a an and for in is of on or the to with ", " "+word+" ") {
			continue
		}
		stem := word
		if len(word) > 3 {
			stem = strings.TrimSuffix(word, "s")
		}
		terms = append(terms, term{" " + word, " " + stem})
	}
	return terms
}

func (x *index) score(terms []term) (sum int) {
	for _, t := range terms {
		switch {
		case x.op == t.word || x.skill == t.word:
			sum += scoreName
		case strings.Contains(x.op, t.stem) || strings.Contains(x.skill, t.stem):
			sum += scoreNamePart
		}
		if strings.Contains(x.description, t.stem) {
			sum += scoreDescription
		}
		if strings.Contains(x.tags, t.stem) {
			sum += scoreTag
		}
		if strings.Contains(x.skillDescription, t.stem) {
			sum += scoreSkill
		}
	}
	return sum
}

// words returns the words of s in lower case, each led by a space. A word in
// camel case is there whole and in parts: "getURL" gives " geturl url".
func words(s string) string {
	var b strings.Builder
	for word := range strings.FieldsFuncSeq(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		b.WriteString(" " + strings.ToLower(word))
		var inPart, afterLower bool
		for _, r := range word {
			if afterLower && unicode.IsUpper(r) {
				b.WriteByte(' ')
				inPart = true
			}
			if inPart {
				b.WriteRune(unicode.ToLower(r))
			}
			afterLower = unicode.IsLower(r)
		}
	}
	return b.String()
}
