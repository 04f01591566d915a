package tools

import (
	"fmt"
	"strings"
	"sync"

	"github.com/helixcoder/helix/helm/skills/fs"
)

// Seen is what one conversation has been shown of each file, which decides what
// it may overwrite. The zero value is ready, and safe for concurrent use.
type Seen struct {
	mu     sync.Mutex
	files  map[string]knownPart
	broken sync.Map // the paths whose syntax its own changes have left broken
}

// A knownPart is how much of which version of a file the model knows.
type knownPart struct {
	version string
	through int // lines from the top, without a gap
	whole   bool
	cut     bool // a line was too long to show
	binary  bool
}

func (s *Seen) get(path string) (part knownPart, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	part, known = s.files[path]
	return part, known
}

func (s *Seen) update(path string, change func(*knownPart)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.files == nil {
		s.files = map[string]knownPart{}
	}
	part := s.files[path]
	change(&part)
	s.files[path] = part
}

// Clear forgets every file, for a conversation that starts afresh.
func (s *Seen) Clear() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = nil
	s.broken.Clear()
}

func (s *Seen) forget(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.files, path)
}

// read notes a page, of whose lines no more than longest bytes were shown.
func (s *Seen) read(p fs.Page, longest int) {
	s.update(p.Path, func(part *knownPart) {
		if part.version != p.Version {
			*part = knownPart{version: p.Version, binary: p.Binary}
		}
		if p.First <= part.through+1 {
			part.through = max(part.through, p.Last)
		}
		for line := range strings.Lines(p.Content) {
			part.cut = part.cut || len(line) > longest
		}
		part.whole = part.whole || part.through == p.Lines
	})
}

func (s *Seen) wrote(w fs.Written) {
	s.update(w.Path, func(part *knownPart) { *part = knownPart{version: w.Version, whole: true} })
}

// edited notes the model's own edit. One to a file that it knew only in part,
// or in an older version, does not make the rest known.
func (s *Seen) edited(c *fs.Change, w fs.Written) {
	if old, _ := s.get(c.Path); old.version == c.Version {
		s.update(c.Path, func(part *knownPart) { *part = knownPart{version: w.Version, whole: old.whole, cut: old.cut} })
	}
}

// requireCurrent refuses a change to a file that was read in another version.
func (s *Seen) requireCurrent(c *fs.Change) error {
	if part, known := s.get(c.Path); known && c.Version != "" && part.version != c.Version {
		return fmt.Errorf("%s has changed since you read it: read it again first", c.Path)
	}
	return nil
}

// requireRead also refuses it if the file was never read.
func (s *Seen) requireRead(c *fs.Change) error {
	if _, known := s.get(c.Path); !known {
		return fmt.Errorf("%s exists, and you have not read it: read it first", c.Path)
	}
	return s.requireCurrent(c)
}

// requireWhole also refuses it unless all of the file was shown.
func (s *Seen) requireWhole(c *fs.Change) error {
	if err := s.requireRead(c); err != nil {
		return err
	}
	part, _ := s.get(c.Path)
	switch {
	case part.binary:
		return fmt.Errorf("%s is binary, so you have not seen what it holds: delete it first if all of it is to go", c.Path)
	case part.cut:
		return fmt.Errorf("%s has a line too long for you to see whole: change it with edit_file, or delete it first if all of it is to go", c.Path)
	case !part.whole:
		return fmt.Errorf("you have read only a part of %s: change it with edit_file, or read all of it first", c.Path)
	}
	return nil
}
