package agent

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/base/walk"
)

const (
	maxInstructions = 64 << 10  // bytes of one file that the model is given
	maxWithImports  = 256 << 10 // bytes of one folder's, after which it imports no more
	maxImportDepth  = 5
)

// Instructions are a repository's own: AGENTS.md, or else CLAUDE.md, in each
// folder, with the files that they import.
type Instructions struct {
	// Root returns those of the workspace and of the folders above it in its
	// repository. They are read once in a session, since they are part of the
	// cached prefix of every request.
	Root func() string

	workspace string
	top       string // of the repository, or else the workspace
	withheld  func(path string) bool
	warn      func(message string)
	told      map[string]bool // by folder
	given     map[string]bool // by file, links resolved
	inRoot    map[string]bool // those of given that Root holds
}

// NewInstructions reads no file yet. withheld keeps files from the model.
func NewInstructions(workspace string, withheld func(path string) bool, warn func(message string)) *Instructions {
	top, _ := walk.Repository(workspace)
	in := &Instructions{
		workspace: workspace, top: cmp.Or(top, workspace), withheld: withheld, warn: warn,
		told: map[string]bool{}, given: map[string]bool{},
	}
	in.Root = sync.OnceValue(in.readRoot)
	return in
}

// ReplaceRoot gives the model the text of a file in place of Root, with imports as
// from the top of the workspace. An empty file leaves it with no instructions.
func (in *Instructions) ReplaceRoot(file string) error {
	content, err := text.ReadFile(file, maxInstructions)
	if err != nil {
		return fmt.Errorf("--instructions: %w", err)
	}
	content = strings.TrimSpace(text.Clean(content))
	in.Root = sync.OnceValue(func() string {
		if content == "" {
			return ""
		}
		var out strings.Builder
		fmt.Fprintf(&out, "\n\nThe instructions for this repository:\n\n%s\n", content)
		in.giveImports(&out, content, filepath.Join(in.workspace, filepath.Base(file)), 0)
		in.inRoot = maps.Clone(in.given)
		return out.String()
	})
	return nil
}

func (in *Instructions) readRoot() string {
	dirs := []string{in.workspace}
	for dirs[0] != in.top {
		dirs = slices.Insert(dirs, 0, filepath.Dir(dirs[0]))
	}
	var found strings.Builder
	for _, dir := range dirs {
		found.WriteString(in.readFolder(dir))
	}
	in.inRoot = maps.Clone(in.given)
	return found.String()
}

// Nested returns the instructions of the folders on the way to paths, outermost
// first, that the model has not been given yet.
func (in *Instructions) Nested(paths []string) string {
	var found strings.Builder
	for _, touched := range paths {
		dir := "."
		for part := range strings.SplitSeq(touched, "/") {
			dir = path.Join(dir, part)
			if dir != "." && !in.told[dir] {
				in.told[dir] = true
				found.WriteString(in.readFolder(filepath.Join(in.workspace, dir)))
			}
		}
	}
	return found.String()
}

// Forget has nested instructions given again, since a compaction may lose them.
func (in *Instructions) Forget() {
	clear(in.told)
	maps.DeleteFunc(in.given, func(file string, _ bool) bool { return !in.inRoot[file] })
}

// fork returns instructions for another conversation, which has been given only Root.
func (in *Instructions) fork() *Instructions {
	forked := *in
	forked.told = map[string]bool{}
	forked.given = map[string]bool{}
	maps.Copy(forked.given, in.inRoot)
	return &forked
}

func (in *Instructions) readFolder(dir string) string {
	for _, name := range []string{"AGENTS.md", "CLAUDE.md"} {
		file := filepath.Join(dir, name)
		if !isFile(file) || !in.mayRead(file, file) {
			continue
		}
		heading := "The repository's instructions for the files beside and below " + relative(in.workspace, file)
		if !disk.Within(in.workspace, file) {
			heading += " (you work in " + relative(dir, in.workspace) + ", and your paths start there)"
		}
		var out strings.Builder
		in.give(&out, file, heading, 0)
		return out.String()
	}
	return ""
}

// give adds a file that may be read to out, and after it the files that it imports.
func (in *Instructions) give(out *strings.Builder, file, heading string, depth int) {
	target := disk.Resolve(file)
	if in.given[target] {
		return
	}
	in.given[target] = true
	content, err := in.read(target)
	if err != nil {
		in.warn(fmt.Sprintf("%s is not given to the model: %v", relative(in.workspace, file), err))
		return
	}
	fmt.Fprintf(out, "\n\n%s:\n\n%s\n", heading, content)
	in.giveImports(out, content, target, depth)
}

func (in *Instructions) giveImports(out *strings.Builder, content, file string, depth int) {
	home, _ := os.UserHomeDir()
	for _, name := range importsIn(content) {
		imported := disk.Abs(name, filepath.Dir(file), home)
		leaveOut := func(why string) {
			in.warn(fmt.Sprintf("%s imports %s, which is left out: %s", relative(in.workspace, file), name, why))
		}
		switch {
		case in.given[disk.Resolve(imported)]:
		case !isFile(imported):
			// Other words after an @ are most often people or packages.
			if strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") {
				leaveOut("there is no such file")
			}
		case !in.mayRead(imported, file):
			leaveOut("the model may not read it")
		case depth == maxImportDepth || out.Len() >= maxWithImports:
			leaveOut(fmt.Sprintf("imports may go %d deep, and add up to %s", maxImportDepth, text.Size(maxWithImports)))
		default:
			in.give(out, imported, "They import "+relative(in.workspace, imported), depth+1)
		}
	}
}

// mayRead reports whether the file from may bring in file, as an import or by
// being a link. What is in the workspace, the model could have written, so that
// leads only to files that the model could read itself.
func (in *Instructions) mayRead(file, from string) bool {
	bound := in.top
	if disk.Within(in.workspace, from) {
		bound = in.workspace
	}
	target := disk.Resolve(file)
	return disk.Within(bound, target) && !in.isWithheld(file) && !in.isWithheld(target)
}

// isWithheld applies the workspace's rules to a file above it as from the repository's top.
func (in *Instructions) isWithheld(file string) bool {
	if disk.Within(in.workspace, file) {
		return in.withheld(relative(in.workspace, file))
	}
	return in.withheld(relative(in.top, file))
}

func (in *Instructions) read(target string) (string, error) {
	file, err := os.OpenInRoot(in.top, relative(in.top, target))
	if err != nil {
		return "", err
	}
	defer file.Close()
	// Enough to see that UTF-16 text is too long.
	data, err := io.ReadAll(io.LimitReader(file, 4*maxInstructions))
	content := text.Decode(data)
	if strings.ContainsRune(content, 0) {
		return "", errors.New("it is not text")
	}
	if len(content) > maxInstructions {
		in.warn(fmt.Sprintf("%s is longer than %s: the model is given only its start", relative(in.workspace, target), text.Size(maxInstructions)))
		content = text.Head(content, maxInstructions) + "\n[The rest was cut.]"
	}
	return strings.TrimSpace(text.Clean(content)), err
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

func relative(base, path string) string {
	rel, _ := filepath.Rel(base, path) // both are absolute
	return filepath.ToSlash(rel)
}
