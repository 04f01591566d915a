// Package verify runs a workspace's tests and decides a run's verdict from what
// they show. docs/verdicts.md gives the rules.
package verify

import (
	"cmp"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
)

const (
	defaultTimeout = 10 * time.Minute
	maxRemembered  = 64
)

// Config says how a workspace is tested.
type Config struct {
	Workspace       string
	Test, QuickTest string // command lines; QuickTest may be empty
	TestReport      string // a glob of the JUnit files that Test writes; may be empty
	Timeout         time.Duration
	MayChange       []string // patterns of tests and files whose originals may fail or go

	NoBaseline, AllowTestEdits, KnownFailures bool
	// AllowNet means that two runs of the tests could meet outside the sandbox.
	AllowNet bool

	Sandbox  *sandbox.Sandbox
	Store    *snapshot.Store
	Redactor *redact.Redactor
}

// Suite is a workspace's tests. It remembers their results from one run of a
// session to the next, so that no tree is tested twice.
type Suite struct {
	config      Config
	test, quick []string
	mayChange   waivers

	mu     sync.Mutex
	memory map[string]*outcome // by job and tree
	// outputs has the files that changed while the tests ran: true of those that the command writes.
	outputs map[string]bool
	made    map[string]bool // the outputs that it created
}

// New checks the commands. An error is bad usage.
func New(c Config) (*Suite, error) {
	if c.Redactor == nil {
		c.Redactor = redact.New()
	}
	c.Timeout = cmp.Or(c.Timeout, defaultTimeout)
	s := &Suite{config: c, mayChange: newWaivers(c.MayChange), memory: map[string]*outcome{}, outputs: map[string]bool{}, made: map[string]bool{}}
	var err error
	s.test, err = s.split("--test", c.Test)
	if err == nil && c.QuickTest != "" {
		s.quick, err = s.split("--quick-test", c.QuickTest)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Suite) split(flag, command string) ([]string, error) {
	argv, err := shell.Split(command)
	if err == nil {
		err = s.config.Sandbox.LookPath(argv[0])
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return argv, nil
}

func (s *Suite) recall(key string) *outcome {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.memory[key]
}

func (s *Suite) remember(key string, o *outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.memory) >= maxRemembered {
		clear(s.memory)
	}
	s.memory[key] = o
}

func (s *Suite) forget(stale func(*outcome) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.memory, func(_ string, o *outcome) bool { return stale(o) })
}

// takeAsOutput reports whether a change during a run of the tests is the command's
// own. A person may have saved the file instead, so that is believed only of new
// files and of those that changed in an earlier run too, and never of source.
// It is certain only of a file that the command created.
func (s *Suite) takeAsOutput(c snapshot.Change) (believed, certain bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, changedEarlier := s.outputs[c.Path]
	isSource := toolchain.IsSource(c.Path) || toolchain.IsTestSetting(c.Path)
	s.outputs[c.Path] = !isSource && (c.Added || changedEarlier)
	s.made[c.Path] = s.made[c.Path] || c.Added && !isSource
	return s.outputs[c.Path], s.made[c.Path]
}

func (s *Suite) isOutput(name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.outputs[name]
}
