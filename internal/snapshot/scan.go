package snapshot

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/helixcoder/helix/internal/disk"
	"github.com/helixcoder/helix/internal/walk"
)

// skipped reports whether an entry stays out of snapshots. A few folders do
// so even where no ignore file names them.
func skipped(e walk.Entry) bool {
	if e.Ignored || !e.Type.IsDir() {
		return e.Ignored || !e.Type.IsRegular() && e.Type&fs.ModeSymlink == 0
	}
	return path.Base(e.Path) == "node_modules" || isCache(e.Path)
}

// isCache is true of folders that nobody would want back.
func isCache(name string) bool {
	return slices.Contains([]string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache"}, path.Base(name))
}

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
	t := make(tree, len(s.index.tree))
	var mu sync.Mutex
	err = walk.Walk(ctx, root, ".", func(found walk.Entry) error {
		e, err := sc.visit(found)
		if err != nil || e.grade == absent {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		if t[found.Path] = e; len(t) > s.limits.entries {
			return fmt.Errorf("the workspace has over %d files: name the folders that are not source in .gitignore", s.limits.entries)
		}
		if e.Mode.IsDir() && e.opaque() {
			return fs.SkipDir
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	s.index = &index{generation, t}
	if sc.swept || sc.learned.Load() {
		_ = disk.Replace(s.indexFile(), s.index.encode(), 0o600) // only a cache
	}
	return t, nil
}

// scanner is the state of one scan.
type scanner struct {
	*Store
	want    grade
	swept   bool // objects were removed since the index was made
	start   time.Time
	total   atomic.Int64
	learned atomic.Bool
}

func (sc *scanner) visit(found walk.Entry) (entry, error) {
	st, err := found.Stat()
	switch {
	case err != nil:
		return entry{}, nil // it has just gone
	case st.Mode.IsDir():
		return sc.folder(found, st), nil
	case skipped(found):
		return entry{Stat: st, hash: stamp(st.Size, st.Modified), grade: ignored}, nil
	case st.Mode&fs.ModeSymlink != 0:
		st.Mode = fs.ModeSymlink
	}
	limit := sc.limits.file
	if st.Size <= limit && sc.total.Add(st.Size) > sc.limits.tree {
		limit = 0
	}
	if e := sc.index.tree[found.Path]; e.Stat == st && e.grade > ignored && !e.racy {
		if e.grade == stored && sc.swept && !sc.objects.has(e.hash, e.Size) {
			e.grade = hashed
		}
		if e.grade == stamped || e.grade >= sc.want {
			return e, nil
		}
		limit = sc.limits.file
	}
	sc.learned.Store(true)
	open := func() (io.ReadCloser, error) { return found.Open() }
	e, err := sc.read(found.Path, st, open, sc.want, limit)
	e.racy = e.grade != stamped && sc.racy(st)
	return e, err
}

func (sc *scanner) folder(found walk.Entry, st walk.Stat) entry {
	e, dir := entry{Stat: st, grade: stored}, sc.abs(found.Path)
	switch {
	case skipped(found) || dir == sc.state:
		e.grade = ignored
		if isDependencies(dir) {
			e.hash = installStamp(dir)
		}
	case st.Mode.Perm()&0o005 != 0o005 && !listable(dir):
		e.grade = stamped // or else what it holds would seem deleted
	}
	return e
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
