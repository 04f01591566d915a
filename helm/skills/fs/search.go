package fs

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/base/walk"
)

const (
	defaultMatches = 100
	maxPattern     = 4096    // bytes
	maxContext     = 20      // lines
	maxExcerpt     = 240     // bytes of a line
	chunkSize      = 1 << 20 // bytes searched at a time; context ends where a chunk does
)

// SearchInput is the input of fs.search. Binary files are skipped, and links are not followed.
type SearchInput struct {
	Pattern    string `json:"pattern" jsonschema:"RE2, matched against each line; (?i) ignores case"`
	Path       string `json:"path,omitempty" jsonschema:"a file or folder"`
	Glob       string `json:"glob,omitempty" jsonschema:"such as *.go"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Context    int    `json:"context,omitempty" jsonschema:"lines to show around each match"`
	Offset     int    `json:"offset,omitempty" jsonschema:"results to skip"`
	Limit      int    `json:"limit,omitempty" jsonschema:"100 by default"`
}

// Matches holds matching lines by path, and then by line.
type Matches struct {
	Matches []Match `json:"matches"`
	// Next is the offset of the matches that did not fit, if there are any.
	Next int `json:"next,omitempty"`
}

// Match is a line that matches.
type Match struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"` // in bytes, from 1
	Text   string `json:"text"`
	// Truncated says that Text is only the part of a long line around the match.
	Truncated bool     `json:"truncated,omitempty"`
	Before    []string `json:"before,omitempty"`
	After     []string `json:"after,omitempty"`
}

type searcher struct {
	pattern *regexp.Regexp
	filter  prefilter
	context int
	ascii   bool // the pattern, which then finds the same in Latin-1 as in UTF-8
	redact  func(string) string
	found   *window[Match]
	buffers sync.Pool // of *buffers
}

type buffers struct{ data, folded []byte }

func (t *tree) search(ctx context.Context, in SearchInput) (Matches, error) {
	s, err := newSearcher(in, t.Redact)
	if err != nil {
		return Matches{}, err
	}
	scope, err := t.scope(in.Path, in.Glob)
	if err != nil {
		return Matches{}, err
	}
	if scope.isFolder {
		err = t.searchFolder(ctx, s, scope)
	} else {
		err = t.searchFile(ctx, s, scope.start)
	}
	matches, next := s.found.result()
	return Matches{matches, next}, cmp.Or(err, ctx.Err())
}

func (t *tree) searchFolder(ctx context.Context, s *searcher, within scope) error {
	return t.walk(ctx, within, func(e walk.Entry) error {
		if s.found.past(Match{Path: e.Path}) {
			return fs.SkipDir
		}
		if e.Type.IsRegular() && within.matches(e.Path) {
			if f, err := e.Open(); err == nil { // one unreadable file does not spoil a search
				s.file(ctx, e.Path, f)
			}
		}
		return nil
	})
}

func (t *tree) searchFile(ctx context.Context, s *searcher, name string) error {
	f, _, err := t.open(name)
	if err != nil {
		return err
	}
	s.file(ctx, name, f)
	return nil
}

func newSearcher(in SearchInput, redact func(string) string) (s *searcher, err error) {
	switch {
	case in.Pattern == "" || len(in.Pattern) > maxPattern:
		return nil, fmt.Errorf("pattern must have between 1 and %d bytes", maxPattern)
	case in.Context < 0 || in.Context > maxContext:
		return nil, fmt.Errorf("context must be between 0 and %d", maxContext)
	case in.IgnoreCase:
		in.Pattern = "(?i)" + in.Pattern
	}
	s = &searcher{context: in.Context, redact: redact, filter: newPrefilter(in.Pattern)}
	s.ascii = utf8.RuneCountInString(in.Pattern) == len(in.Pattern)
	s.buffers.New = func() any { return &buffers{data: make([]byte, chunkSize)} }
	s.pattern, err = regexp.Compile(in.Pattern)
	if err != nil {
		return nil, fmt.Errorf(`%w; put \ before any of ()[]{}.*+?|^$ that stands for itself, and use no lookaround`, err)
	}
	s.found, err = newWindow(in.Offset, cmp.Or(in.Limit, defaultMatches), func(a, b Match) int {
		return cmp.Or(strings.Compare(a.Path, b.Path), a.Line-b.Line)
	})
	return s, err
}

