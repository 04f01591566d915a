package fs

import "github.com/helixcoder/helix/helm"

// Paths returns the paths that a call of one of these operations names, for a
// floor to judge: as given, and with their links resolved. All are clean and
// relative, with slashes. Another skill's call has none.
func (o *Ops) Paths(req helm.Request) (given, resolved []string, err error) {
	for _, named := range namedPaths(req) {
		p, failure := o.tree.locate(named.name, named.how)
		if failure != nil {
			err = failure
			continue
		}
		given = append(given, p.given)
		resolved = append(resolved, p.real)
	}
	return given, resolved, err
}

// A namedPath is a path in a call's input, and how the operation takes it.
type namedPath struct {
	name string
	how  intent
}

func namedPaths(req helm.Request) []namedPath {
	switch in := req.Input.(type) {
	case ReadInput:
		return []namedPath{{in.Path, existing}}
	case ListInput:
		return []namedPath{{in.Path, existing}}
	case SearchInput:
		return []namedPath{{in.Path, existing}}
	case WriteInput:
		return []namedPath{{in.Path, 0}}
	case EditInput:
		return []namedPath{{in.Path, existing}}
	case PatchInput:
		return []namedPath{{in.Path, existing}}
	case RenameInput:
		return []namedPath{{in.From, existing | itself}, {in.To, itself}}
	case StatInput:
		return []namedPath{{in.Path, existing | itself}}
	case RemoveInput:
		return []namedPath{{in.Path, existing | itself}}
	case MkdirInput:
		return []namedPath{{in.Path, 0}}
	}
	return nil
}

// Change is what a call would do to a file's content.
type Change struct {
	Path string // links resolved
	// Before and After are the file's text, not redacted. They are empty where
	// there is no file, or it is binary.
	Before, After string
	// Version is that of the file now, or "" if there is none.
	Version string
	// Size is that of the file now, in bytes.
	Size int64
	// Removed says that the file would be deleted.
	Removed bool
}

// Preview returns the change that a call would make now, for whoever is asked
// about it, or the error that the call would end in. It is nil for a call that
// changes no file's content.
func (o *Ops) Preview(req helm.Request) (*Change, error) {
	switch in := req.Input.(type) {
	case drafter:
		d, err := in.draft(o.tree)
		if err != nil {
			return nil, err
		}
		c := &Change{Path: d.Path, Before: d.before, After: d.after}
		if d.old.info != nil {
			c.Version = version(d.old.data)
			c.Size = d.old.info.Size()
		}
		return c, nil
	case RemoveInput:
		return o.tree.previewRemoval(in.Path)
	}
	return nil, nil
}

func (t *tree) previewRemoval(name string) (*Change, error) {
	e, err := t.removable(name)
	if err != nil || e.Kind != KindFile {
		return nil, err
	}
	c := &Change{Path: e.Path, Removed: true}
	if f, err := t.load(e.Path); err == nil { // a file need not be readable to be deleted
		doc, _ := decode(f.data)
		c.Before = doc.text
		c.Version = version(f.data)
		c.Size = f.info.Size()
	}
	return c, nil
}
