package snapshot

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/git"
)

// Tree is the workspace at one moment. It holds digests, not content.
type Tree struct {
	// Fingerprint identifies its content. Of what is ignored, it notices only
	// installed dependencies and files that a run changed.
	Fingerprint string
	entries     tree
}

// Look returns the tree as it is now.
func (s *Store) Look(ctx context.Context) (Tree, error) {
	t, err := s.scan(ctx, hashed)
	if err != nil {
		return Tree{}, err
	}
	return Tree{s.fingerprint(t), t}, nil
}

// Fingerprint returns that of the tree as it is now.
func (s *Store) Fingerprint(ctx context.Context) (string, error) {
	t, err := s.Look(ctx)
	return t.Fingerprint, err
}

// Since lists the files that differ from those of an earlier tree, whoever
// changed them. It leaves out what either tree ignores.
func (t Tree) Since(earlier Tree) (changes []Change) {
	if t.Fingerprint == earlier.Fingerprint || t.entries == nil || earlier.entries == nil {
		return nil
	}
	compare := func(name string) {
		before := earlier.entries[name].state()
		after := t.entries[name].state()
		isFile := before.isFile() || after.isFile()
		if before != after && isFile && !t.ignores(name) && !earlier.ignores(name) {
			changes = append(changes, Change{name, !before.isFile(), !after.isFile()})
		}
	}
	for name := range t.entries {
		compare(name)
	}
	for name := range earlier.entries {
		if t.entries[name].grade == absent {
			compare(name)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

func (t Tree) ignores(name string) bool {
	return t.entries[name].grade == ignored || t.entries.hides(name)
}

// Including returns a view of the run that also holds what others did to some
// files after start. The view is never stored, and must not record. lost names
// the files that it leaves out, because nothing kept their earlier content.
func (r *Run) Including(ctx context.Context, start Tree, changes []Change) (view *Run, lost []string) {
	r.mu.Lock()
	view = &Run{store: r.store, edits: maps.Clone(r.edits)}
	r.mu.Unlock()
	for _, c := range changes {
		before := start.entries[c.Path].state()
		own, edited := view.edits[c.Path]
		if edited && own.Before == before && own.After == r.store.look(c.Path) {
			continue
		}
		kept := r.store.ensureStored(ctx, c.Path, start.entries[c.Path])
		if editedBeforeStart := edited && own.After == before; editedBeforeStart {
			before = own.Before
		}
		if !kept || view.compareWith(c.Path, before) != nil {
			lost = append(lost, c.Path)
		}
	}
	return view, lost
}

// ensureStored reports whether an entry's content is stored, and takes it from git's index if not.
func (s *Store) ensureStored(ctx context.Context, name string, e entry) bool {
	if !e.state().isFile() || s.objects.has(e.hash, e.Size) {
		return true
	}
	content, err := git.Repo{Dir: s.workspace}.Output(ctx, "cat-file", "blob", ":0:./"+name)
	return err == nil && sha256.Sum256(content) == e.hash && s.objects.put(e.hash, content) == nil
}

// compareWith makes a view's edit of a file the step from before to what is on disk.
func (r *Run) compareWith(name string, before state) error {
	now, err := r.store.capture(name, stored)
	if err != nil {
		return err
	}
	if now.opaque() {
		return errUnread
	}
	r.apply(edit{Path: rawPath(name), Before: before, After: now.state()})
	return nil
}
