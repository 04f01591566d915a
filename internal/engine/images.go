package engine

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/picture"
	"github.com/helixcoder/helix/protocol"
)

// startRun holds a run's images to the same ceiling as a session's.
func (e *Engine) startRun(s *session, p protocol.RunStart) (protocol.RunRef, error) {
	var sources []string
	if p.Image != nil {
		sources = *p.Image
		if _, err := e.underCeiling(protocol.Options{Image: sources}); err != nil {
			return protocol.RunRef{}, err
		}
	}
	images, err := s.loadImages(sources)
	if err != nil {
		return protocol.RunRef{}, coded(err, protocol.CodeInvalidParams)
	}
	return s.run(p, images)
}

// loadImages reads a prompt's images, unless one is a file that the model may not read.
func (s *session) loadImages(sources []string) ([]model.Image, error) {
	sources = s.env.WithAbsolutePaths(protocol.Options{Image: sources}).Image
	for _, source := range sources {
		if !picture.IsInline(source) && s.withholds(source) {
			return nil, fmt.Errorf("the image %q may not be read, by a deny rule or the floor: leave it out", source)
		}
	}
	return picture.Load(sources)
}

// withholds judges a file by its own name, and by that of the file that it links to.
func (s *session) withholds(file string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	named := filepath.Join(disk.Resolve(filepath.Dir(file)), filepath.Base(file))
	return slices.ContainsFunc([]string{file, named, disk.Resolve(file)}, func(path string) bool {
		rel, err := filepath.Rel(s.settings.Workspace, path)
		return err == nil && filepath.IsLocal(rel) && s.bench.Policy.Withheld(filepath.ToSlash(rel))
	})
}
