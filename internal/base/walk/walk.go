// Package walk lists a tree in parallel, knowing what git would ignore. It needs
// neither the git program nor a repository, never follows a link, and never
// reports or enters .git.
package walk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// batch is how many entries of one folder a goroutine takes at a time, so that
// a single large folder is shared out too.
const batch = 64

// Entry is a file, link or folder that [Walk] found. Its methods work relative
// to the open folder, which is much cheaper than resolving Path again, and so
// only until visit returns.
type Entry struct {
	Path    string      // with slashes, relative to the root
	Type    fs.FileMode // the type bits alone
	Ignored bool        // an ignored folder is reported, but not entered
	in      handle
	name    string
}

// Stat is what the file system says of an entry, without following a link.
type Stat struct {
	Mode     fs.FileMode
	Size     int64
	Modified int64  // nanoseconds since 1970
	Changed  int64  // as Modified, but programs cannot set it back
	Inode    uint64 // 0 where the system has none
	Owner    Owner
}

// Owner is whose a file is. It is not known where the system has no such numbers.
type Owner struct {
	Known       bool
	User, Group uint32
}

// Stat describes the entry.
func (e Entry) Stat() (Stat, error) {
	st, err := e.in.stat(e.name)
	if err != nil {
		return st, &fs.PathError{Op: "lstat", Path: e.Path, Err: err}
	}
	return st, nil
}

// Open opens a regular file for reading.
func (e Entry) Open() (*os.File, error) {
	if !e.Type.IsRegular() {
		return nil, &fs.PathError{Op: "open", Path: e.Path, Err: errors.New("not a regular file")}
	}
	f, err := e.in.open(e.name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: e.Path, Err: err}
	}
	return f, nil
}

// Walk calls visit, concurrently and in no fixed order, for everything below
// start, which is "." or a folder below root. A folder is visited before what it
// holds. The ignore files above start apply, but start is entered even if they
// ignore it. A folder below start that cannot be read counts as empty.
//
// visit may return [fs.SkipDir] to keep out of a folder, or [fs.SkipAll] to end
// the walk; any other error ends it and is returned.
func Walk(ctx context.Context, root *os.Root, start string, visit func(Entry) error) error {
	start = path.Clean(start)
	parts := strings.Split(start, "/")
	if slices.Contains(parts, ".git") {
		return nil
	}
	h, err := openStart(root, start)
	if err != nil {
		return err
	}
	ignores := outerRules(root.Name())
	prefix := ""
	if start != "." {
		for _, part := range parts {
			if parent, err := openStart(root, path.Clean(prefix)); err == nil {
				ignores = ignores.enter(parent, prefix)
				parent.close()
			}
			prefix += part + "/"
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	w := &walker{visit: visit, done: ctx.Done(), stop: stop, slots: make(chan struct{}, runtime.GOMAXPROCS(0))}
	w.fork(func() { w.list(h, prefix, ignores) })
	w.running.Wait()
	cause := context.Cause(ctx)
	switch {
	case errors.Is(cause, fs.SkipAll):
		return nil
	case w.failed.Load():
		return cause
	}
	return ctx.Err()
}

type walker struct {
	visit   func(Entry) error
	done    <-chan struct{}
	stop    context.CancelCauseFunc
	failed  atomic.Bool
	slots   chan struct{}
	running sync.WaitGroup
}

// fork runs f on an idle processor, or else at once. With no queue, the number
// of open folders is bounded by the tree's depth.
func (w *walker) fork(f func()) {
	select {
	case w.slots <- struct{}{}:
		w.running.Go(func() {
			f()
			<-w.slots
		})
	default:
		f()
	}
}

// list visits a folder's entries, and closes it after the last.
func (w *walker) list(h handle, prefix string, ignores *rules) {
	entries := h.entries()
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == ".gitignore" || e.Name() == ".git" }) {
		ignores = ignores.enter(h, prefix)
	}
	var batches atomic.Int64
	batches.Store(int64(1 + len(entries)/batch))
	run := func(entries []fs.DirEntry) {
		w.visitAll(h, prefix, ignores, entries)
		if batches.Add(-1) == 0 {
			h.close()
		}
	}
	for ; len(entries) >= batch; entries = entries[batch:] {
		some := entries[:batch]
		w.fork(func() { run(some) })
	}
	run(entries)
}

func (w *walker) visitAll(h handle, prefix string, ignores *rules, entries []fs.DirEntry) {
	for _, d := range entries {
		select {
		case <-w.done:
			return
		default:
		}
		if d.Name() == ".git" {
			continue
		}
		e := Entry{Path: prefix + d.Name(), Type: d.Type(), in: h, name: d.Name()}
		e.Ignored = ignores.match(e.Path, e.name, d.IsDir())
		err := w.visit(e)
		switch {
		case err != nil && !errors.Is(err, fs.SkipDir):
			w.failed.Store(true)
			w.stop(err)
		case err == nil && d.IsDir() && !e.Ignored:
			if sub, err := h.folder(e.name); err == nil {
				below := e.Path + "/"
				w.fork(func() { w.list(sub, below, ignores) })
			}
		}
	}
}
