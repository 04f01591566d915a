// Package brief tells a model, in its first message, what it would otherwise
// spend a turn to learn: how the workspace is laid out, what is uncommitted, and
// where the names in the task are defined. Its work is bounded at any size.
package brief

import (
	"context"
	"os"
	"strings"
	"sync"
	"unicode"

	"github.com/helixcoder/helix/internal/base/text"
)

// The bytes of each part. With their headings they stay under 3 KB.
const (
	maxLayout      = 1200
	maxDefinitions = 900
	maxStatus      = 500
)

// Workspace is a folder to be described.
type Workspace struct {
	Dir string
	// Withheld keeps a path out of the brief.
	Withheld func(path string) bool
}

// Write returns the brief for a task, or "" if there is nothing to say.
func (w Workspace) Write(ctx context.Context, task string, status *Status) string {
	root, err := os.OpenRoot(w.Dir)
	if err != nil {
		return ""
	}
	defer root.Close()
	var definitions string
	var searching sync.WaitGroup
	searching.Go(func() { definitions = w.definitions(ctx, root, task) })
	layout := w.layout(ctx, root)
	searching.Wait()

	brief := section("Files:\n", layout) + section("Named in the task:\n", definitions) + section("", status.early(ctx, w))
	if brief == "" {
		return ""
	}
	return "<workspace>\n" + brief + "</workspace>\n\n"
}

func section(heading, body string) string {
	if body == "" {
		return ""
	}
	return heading + body
}

// linesWithin joins as many of the first lines as fit.
func linesWithin(limit int, lines []string) string {
	var out strings.Builder
	for _, line := range lines {
		if out.Len()+len(line) >= limit {
			break
		}
		out.WriteString(line + "\n")
	}
	return out.String()
}

// shown keeps a name from the repository on its line, and apart from its neighbours.
func shown(name string) string {
	if strings.ContainsFunc(name, unicode.IsSpace) || strings.ContainsAny(name, "<>") {
		return `"` + strings.NewReplacer("<", "‹", ">", "›").Replace(text.Line(name, 200)) + `"`
	}
	return text.Line(name, 200)
}
