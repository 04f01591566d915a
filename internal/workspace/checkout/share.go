package checkout

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/internal/toolchain"
)

// Skipped reports whether an entry is no part of a project's source. A few
// folders are not, even where no ignore file names them.
func Skipped(e walk.Entry) bool {
	if e.Type.IsDir() {
		return e.Ignored || toolchain.IsNeverSource(e.Path)
	}
	return e.Ignored || !e.Type.IsRegular() && e.Type&fs.ModeSymlink == 0
}

// Shares reports whether a path, relative to the workspace, lies in the shared dependencies.
func (c *Copy) Shares(name string) bool {
	file := filepath.Join(c.original, name)
	return slices.ContainsFunc(c.Expose, func(dir string) bool { return disk.Within(dir, file) })
}

// shareDependencies makes the original's installed dependencies usable in the
// copy. It calls other, concurrently, for all else that it finds on the way.
func (c *Copy) shareDependencies(ctx context.Context, other func(walk.Entry) error) error {
	var mu sync.Mutex
	var found []string
	visit := func(e walk.Entry) error {
		if !e.Type.IsDir() {
			return other(e)
		}
		dir := filepath.Join(c.original, e.Path)
		// A virtual environment often ignores itself, from the inside.
		if Skipped(e) && toolchain.IsDependencies(dir) || toolchain.IsVirtualEnv(dir) {
			mu.Lock()
			defer mu.Unlock()
			found = append(found, dir)
			return fs.SkipDir
		}
		if err := other(e); err != nil || !Skipped(e) {
			return err
		}
		return fs.SkipDir
	}
	if err := inRoot(c.original, func(root *os.Root) error { return walk.Walk(ctx, root, ".", visit) }); err != nil {
		return err
	}
	slices.Sort(found)
	for _, dir := range found {
		if !c.hasRoomFor(dir) {
			continue
		}
		if err := c.mirror(dir); err != nil {
			return fmt.Errorf("cannot share %s: %w", dir, err)
		}
		c.Expose = append(c.Expose, dir)
	}
	c.CopyNeeds = toolchain.Copy{Original: c.original, Dir: c.Dir, Dependencies: c.Expose}.Needs()
	for _, name := range toolchain.SelfWriting(c.Dir) {
		if err := c.unshare(ctx, disk.Resolve(filepath.Join(c.original, name))); err != nil {
			return fmt.Errorf("cannot copy %s: %w", name, err)
		}
	}
	return c.addPrebuilt(ctx)
}

// unshare gives the copy its own version of a folder among the shared dependencies.
func (c *Copy) unshare(ctx context.Context, dir string) error {
	i := slices.IndexFunc(c.Expose, func(shared string) bool { return disk.Within(shared, dir) })
	if i < 0 || !disk.Exists(dir) {
		return nil
	}
	at := c.Expose[i]
	for part := range strings.SplitSeq(strings.TrimPrefix(dir, at+string(filepath.Separator)), string(filepath.Separator)) {
		at = filepath.Join(at, part)
		if _, err := os.Readlink(c.place(at)); err != nil {
			continue // it is mirrored already
		}
		if err := os.Remove(c.place(at)); err != nil {
			return err
		}
		if at == dir {
			return copyTree(ctx, dir, c.place(dir), c.add)
		}
		if err := c.mirror(at); err != nil {
			return err
		}
	}
	return nil
}

// hasRoomFor is false in the copy of a commit that has the folder, or no place for it.
func (c *Copy) hasRoomFor(dir string) bool {
	parent := filepath.Dir(c.place(dir))
	return !disk.Exists(c.place(dir)) && disk.Exists(parent) && disk.Within(c.Dir, disk.Resolve(parent))
}

// mirror makes a real folder of links, not one link: tools can then keep their
// caches in it, "name/" in an ignore file still matches, and the links by which
// a monorepo installs its own packages lead to the copy's.
func (c *Copy) mirror(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if err := os.Mkdir(c.place(dir), 0o755); err != nil {
		return err
	}
	for _, e := range entries {
		name := e.Name()
		from := filepath.Join(dir, name)
		switch {
		case name == ".cache" || name == ".tmp" || strings.HasPrefix(name, ".vite"):
		case e.Type()&fs.ModeSymlink != 0:
			err = c.addLink(from)
		case e.IsDir() && (name == ".bin" || name[0] == '@'):
			err = c.mirror(from)
		case name == ".gitignore": // git does not follow a link to one
			err = copyEntry(from, c.place(from))
		default:
			err = os.Symlink(from, c.place(from))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
