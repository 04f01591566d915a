package tools

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/disk"
)

// Dependencies says what may be read outside the workspace. Its paths are absolute.
type Dependencies struct {
	Folders []string
	// Withheld are the places in them that may not.
	Withheld []string
}

// outside is the whole file system, with all but the dependencies withheld. No
// tool that writes can reach it.
type outside struct {
	tree
	Dependencies
}

// openOutside returns nil if there is nothing to read there.
func (b *Box) openOutside() *outside {
	o := &outside{Dependencies: b.config.Dependencies()}
	if len(o.Folders) == 0 {
		return nil
	}
	root, err := os.OpenRoot("/")
	if err != nil {
		return nil
	}
	withhold := func(path string) bool {
		below, readable := o.below("/" + path)
		return !readable || b.config.Policy.Withheld(below)
	}
	o.tree = b.newTree(root, withhold, maxPage)
	o.top = "/"
	b.opened = append(b.opened, root)
	return o
}

// below returns a readable path as seen from its folder of dependencies.
func (o *outside) below(path string) (rel string, readable bool) {
	holdsPath := func(folder string) bool { return disk.Within(folder, path) }
	i := slices.IndexFunc(o.Folders, holdsPath)
	if i < 0 || slices.ContainsFunc(o.Withheld, holdsPath) {
		return "", false
	}
	return strings.TrimPrefix(path[len(o.Folders[i]):], "/"), true
}

// touchesForReading is for the tools that may also read the dependencies' source.
func touchesForReading[In any](c *call, _ In) (reach, error) {
	r, err := c.namedFiles()
	r.tree = c.Box.tree
	if c.inScript {
		r.tree = c.Box.wholeFiles()
	}
	if !errors.Is(err, fs.ErrOutside) {
		return r, err
	}
	o := c.Box.outside()
	if o == nil {
		return r, err
	}
	if _, targets, err := o.files.Paths(c.request); err == nil {
		if _, readable := o.below("/" + targets[0]); readable {
			return reach{tree: o.tree}, nil
		}
	}
	return r, fmt.Errorf("%w, and not in its dependencies' source (%s)", err, strings.Join(o.Folders, ", "))
}
