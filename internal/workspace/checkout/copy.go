// Package checkout is the one way to copy a workspace. [Current] copies it as it
// stands, for a side run of the tests. A [Source] gives an eval's attempts copies
// that hold nothing of later work, or else puts the workspace itself back.
package checkout

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
)

// Copy is a temporary copy of a workspace, which its maker must remove. The
// original's installed dependencies are linked into it, not copied.
type Copy struct {
	Dir    string
	Expose []string // the folders of dependencies, which commands must be able to read
	toolchain.CopyNeeds

	original string // absolute, with no link in it
	parent   string // holds the copy and its surroundings
	template string // empty unless it is a copy of a [Source]
	release  func()
}

// newCopy makes an empty copy of original, which is top or lies below it. Builds
// take names from folders, so those from top down are kept. Removing the copy
// calls release, and so does a failure.
func newCopy(in *scratch, top, original string, release func()) (*Copy, error) {
	parent, err := os.MkdirTemp(in.dir, "copy-")
	if err != nil {
		release()
		return nil, err
	}
	dir := disk.Moved(original, top, filepath.Join(parent, filepath.Base(top)))
	c := &Copy{Dir: dir, original: original, parent: parent, release: release}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		c.Remove()
		return nil, err
	}
	return c, nil
}

// Parent is the temporary folder that holds the copy and its surroundings.
func (c *Copy) Parent() string { return c.parent }

// Remove deletes the copy.
func (c *Copy) Remove() {
	_ = disk.RemoveAll(c.parent) // closing the scratch folder tries again
	c.release()
}

// Write puts files in place of whatever has their names. A script is executable.
func (c *Copy) Write(files map[string]string) error {
	return inRoot(c.Dir, func(root *os.Root) (err error) {
		for name, content := range files {
			mode := fs.FileMode(0o644)
			if strings.HasPrefix(content, "#!") {
				mode = 0o755
			}
			name = path.Clean(name)
			err = errors.Join(err, root.RemoveAll(name), root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, []byte(content), mode))
		}
		return err
	})
}

// Read returns the content of a file of the copy.
func (c *Copy) Read(name string) (string, error) { return readBelow(c.Dir, name) }

// ReadOriginal returns what a file held when the copy of a [Source] was made.
func (c *Copy) ReadOriginal(name string) (string, error) { return readBelow(c.template, name) }

// readBelow reads only a plain file, since an attempt may have left a link or a pipe in its place.
func readBelow(dir, name string) (content string, err error) {
	err = inRoot(dir, func(root *os.Root) error {
		info, err := root.Lstat(name)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() || info.Size() > maxCopiedBytes {
			return fmt.Errorf("%s is not a plain file of at most %s", name, text.Size(maxCopiedBytes))
		}
		data, err := root.ReadFile(name)
		content = string(data)
		return err
	})
	return content, err
}

// place returns where a path of the original is in the copy.
func (c *Copy) place(file string) string { return disk.Moved(file, c.original, c.Dir) }

// copyTree calls each for src and all below it, with its place in dst.
func copyTree(ctx context.Context, src, dst string, each func(from, to string) error) error {
	return filepath.WalkDir(src, func(from string, _ fs.DirEntry, err error) error {
		if err != nil || ctx.Err() != nil {
			return ctx.Err() // a folder that cannot be listed stays empty
		}
		return each(from, dst+from[len(src):])
	})
}

// copyEntry copies a file or a link, or makes an empty folder. It keeps a file's
// time, by which build tools tell what is up to date.
func copyEntry(from, to string) error {
	info, err := os.Lstat(from)
	switch {
	case err != nil:
		return nil // it has just gone
	case info.IsDir():
		return os.MkdirAll(to, info.Mode().Perm()|0o700)
	case info.Mode()&fs.ModeSymlink != 0:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case !info.Mode().IsRegular():
		return nil
	}
	in, err := os.Open(from)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil // the tests could not read it either
	}
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), os.Chtimes(to, time.Time{}, info.ModTime()))
}

func inRoot(dir string, do func(*os.Root) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return do(root)
}
