package redact

import "strings"

// A Stream redacts text that arrives in pieces. However the text is cut, the
// pieces that come out add up to [Redactor.String] of the whole. It is not
// safe for concurrent use.
type Stream struct {
	r    *Redactor
	held string  // may be the start of a secret
	last [2]byte // of the output, to tell where a word starts

	// Inside a private key block:
	keyGap  int  // bytes of other text that may still come before the next line of the key
	keyBody bool // a line of the key has been seen
}

// Stream starts a stream of text.
func (r *Redactor) Stream() *Stream { return &Stream{r: r} }

// Write takes the next piece and returns what is now safe to show. It holds
// back only what may be the start of a secret.
func (st *Stream) Write(delta string) string { return st.scan(st.held+delta, false) }

// Flush returns what was held back, and makes the stream ready for a new text.
func (st *Stream) Flush() string {
	rest := st.scan(st.held, true)
	*st = Stream{r: st.r}
	return rest
}

// A match is what was found at one place in the text.
type match struct {
	size      int
	secret    bool
	undecided bool // only more text can tell
}

// scan redacts s, up to the first place that is undecided unless s is final.
func (st *Stream) scan(s string, final bool) string {
	var out strings.Builder
	var copied, i int
	for i < len(s) {
		if st.keyGap <= 0 {
			i = st.r.skip(s, i)
		}
		m := st.match(s[i:], st.lastAfter(s[copied:i]), final)
		if m.undecided {
			break
		}
		if m.secret {
			out.WriteString(s[copied:i])
			out.WriteString(Mark)
			st.last = st.lastAfter(Mark)
			copied = i + m.size
		}
		i += m.size
	}
	st.last = st.lastAfter(s[copied:i])
	st.held = s[i:]
	if copied == 0 {
		return s[:i]
	}
	out.WriteString(s[copied:i])
	return out.String()
}

// lastAfter returns the last two bytes of the output once s is added to it.
func (st *Stream) lastAfter(s string) [2]byte {
	switch len(s) {
	case 0:
		return st.last
	case 1:
		return [2]byte{st.last[1], s[0]}
	}
	return [2]byte{s[len(s)-2], s[len(s)-1]}
}

// match looks at the start of s, which follows the bytes in before.
func (st *Stream) match(s string, before [2]byte, final bool) match {
	// The letter of an escape such as \n belongs to no word.
	escaped := before[0] == '\\' && strings.IndexByte("bfnrt", before[1]) >= 0
	wordStart := escaped || !isAlnum(before[1])

	if st.keyGap > 0 && startsBase64(s, before[1], escaped) {
		if m := st.keyLine(s, final); m.secret || m.undecided {
			return m
		}
	}
	var best int
	var bestEdge edge
	for _, p := range st.r.patterns[s[0]] {
		size, undecided := p.match(s, wordStart)
		if undecided && !final {
			return match{undecided: true}
		}
		if size > best {
			best = size
			bestEdge = p.edge
		}
	}
	switch {
	case bestEdge == keyEnds:
		st.keyGap = 0
		return match{size: best}
	case bestEdge == keyBegins:
		st.keyGap = maxKeyGap
		st.keyBody = false
		return match{size: best}
	case best > 0:
		st.keyGap -= len(Mark)
		return match{size: best, secret: true}
	}
	st.keyGap--
	return match{size: 1}
}

// startsBase64 reports whether a run of base64 could begin at s, after the byte previous.
func startsBase64(s string, previous byte, afterEscape bool) bool {
	if previous == '\\' {
		return s[0] == '/' // which JSON may escape; a letter here would be the escape's own
	}
	return afterEscape || !isBase64(previous)
}

// keyLine matches one line of a private key. Going by the look of each line,
// and not from BEGIN to END, spares line numbers, quotes and any code that
// only mentions the header.
func (st *Stream) keyLine(s string, final bool) match {
	n := span(s, maxToken, isBase64)
	endsLine := n == len(s) || strings.IndexByte("\r\n\\", s[n]) >= 0
	switch {
	case n == len(s) && n < maxToken && !final:
		return match{undecided: true}
	case n >= minKeyLine:
		st.keyGap = maxKeyGap
		st.keyBody = true
	case st.keyBody && n > 0 && n%4 == 0 && endsLine:
		// The short last line, or a word of other output amid the key: full lines may still follow.
		st.keyGap -= len(Mark)
		st.keyBody = false
	default:
		return match{}
	}
	return match{size: n, secret: true}
}
