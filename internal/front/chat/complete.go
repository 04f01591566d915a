package chat

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/internal/front/render"
)

const (
	maxChoices = 6
	maxPaths   = 200_000
)

// completion is the menu of commands or paths that fit the word before the cursor.
type completion struct {
	word    string
	choices []string
	chosen  int

	paths        []string // shortest first; a folder ends in a slash
	commandFiles []command
	// Each is loaded when it is first needed, and again once files may have changed.
	pathsLoaded, commandFilesLoaded bool
}

func (c *completion) wantsPaths() bool { return strings.HasPrefix(c.word, "@") && !c.pathsLoaded }

func (c *completion) wantsCommandFiles() bool {
	return strings.HasPrefix(c.word, "/") && !c.commandFilesLoaded
}

func (c *completion) forgetFiles() {
	c.pathsLoaded = false
	c.commandFilesLoaded = false
}

func (c *completion) allCommands() []command { return append(commands(), c.commandFiles...) }

// describe says what a command of the menu takes and does.
func (c *completion) describe(name string) string {
	for _, command := range c.allCommands() {
		if command.name == name {
			return strings.TrimSpace(command.argument + "  " + command.help)
		}
	}
	return ""
}

func (e *editor) suggest() {
	before := e.beforeCursor()
	e.word = before[strings.LastIndexByte(before, ' ')+1:]
	e.choices = nil
	e.chosen = 0
	if query, ok := strings.CutPrefix(e.word, "@"); ok {
		e.choices = matchPaths(e.paths, query)
	} else if strings.HasPrefix(e.word, "/") && e.word == e.area.Value() {
		e.choices = matchCommands(e.allCommands(), e.word)
	}
}

// pressInMenu reports whether the menu has used the key.
func (e *editor) pressInMenu(key string) bool {
	n := len(e.choices)
	switch {
	case n == 0:
		return false
	case key == "up":
		e.chosen = (e.chosen + n - 1) % n
	case key == "down":
		e.chosen = (e.chosen + 1) % n
	case key == "esc":
		e.choices = nil
	case key == "tab", key == "enter" && e.choices[e.chosen] != e.word:
		choice := e.choices[e.chosen]
		if strings.Contains(choice, " ") {
			choice = `@"` + choice[1:] + `"`
		}
		if !strings.HasSuffix(choice, "/") {
			choice += " "
		}
		e.replace(e.word, choice)
		e.suggest()
	default:
		return false
	}
	return true
}

// matchCommands puts the very name first, so that Enter sends it. A command in a
// folder is found by its last name too.
func matchCommands(all []command, word string) (names []string) {
	for _, c := range all {
		if c.name == word {
			names = slices.Insert(names, 0, c.name)
		} else if strings.HasPrefix(c.name, word) || strings.Contains(c.name, ":"+word[1:]) {
			names = append(names, c.name)
		}
	}
	return names
}

// matchPaths prefers paths that start with the query, then names that do, then paths that hold it.
func matchPaths(paths []string, query string) []string {
	var ranks [3][]string
	query = strings.ToLower(query)
	for _, p := range paths {
		rank := 2
		lower := strings.ToLower(p)
		switch {
		case !strings.Contains(lower, query):
			continue
		case strings.HasPrefix(lower, query):
			rank = 0
		case strings.HasPrefix(path.Base(lower), query):
			rank = 1
		}
		if len(ranks[rank]) < maxChoices {
			ranks[rank] = append(ranks[rank], "@"+p)
		}
	}
	all := slices.Concat(ranks[:]...)
	return all[:min(len(all), maxChoices)]
}

func (m *model) loadPaths() {
	m.editor.pathsLoaded = true
	workspace := m.session.Workspace
	m.background(func() reply {
		paths := listPaths(m.ctx, workspace)
		return func() {
			m.editor.paths = paths
			m.editor.suggest()
		}
	})
}

// listPaths returns as much as it can read of what git does not ignore.
func listPaths(ctx context.Context, workspace string) (paths []string) {
	root, err := os.OpenRoot(workspace)
	if err != nil {
		return nil
	}
	defer root.Close()
	var mu sync.Mutex
	_ = walk.Walk(ctx, root, ".", func(entry walk.Entry) error {
		mu.Lock()
		defer mu.Unlock()
		switch {
		case len(paths) == maxPaths:
			return fs.SkipAll
		case entry.Ignored, render.Name(entry.Path) != entry.Path: // or it could not be shown as it is
		case entry.Type.IsDir():
			paths = append(paths, entry.Path+"/")
		default:
			paths = append(paths, entry.Path)
		}
		return nil
	})
	slices.SortFunc(paths, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	return paths
}
