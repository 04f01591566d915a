package fs

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/helixcoder/helix/internal/base/walk"
)

const (
	defaultEntries = 200
	maxResults     = 100_000 // offset and limit together
)

// ListInput is the input of fs.list.
type ListInput struct {
	Path   string `json:"path,omitempty" jsonschema:"a folder; the whole workspace by default"`
	Glob   string `json:"glob,omitempty" jsonschema:"such as *.go or src/**/*.ts"`
	Depth  int    `json:"depth,omitempty" jsonschema:"1 for the folder's own entries; no limit by default"`
	Offset int    `json:"offset,omitempty" jsonschema:"results to skip"`
	Limit  int    `json:"limit,omitempty" jsonschema:"200 by default"`
}

// Listing holds entries by depth, and then by path.
type Listing struct {
	Entries []Entry `json:"entries"`
	// Next is the offset of the entries that did not fit, if there are any.
	Next int `json:"next,omitempty"`
}

func (t *tree) list(ctx context.Context, in ListInput) (Listing, error) {
	s, err := t.scope(in.Path, in.Glob)
	if err != nil {
		return Listing{}, err
	}
	if !s.isFolder {
		return Listing{}, fmt.Errorf("%s is a file, not a folder", s.start)
	}
	depth := func(name string) int { return strings.Count(name, "/") }
	found, err := newWindow(in.Offset, cmp.Or(in.Limit, defaultEntries), func(a, b Entry) int {
		return cmp.Or(depth(a.Path)-depth(b.Path), strings.Compare(a.Path, b.Path))
	})
	if err != nil {
		return Listing{}, err
	}
	err = t.walk(ctx, s, func(e walk.Entry) error {
		entry := newEntry(e.Path, e.Type)
		tooDeep := in.Depth > 0 && depth(s.below(e.Path)) >= in.Depth
		if tooDeep || found.past(entry) {
			return fs.SkipDir
		}
		if s.matches(e.Path) {
			found.add(entry)
		}
		return nil
	})
	entries, next := found.result()
	return Listing{entries, next}, err
}

// A scope is the part of the tree that a list or a search covers.
type scope struct {
	start    string
	glob     glob
	isFolder bool
}

func (t *tree) scope(name, pattern string) (scope, error) {
	glob, err := t.parseGlob(pattern)
	if err != nil {
		return scope{}, err
	}
	start, err := t.enter(name, existing)
	if err != nil {
		return scope{}, err
	}
	info, err := t.root.Stat(start)
	if err != nil {
		return scope{}, explain(start, err)
	}
	return scope{start, glob, info.IsDir()}, nil
}

func (s scope) below(name string) string { return strings.TrimPrefix(name, s.start+"/") }

func (s scope) matches(name string) bool { return s.glob == nil || s.glob.matches(name, s.below(name)) }

// walk visits, concurrently, what is neither ignored nor withheld.
func (t *tree) walk(ctx context.Context, s scope, visit func(walk.Entry) error) error {
	return explain(s.start, walk.Walk(ctx, t.root, s.start, func(e walk.Entry) error {
		if e.Ignored || t.Withhold(e.Path) {
			return fs.SkipDir
		}
		return visit(e)
	}))
}

// A window keeps one page of a sorted sequence whose items arrive in any order.
// So results do not depend on timing, and yet a walk can skip what comes too late.
type window[T any] struct {
	offset, size int // size has room for one more than the page, to tell whether there is more
	compare      func(a, b T) int
	last         atomic.Pointer[T] // set once the window is full

	mu    sync.Mutex
	items []T
}

func newWindow[T any](offset, limit int, compare func(a, b T) int) (*window[T], error) {
	if offset < 0 || limit < 0 || limit > maxResults-offset {
		return nil, fmt.Errorf("offset and limit cannot be negative, or add up to more than %d", maxResults)
	}
	return &window[T]{offset: offset, size: offset + limit + 1, compare: compare}, nil
}

// past reports whether item, and so all after it, cannot be in the window.
func (w *window[T]) past(item T) bool {
	last := w.last.Load()
	return last != nil && w.compare(item, *last) > 0
}

func (w *window[T]) add(items ...T) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.items = append(w.items, items...)
	if len(w.items) >= w.size+w.size/2 {
		w.trim()
		w.last.Store(new(w.items[w.size-1]))
	}
}

func (w *window[T]) trim() {
	slices.SortFunc(w.items, w.compare)
	w.items = w.items[:min(len(w.items), w.size)]
}

// result returns the page, never nil, and the offset of the next one if there is one.
func (w *window[T]) result() (page []T, next int) {
	w.trim()
	if len(w.items) == w.size {
		next = w.size - 1
		w.items = w.items[:next]
	}
	return append([]T{}, w.items[min(w.offset, len(w.items)):]...), next
}
