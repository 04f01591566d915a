package demo

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/protocol"
)

// Sample is a copy of the sample project, with a state folder of its own, so
// that the demo reads no config and leaves nothing behind.
type Sample struct {
	Env      *config.Env
	Options  protocol.Options
	Warnings []string

	state, project string
}

// Open sets the demo up, with those of the options that it can follow.
func Open(env *config.Env, o protocol.Options) (*Sample, error) {
	if err := config.CheckBaseURL(o.BaseURL, o.Provider); err != nil {
		return nil, err
	}
	s := &Sample{}
	for _, own := range []*string{&o.Provider, &o.Model, &o.BaseURL, &o.Prices, &o.MCPConfig, &o.Test, &o.QuickTest, &o.Format} {
		if *own != "" {
			s.Warnings = []string{"the demo has its own model and tests: add --workspace DIR to use yours"}
		}
		*own = ""
	}
	o.Effort = ""
	o.Escalate = nil
	o.AllowExec = false
	if !o.NoTest && !o.ReadOnly {
		o.Test = Test
	}
	s.Options = o
	if err := s.write(); err != nil {
		return nil, errors.Join(fmt.Errorf("the demo needs a temporary folder: set TMPDIR (%w)", err), s.Close())
	}
	s.Env = env.WithHome(s.state)
	return s, nil
}

func (s *Sample) write() (err error) {
	s.state, err = os.MkdirTemp("", "helix-state-")
	if err != nil {
		return err
	}
	s.project, err = os.MkdirTemp("", "helix-demo-")
	if err != nil {
		return err
	}
	s.Options.Workspace = disk.Resolve(s.project)
	return errors.Join(
		os.WriteFile(filepath.Join(s.project, File), []byte(source), 0o644),
		os.WriteFile(filepath.Join(s.project, "test.sh"), []byte(tests), 0o644))
}

// Close removes the project and the state.
func (s *Sample) Close() error {
	return errors.Join(os.RemoveAll(s.project), os.RemoveAll(s.state))
}