// file searches f, and closes it. Most files have no match, so their bytes are
// tried as they are before any are decoded, redacted or counted.
func (s *searcher) file(ctx context.Context, name string, f io.ReadCloser) {
	defer f.Close()
	b := s.buffers.Get().(*buffers)
	defer s.buffers.Put(b)
	line := 1
	room := s.found.size
	for data, more := range b.chunks(f) {
		isUTF16 := line == 1 && text.EncodingOf(data) != text.UTF8
		isBinary := !isUTF16 && bytes.IndexByte(data, 0) >= 0
		if isBinary || room == 0 || ctx.Err() != nil {
			return
		}
		if isUTF16 && more { // a chunk may end inside a character, so take the file whole
			rest, _ := io.ReadAll(io.LimitReader(f, maxFile))
			data = slices.Concat(b.data, rest)
			more = false
		}
		if isUTF16 || s.mayMatch(b, data) {
			doc, _ := decode(data)
			matches := s.collect(b, []byte(s.redact(doc.text)), Match{Path: name, Line: line}, room)
			s.found.add(matches...)
			room -= len(matches)
		}
		if !more {
			return
		}
		line += bytes.Count(data, newline)
	}
}

// mayMatch reports whether data has a match, or could have one once it is decoded.
func (s *searcher) mayMatch(b *buffers, data []byte) bool {
	if !s.ascii && !utf8.Valid(data) {
		return true
	}
	found := false
	s.eachMatch(b, bytes.TrimPrefix(data, []byte(text.BOM)), func(int, int, int) bool {
		found = true
		return false
	})
	return found
}

var newline = []byte{'\n'}

// chunks yields r in runs of whole lines, and whether more may follow. The buffer
// grows for a long line, up to maxFile.
func (b *buffers) chunks(r io.Reader) iter.Seq2[[]byte, bool] {
	return func(yield func([]byte, bool) bool) {
		held := 0
		for {
			n, err := io.ReadFull(r, b.data[held:])
			held += n
			if err != nil {
				yield(b.data[:held], false)
				return
			}
			end := bytes.LastIndexByte(b.data, '\n') + 1
			if end == 0 && held < maxFile && bytes.IndexByte(b.data, 0) < 0 {
				b.data = append(b.data, make([]byte, held)...)
				continue
			}
			end = cmp.Or(end, held)
			if !yield(b.data[:end], true) {
				return
			}
			held = copy(b.data, b.data[end:])
		}
	}
}

// eachMatch gives visit the bounds of each matching line, and the match's place in it.
func (s *searcher) eachMatch(b *buffers, data []byte, visit func(start, end, column int) bool) {
	next := s.filter.scan(data, &b.folded)
	end := -1
	for end+1 < len(data) {
		at := next(end + 1)
		if at < 0 {
			return
		}
		start := bytes.LastIndexByte(data[:at], '\n') + 1
		end = lineEnd(data, at)
		found := s.pattern.FindIndex(bytes.TrimSuffix(data[start:end], []byte{'\r'}))
		if found != nil && !visit(start, end, found[0]) {
			return
		}
	}
}

func lineEnd(data []byte, at int) int {
	if n := bytes.IndexByte(data[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(data)
}

// collect returns the first matches in data, whose path and first line are those of origin.
func (s *searcher) collect(b *buffers, data []byte, origin Match, limit int) (matches []Match) {
	counted := 0
	s.eachMatch(b, data, func(start, end, column int) bool {
		origin.Line += bytes.Count(data[counted:start], newline)
		counted = start
		m := origin
		m.Column = column + 1
		m.Text = excerpt(data[start:end], column)
		m.Truncated = end-start > maxExcerpt
		for len(m.Before) < s.context && start > 0 {
			above := bytes.LastIndexByte(data[:start-1], '\n') + 1
			m.Before = slices.Insert(m.Before, 0, excerpt(data[above:start-1], 0))
			start = above
		}
		for len(m.After) < s.context && end+1 < len(data) {
			below := lineEnd(data, end+1)
			m.After = append(m.After, excerpt(data[end+1:below], 0))
			end = below
		}
		matches = append(matches, m)
		return len(matches) < limit
	})
	return matches
}

// excerpt returns a line or, of a long one, the part around column.
func excerpt(line []byte, column int) string {
	start := max(0, min(column-maxExcerpt/3, len(line)-maxExcerpt))
	for start > 0 && !utf8.RuneStart(line[start]) {
		start--
	}
	return text.Head(string(line[start:min(len(line), start+maxExcerpt+2*utf8.UTFMax)]), maxExcerpt+min(start, utf8.UTFMax))
}
