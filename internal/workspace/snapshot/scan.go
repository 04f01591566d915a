package snapshot

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workspace/checkout"
)

// scan returns the whole tree, which the caller must not change. It reads only
// the files whose Stat differs from the last scan's.
func (s *Store) scan(ctx context.Context, want grade) (tree, error) {
	root, err := os.OpenRoot(s.workspace)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.index == nil {
		s.index = s.loadIndex()
	}
	generation := s.objects.generation()
	sc := &scanner{Store: s, want: want, swept: generation != s.index.generation, start: time.Now()}
	sc.seen = make([]string, 0, len(s.index.tree))
	sc.changed = tree{}
	if err := walk.Walk(ctx, root, ".", sc.visit); err != nil {
		return nil, err
	}
	s.index = &index{generation, sc.result()}
	// Reading a few files again costs less than writing a large cache.
	s.unsaved += sc.effort.Load()
	if sc.swept || s.unsaved*100 > int64(len(sc.seen)) {
		s.unsaved = 0
		_ = disk.Replace(s.indexFile(), s.index.encode(), 0o600) // only a cache
	}
	return s.index.tree, nil
}

// scanner is the state of one scan.
type scanner struct {
	*Store
	want   grade
	swept  bool // objects were removed since the index was made
	start  time.Time
	total  atomic.Int64 // bytes
	effort atomic.Int64 // about the number of small files read

	collect sync.Mutex
	seen    []string
	changed tree
	kept    int // of the last scan's paths
}

func (sc *scanner) visit(found walk.Entry) error {
	if sc.omitted[found.Path] {
		return fs.SkipDir
	}
	last := sc.index.tree[found.Path]
	e, err := sc.examine(found, last)
	if err != nil || e.grade == absent {
		return err
	}
	sc.collect.Lock()
	defer sc.collect.Unlock()
	sc.seen = append(sc.seen, found.Path)
	if len(sc.seen) > sc.limits.entries {
		return fmt.Errorf("the workspace has over %d files: name the folders that are not source in .gitignore", sc.limits.entries)
	}
	if last.grade != absent {
		sc.kept++
	}
	if e != last {
		sc.changed[found.Path] = e
	}
	if e.Mode.IsDir() && e.opaque() {
		return fs.SkipDir
	}
	return nil
}

// result is the last tree with the changes made. To clone a large map is many
// times faster than to fill one.
func (sc *scanner) result() tree {
	last := sc.index.tree
	if len(sc.changed) == len(sc.seen) {
		return sc.changed
	}
	var t tree
	if sc.kept == len(last) {
		t = maps.Clone(last)
	} else {
		t = make(tree, len(sc.seen))
		for _, name := range sc.seen {
			t[name] = last[name]
		}
	}
	maps.Copy(t, sc.changed)
	return t
}

func (sc *scanner) examine(found walk.Entry, last entry) (entry, error) {
	st, err := found.Stat()
	switch {
	case err != nil:
		return entry{}, nil // it has just gone
	case st.Mode.IsDir():
		return sc.folder(found, st), nil
	case checkout.Skipped(found):
		return entry{Stat: st, hash: stamp(st.Size, st.Modified), grade: ignored}, nil
	case st.Mode&fs.ModeSymlink != 0:
		st.Mode = fs.ModeSymlink
	}
	limit := sc.limits.file
	if st.Size <= limit && sc.total.Add(st.Size) > sc.limits.tree {
		limit = 0
	}
	if last.Stat == st && last.grade > ignored && !last.racy {
		e := last
		if e.grade == stored && sc.swept && !sc.objects.has(e.hash, e.Size) {
			e.grade = hashed
		}
		if e.grade == stamped || e.grade >= sc.want {
			return e, nil
		}
		limit = sc.limits.file
	}
	sc.effort.Add(1 + min(st.Size, limit)>>14)
	open := func() (io.ReadCloser, error) { return found.Open() }
	e, err := sc.read(found.Path, st, open, sc.want, limit)
	e.racy = e.grade != stamped && sc.racy(st)
	return e, err
}

func (sc *scanner) folder(found walk.Entry, st walk.Stat) entry {
	e := entry{Stat: st, grade: stored}
	dir := sc.abs(found.Path)
	switch {
	case checkout.Skipped(found) || dir == sc.state:
		e.grade = ignored
		if toolchain.IsDependencies(dir) {
			e.hash = installStamp(dir)
		}
	case st.Mode.Perm()&0o005 != 0o005 && !listable(dir):
		e.grade = stamped // or else what it holds would seem deleted
	}
	return e
}

// installStamp changes when a package is added to or removed from dir.
func installStamp(dir string) digest {
	var latest int64
	for _, folder := range toolchain.PackageFolders(dir) {
		if info, err := os.Stat(folder); err == nil {
			latest = max(latest, info.ModTime().UnixNano())
		}
	}
	return stamp(0, latest)
}

func listable(dir string) bool {
	f, err := os.Open(dir + string(filepath.Separator) + ".")
	return err == nil && f.Close() == nil
}

// racy reports whether the file system's clock may not have ticked since the
// file changed. Times in whole seconds betray a coarse one.
func (sc *scanner) racy(st walk.Stat) bool {
	tick := 50 * time.Millisecond
	if st.Changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return st.Changed > sc.start.Add(-tick).UnixNano()
}
