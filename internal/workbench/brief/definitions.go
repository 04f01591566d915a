package brief

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/base/walk"
	"github.com/helixcoder/helix/internal/toolchain"
)

const (
	// The search ends after this much, so that a large repository starts as quickly as a small one.
	maxVisited     = 6000
	maxSearched    = 16 << 20 // bytes
	maxSourceFile  = 1 << 20  // bytes
	maxPlacesShown = 3        // for one name
)

// A place is where a name is defined. One without lines is a file of that name.
type place struct {
	path        string
	first, last int
	member      bool // a field or variable, which counts only if nothing else has the name
}

// search gathers places from several goroutines.
type search struct {
	names             []string
	visited, searched atomic.Int64

	mu     sync.Mutex
	places map[string][]place
}

// definitions has a line for each name in the task that the workspace defines.
func (w Workspace) definitions(ctx context.Context, root *os.Root, task string) string {
	s := &search{names: namesIn(task), places: map[string][]place{}}
	if len(s.names) == 0 {
		return ""
	}
	_ = walk.Walk(ctx, root, ".", func(e walk.Entry) error { // what cannot be read is left out
		switch {
		case s.visited.Add(1) > maxVisited || s.searched.Load() > maxSearched:
			return fs.SkipAll
		case e.Type.IsDir() && (w.Withheld(e.Path) || toolchain.HoldsPackages(path.Base(e.Path))):
			return fs.SkipDir
		case e.Type.IsRegular() && !e.Ignored && !w.Withheld(e.Path):
			s.look(e)
		}
		return nil
	})
	var lines []string
	for _, name := range s.names {
		if places := s.places[name]; len(places) > 0 {
			lines = append(lines, name+": "+showPlaces(places))
		}
	}
	return linesWithin(maxDefinitions, lines)
}

func (s *search) add(name string, p place) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.places[name] = append(s.places[name], p)
}

func (s *search) look(e walk.Entry) {
	if name := path.Base(e.Path); name != e.Path && slices.Contains(s.names, name) {
		s.add(name, place{path: e.Path})
	}
	if !toolchain.IsSource(e.Path) {
		return
	}
	file, err := e.Open()
	if err != nil {
		return
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxSourceFile))
	s.searched.Add(int64(len(data)))
	present := slices.DeleteFunc(slices.Clone(s.names), func(name string) bool { return !bytes.Contains(data, []byte(name)) })
	if len(present) == 0 {
		return
	}
	lines := strings.Split(text.Decode(data), "\n")
	for i, line := range lines {
		if !slices.ContainsFunc(present, func(name string) bool { return strings.Contains(line, name) }) {
			continue
		}
		if name, member := definedBy(e.Path, line); slices.Contains(present, name) {
			s.add(name, place{path: e.Path, first: i + 1, last: endOfBlock(lines, i) + 1, member: member})
		}
	}
}

func definedBy(file, line string) (name string, member bool) {
	const longest = 500 // a longer line is minified code
	if len(line) > longest {
		return "", false
	}
	if found := toolchain.Declarations(file, []string{line}); len(found) > 0 {
		return found[0].Name, false
	}
	if toolchain.IsTestFile(file) {
		return "", false // its fields and variables are seldom what a task means, and often sample text
	}
	return toolchain.Member(file, line), !strings.HasSuffix(line, "{")
}

// endOfBlock returns the last line of what starts at a line, going by indentation.
func endOfBlock(lines []string, start int) int {
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	end := start
	for i := start + 1; i < len(lines); i++ {
		words := strings.TrimSpace(lines[i])
		if words == "" {
			continue
		}
		continues := strings.ContainsAny(words[:1], "{)]}") || words == "where" || words == "end"
		depth := indent(lines[i]) - indent(lines[start])
		if depth < 0 || depth == 0 && !continues {
			break
		}
		end = i
	}
	return end
}

func showPlaces(places []place) string {
	if slices.ContainsFunc(places, func(p place) bool { return !p.member }) {
		places = slices.DeleteFunc(places, func(p place) bool { return p.member })
	}
	rank := func(p place) int {
		if toolchain.IsTestFile(p.path) {
			return 1
		}
		return 0
	}
	slices.SortFunc(places, func(a, b place) int {
		return cmp.Or(rank(a)-rank(b), strings.Compare(a.path, b.path), a.first-b.first)
	})
	var list []string
	for _, p := range places {
		list = append(list, p.String())
	}
	return text.List(list, maxPlacesShown)
}

func (p place) String() string {
	switch {
	case p.first == 0:
		return shown(p.path)
	case p.last == p.first:
		return fmt.Sprintf("%s:%d", shown(p.path), p.first)
	}
	return fmt.Sprintf("%s:%d-%d", shown(p.path), p.first, p.last)
}
