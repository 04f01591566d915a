// Package fs is the skill that reads, searches and changes the files below one
// folder. It reaches them through an [os.Root], so no path or link leads out.
//
// Paths are relative to the root; an absolute path inside it works too. Text is
// read and given as UTF-8 with LF line endings, whatever the file holds. A change
// is atomic, and keeps the file's encoding, BOM, line endings, mode and symbolic
// links. Lists and searches leave out .git and what git would ignore.
//
// A file that is neither UTF-8 nor UTF-16 with a BOM keeps its bytes, and takes no
// new characters beyond ASCII, since nothing says which encoding it is in.
package fs

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/helixcoder/helix/helm"
)

const (
	defaultMaxText = 1 << 20
	maxFile        = 32 << 20 // bytes of a file that is read or changed; a search takes any size
)

// Options adjust the operations. The zero value is ready to use.
type Options struct {
	// Withhold reports whether a file or folder is off limits, given its clean,
	// relative, slash-separated path. It is left out of lists and searches, and
	// no operation takes it, by its own name or through a link.
	Withhold func(path string) bool
	// Redact hides secrets in a file's text before any of it is matched, cut or
	// quoted, so that no part of one gets out. It must keep every line break.
	Redact func(text string) string
	// MaxText is the most bytes that one read returns. The default is 1 MiB.
	MaxText int
}

// Ops are the skill's operations. Those that read default to Allow, the others to Ask.
type Ops struct {
	Read   *helm.Op[ReadInput, Page]
	List   *helm.Op[ListInput, Listing]
	Search *helm.Op[SearchInput, Matches]
	Stat   *helm.Op[StatInput, Info]
	Write  *helm.Op[WriteInput, Written]
	Edit   *helm.Op[EditInput, Written]
	Patch  *helm.Op[PatchInput, Written]
	Remove *helm.Op[RemoveInput, Entry]
	Mkdir  *helm.Op[MkdirInput, Entry]
	Rename *helm.Op[RenameInput, Entry]

	tree *tree
}

// tree is the folder that the operations work on.
type tree struct {
	Options
	root     *os.Root
	dir      string     // absolute, links resolved
	changing sync.Mutex // so that two edits of one file do not lose each other
}

// New returns the operations on root, which must stay open while they are used.
func New(root *os.Root, o Options) *Ops {
	if o.Withhold == nil {
		o.Withhold = func(string) bool { return false }
	}
	if o.Redact == nil {
		o.Redact = func(text string) string { return text }
	}
	o.MaxText = cmp.Or(max(o.MaxText, 0), defaultMaxText)
	dir, _ := filepath.Abs(root.Name())
	t := &tree{Options: o, root: root, dir: followLinks(dir)}
	return &Ops{
		Read:   reader(t.read, "read", "Read a text file, whole or some of its lines", "content", "open", "view", "cat"),
		List:   reader(t.list, "list", "List files and folders, nearest first, or find them by a glob", "directory", "tree", "ls"),
		Search: reader(t.search, "search", "Search the text of files for a regular expression", "grep", "find"),
		Stat:   reader(t.stat, "stat", "Get the kind, size, mode and time of a file or folder", "exists", "info"),
		Write:  writer(t, save[WriteInput], "write", "Create a file, or replace all its content", "save", "new"),
		Edit:   writer(t, save[EditInput], "edit", "Replace a piece of text in a file", "change", "modify"),
		Patch:  writer(t, save[PatchInput], "patch", "Make several edits to a file in one write: replace text, insert or remove lines"),
		Remove: writer(t, (*tree).remove, "remove", "Delete a file, a link or an empty folder"),
		Mkdir:  writer(t, (*tree).mkdir, "mkdir", "Create a folder, and its parents", "directory"),
		Rename: writer(t, (*tree).rename, "rename", "Move a file or folder to a path that is free"),
		tree:   t,
	}
}

// Skill returns the operations as the skill "fs".
func (o *Ops) Skill() helm.Skill {
	return helm.Skill{Name: "fs", Description: "Files and folders", Check: o.check, Ops: []helm.AnyOp{
		o.Read, o.List, o.Search, o.Stat, o.Write, o.Edit, o.Patch, o.Remove, o.Mkdir, o.Rename,
	}}
}

func reader[In, Out any](handler func(context.Context, In) (Out, error), name, description string, tags ...string) *helm.Op[In, Out] {
	return helm.NewOp(helm.Spec{Name: name, Description: description, Tags: tags, Effects: []helm.Effect{helm.Read}, Default: helm.Allow}, handler)
}

func writer[In, Out any](t *tree, change func(*tree, In) (Out, error), name, description string, tags ...string) *helm.Op[In, Out] {
	spec := helm.Spec{Name: name, Description: description, Tags: tags, Effects: []helm.Effect{helm.Write}, Default: helm.Ask}
	return helm.NewOp(spec, func(_ context.Context, in In) (Out, error) {
		t.changing.Lock()
		defer t.changing.Unlock()
		return change(t, in)
	})
}
