package fs

import (
	"bytes"
	"encoding/binary"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxLiterals = 16

// A prefilter finds the lines that may match a pattern, far faster than the
// regexp could: every match holds one of its needles. Without any, all lines may.
type prefilter struct {
	needles []needle
	fold    bool // compare with the bit set that tells ASCII's cases apart
}

type needle struct {
	text []byte
	rare int // the index of the byte to look for
}

func newPrefilter(pattern string) (p prefilter) {
	re, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return p
	}
	all := p.literals(re).some
	if strength(all) == 0 {
		return prefilter{}
	}
	// Two letters of ASCII have a third case outside it.
	for letters, other := range map[string]string{"kK": "\u212A", "sS": "\u017F"} {
		if p.fold && strings.ContainsAny(strings.Join(all, ""), letters) {
			all = append(all, other)
		}
	}
	for _, literal := range all {
		n := needle{text: []byte(literal)}
		if p.fold {
			foldInto(n.text, n.text)
		}
		for i, c := range n.text {
			if commonness(c) < commonness(n.text[n.rare]) {
				n.rare = i
			}
		}
		p.needles = append(p.needles, n)
	}
	return p
}

// commonness ranks a byte by how often source code has it.
func commonness(c byte) int {
	return strings.IndexByte("ZJQYXKWjzqVHGBUM7F96D5L8PO4RNI3CAEwTS2k{}=1v-_:y*x0/\"bh()g.,mfupdlcsoinart\te ", c)
}

// literalSet is what every match of an expression holds.
type literalSet struct {
	some  []string // one of these
	exact bool     // and nothing else
}

// strength is the length of the shortest literal.
func strength(literals []string) int {
	if len(literals) == 0 {
		return 0
	}
	return len(slices.MinFunc(literals, func(a, b string) int { return len(a) - len(b) }))
}

func (p *prefilter) literals(re *syntax.Regexp) literalSet {
	switch re.Op {
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return literalSet{[]string{""}, true}
	case syntax.OpLiteral:
		return sequence(re.Rune, func(r rune) literalSet { return p.letter(r, re.Flags&syntax.FoldCase != 0) })
	case syntax.OpCharClass:
		return class(re.Rune)
	case syntax.OpConcat:
		return sequence(re.Sub, p.literals)
	case syntax.OpCapture:
		return p.literals(re.Sub[0])
	case syntax.OpPlus, syntax.OpRepeat:
		if re.Op == syntax.OpPlus || re.Min > 0 {
			return literalSet{some: p.literals(re.Sub[0]).some}
		}
	case syntax.OpAlternate:
		all := literalSet{exact: true}
		for _, sub := range re.Sub {
			k := p.literals(sub)
			all.some = append(all.some, k.some...)
			all.exact = all.exact && k.exact
			if k.some == nil || len(all.some) > 4*maxLiterals {
				return literalSet{}
			}
		}
		return all
	}
	return literalSet{}
}

func (p *prefilter) letter(r rune, fold bool) literalSet {
	switch {
	case r == utf8.RuneError: // it also matches any stray byte
		return literalSet{}
	case fold && r < utf8.RuneSelf:
		p.fold = true
		return literalSet{[]string{string(r)}, true}
	}
	k := literalSet{[]string{string(r)}, true}
	for other := unicode.SimpleFold(r); fold && other != r; other = unicode.SimpleFold(other) {
		k.some = append(k.some, string(other))
	}
	return k
}

func class(ranges []rune) literalSet {
	k := literalSet{exact: true}
	for bounds := range slices.Chunk(ranges, 2) {
		for r := bounds[0]; r <= bounds[1]; r++ {
			k.some = append(k.some, string(r))
			if len(k.some) > 4 || r == utf8.RuneError {
				return literalSet{}
			}
		}
	}
	return k
}

// sequence joins the exact parts that follow each other, and keeps the strongest run.
func sequence[T any](parts []T, literals func(T) literalSet) literalSet {
	best := literalSet{exact: true}
	run := []string{""}
	keep := func(some []string) {
		gain := strength(some) - strength(best.some)
		fewer := len(some) < len(best.some)
		if gain > 0 || (gain == 0 && fewer) {
			best.some = some
		}
	}
	for _, part := range parts {
		k := literals(part)
		if !k.exact || len(run)*len(k.some) > maxLiterals {
			keep(run)
			keep(k.some)
			best.exact = false
			run = []string{""}
			if !k.exact {
				continue
			}
		}
		var longer []string
		for _, head := range run {
			for _, tail := range k.some {
				longer = append(longer, head+tail)
			}
		}
		run = longer
	}
	if best.exact {
		return literalSet{run, true}
	}
	keep(run)
	return best
}

// scan returns a function that finds the first candidate in data at or after a
// place, or -1. The places that it is given must not go back.
func (p prefilter) scan(data []byte, scratch *[]byte) func(from int) int {
	if p.needles == nil {
		return func(from int) int { return from }
	}
	if p.fold {
		*scratch = slices.Grow((*scratch)[:0], len(data))[:len(data)]
		foldInto(*scratch, data)
		data = *scratch
	}
	found := slices.Repeat([]int{-1}, len(p.needles))
	return func(from int) int {
		for i, n := range p.needles {
			if found[i] < from {
				found[i] = n.find(data, from)
			}
		}
		if first := slices.Min(found); first < len(data) {
			return first
		}
		return -1
	}
}

// find returns where the needle next is, or len(data).
func (n needle) find(data []byte, from int) int {
	// bytes.Index goes by its first byte, and so starts at the rare one.
	for at := from + n.rare; at < len(data); at++ {
		skip := bytes.Index(data[at:], n.text[n.rare:])
		if skip < 0 {
			break
		}
		at += skip
		if bytes.HasPrefix(data[at-n.rare:], n.text) {
			return at - n.rare
		}
	}
	return len(data)
}

// foldInto also merges some bytes that are not letters, which costs a few false candidates.
func foldInto(dst, src []byte) {
	const bits = 0x2020202020202020
	order := binary.LittleEndian
	for len(src) >= 32 && len(dst) >= 32 {
		order.PutUint64(dst, order.Uint64(src)|bits)
		order.PutUint64(dst[8:], order.Uint64(src[8:])|bits)
		order.PutUint64(dst[16:], order.Uint64(src[16:])|bits)
		order.PutUint64(dst[24:], order.Uint64(src[24:])|bits)
		dst, src = dst[32:], src[32:]
	}
	for i, c := range src {
		dst[i] = c | 0x20
	}
}
