package snapshot

import (
	"errors"
	"fmt"
	"path"

	"github.com/helixcoder/helix/internal/workspace/checkout"
)

// keepStranded keeps what was taken away if it may have come from a file that
// did not come back, as when the run renamed that file and its old name is taken.
func (v *reversal) keepStranded(p plan) {
	stranded := map[digest]bool{}
	suspectAll := false
	for _, e := range p.edits {
		if e.Before.isFile() && v.fates[string(e.Path)] != nil {
			stranded[e.Before.Hash] = true
			// After a mere failure, the next undo brings it back.
			lasting := errors.Is(v.fates[string(e.Path)], errConflict)
			suspectAll = suspectAll || lasting && (p.commanded || !e.After.isFile())
		}
	}
	for _, e := range p.edits {
		name := string(e.Path)
		taken := e.After.isFile() && v.fates[name] == nil && v.changes > 0
		if taken && (suspectAll || stranded[e.After.Hash]) && v.isStored(e) {
			v.fates[name] = v.keep(e)
		}
	}
}

// keep copies a file, as the run left it, to a folder that ignores itself.
func (v *reversal) keep(e edit) error {
	if e.After.isLink() {
		return nil
	}
	data, err := v.content(string(e.Path), e.After)
	if err != nil {
		return err
	}
	if v.kept == "" {
		v.kept, err = checkout.NewKeptFolder(v.root)
		if err != nil {
			return err
		}
	}
	name := path.Join(v.kept, string(e.Path))
	if there := v.look(name); there.exists() && there != e.After { // from another run
		name = fmt.Sprintf("%s.%x", name, e.After.Hash[:4])
	}
	if err := v.root.MkdirAll(path.Dir(name), 0o777); err != nil {
		return err
	}
	return write(v.root, name, data, e.After.Mode)
}
