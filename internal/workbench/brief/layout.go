package brief

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/walk"
)

const (
	maxFolders = 40  // that are opened
	maxEntries = 500 // that are looked at in one folder
	maxLine    = 480 // bytes
	// largeFile is the size from which a model does better to read a part.
	largeFile = 10 << 10
)

// folder is what one folder holds, as the layout shows it.
type folder struct {
	path           string
	folders, files []string
	cut            bool // it holds more
}

// layout has a line for each folder, the nearest first.
func (w Workspace) layout(ctx context.Context, root *os.Root) string {
	var lines []string
	size := 0
	queue := []string{"."}
	for opened := 0; len(queue) > 0 && opened < maxFolders && size < maxLayout; opened++ {
		f := w.list(ctx, root, queue[0])
		queue = queue[1:]
		// A chain such as src/main/java takes no lines of its own.
		if f.path != "." && len(f.files) == 0 && len(f.folders) == 1 {
			queue = slices.Insert(queue, 0, path.Join(f.path, f.folders[0]))
			continue
		}
		for _, name := range f.folders {
			if !strings.HasPrefix(name, ".") {
				queue = append(queue, path.Join(f.path, name))
			}
		}
		if line := f.line(); line != "" {
			lines = append(lines, line)
			size += len(line)
		}
	}
	return linesWithin(maxLayout, lines)
}

func (w Workspace) list(ctx context.Context, root *os.Root, dir string) folder {
	f := folder{path: dir}
	var mu sync.Mutex
	_ = walk.Walk(ctx, root, dir, func(e walk.Entry) error { // what cannot be read is left out
		mu.Lock()
		defer mu.Unlock()
		name := path.Base(e.Path)
		switch {
		case len(f.folders)+len(f.files) == maxEntries:
			f.cut = true
			return fs.SkipAll
		case e.Ignored || w.Withheld(e.Path):
		case e.Type.IsDir():
			f.folders = append(f.folders, name)
		default:
			f.files = append(f.files, shown(name)+sizeNote(e))
		}
		if e.Type.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
	slices.SortFunc(f.folders, visibleFirst)
	slices.SortFunc(f.files, visibleFirst)
	return f
}

func sizeNote(e walk.Entry) string {
	if stat, err := e.Stat(); err == nil && stat.Size >= largeFile {
		return fmt.Sprintf("(%dK)", stat.Size>>10)
	}
	return ""
}

// visibleFirst has dot files be the ones that a long line loses.
func visibleFirst(a, b string) int {
	return strings.Compare(strings.Replace(a[:1], ".", "\xff", 1)+a[1:], strings.Replace(b[:1], ".", "\xff", 1)+b[1:])
}

func (f folder) line() string {
	var names []string
	for _, name := range f.folders {
		names = append(names, shown(name)+"/")
	}
	names = append(names, f.files...)
	if len(names) == 0 {
		return ""
	}
	line := shown(f.path) + "/:"
	for len(names) > 0 && len(line)+len(names[0]) < maxLine {
		line += " " + names[0]
		names = names[1:]
	}
	switch {
	case f.cut:
		line += " and many more"
	case len(names) > 0:
		line += fmt.Sprintf(" and %d more", len(names))
	}
	return line
}
