package agent

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
)

// maxInstructions is how much of one file the model is given.
const maxInstructions = 64 << 10

// Instructions are a repository's own: AGENTS.md, or else CLAUDE.md, in each folder.
type Instructions struct {
	// Root returns those of the top folder. They are read once in a session,
	// since they are part of the cached prefix of every request.
	Root func() string

	workspace string
	withheld  func(path string) bool
	warn      func(message string)
	told      map[string]bool // by folder
}

// NewInstructions reads nothing yet. withheld keeps files from the model.
func NewInstructions(workspace string, withheld func(path string) bool, warn func(message string)) *Instructions {
	in := &Instructions{workspace: workspace, withheld: withheld, warn: warn, told: map[string]bool{}}
	in.Root = sync.OnceValue(func() string { return in.read(".") })
	return in
}

// ReplaceRoot gives the model the text of a file in place of the top folder's
// instructions. An empty file leaves it with none.
func (in *Instructions) ReplaceRoot(file string) error {
	content, err := text.ReadFile(file, maxInstructions)
	if err != nil {
		return fmt.Errorf("--instructions: %w", err)
	}
	root := ""
	if content = strings.TrimSpace(text.Clean(content)); content != "" {
		root = fmt.Sprintf("\n\nThe instructions for this repository:\n\n%s\n", content)
	}
	in.Root = func() string { return root }
	return nil
}

// Nested returns the instructions of the folders on the way to paths, outermost
// first, that the model has not been given yet.
func (in *Instructions) Nested(paths []string) string {
	var found strings.Builder
	for _, touched := range paths {
		dir := "."
		for part := range strings.SplitSeq(touched, "/") {
			if dir = path.Join(dir, part); dir != "." && !in.told[dir] {
				in.told[dir] = true
				found.WriteString(in.read(dir))
			}
		}
	}
	return found.String()
}

// Forget has nested instructions given again, since a compaction may lose them.
func (in *Instructions) Forget() { clear(in.told) }

func (in *Instructions) read(dir string) string {
	for _, name := range []string{path.Join(dir, "AGENTS.md"), path.Join(dir, "CLAUDE.md")} {
		content, ok := in.readFile(name)
		if !ok {
			continue
		}
		if len(content) > maxInstructions {
			in.warn(fmt.Sprintf("%s is longer than %s: the model is given only its start", name, text.Size(maxInstructions)))
			content = text.Head(content, maxInstructions) + "\n[The rest was cut.]"
		}
		return fmt.Sprintf("\n\nThe repository's instructions for the files beside and below %s:\n\n%s\n", name, strings.TrimSpace(text.Clean(content)))
	}
	return ""
}

// readFile follows a link only to a file that the model could read itself.
func (in *Instructions) readFile(name string) (string, bool) {
	full := filepath.Join(in.workspace, name)
	if info, err := os.Stat(full); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	target, err := filepath.Rel(in.workspace, disk.Resolve(full))
	if err != nil || in.withheld(name) || in.withheld(filepath.ToSlash(target)) {
		return "", false
	}
	file, err := os.OpenInRoot(in.workspace, target)
	if err != nil {
		return "", false
	}
	defer file.Close()
	// Enough to see that UTF-16 text is too long.
	data, err := io.ReadAll(io.LimitReader(file, 4*maxInstructions))
	return text.Decode(data), err == nil
}
