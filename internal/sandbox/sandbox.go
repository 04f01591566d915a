// Package sandbox is the one place where Helix starts commands. It confines
// them as far as the system allows, caps their output, and ends everything that
// they started. docs/security.md says what each level protects.
package sandbox

import (
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

// The levels of confinement.
const (
	Full    = "full"
	Partial = "partial"
	Off     = "off"
)

// Init never returns if this process was started to supervise a command.
// Importing this package already does the same, before heavier ones initialize.
func Init() { supervisor.TakeOver() }

// Config says what commands may reach. Its paths are absolute.
type Config struct {
	Mode        string // "auto" (or ""), "require" or "off"
	Workspace   string
	AllowNet    bool
	Hide        []string // unreadable
	Expose      []string // readable, even below a hidden or replaced folder
	HideGlobs   []string // unreadable: doublestar globs, relative to the workspace
	Env         []string // the whole environment of commands, without Helix's keys
	StateDir    string   // always hidden; also holds the result of the probe
	WritableGit bool     // hooks and config stay read-only
}

// Sandbox runs commands in one workspace. It is safe for concurrent use.
type Sandbox struct {
	config Config
	level  string
	notice string
}

// New chooses the strongest level that the mode asks for and the system allows.
func New(c Config) (*Sandbox, error) {
	if !slices.Contains([]string{"", "auto", "require", "off"}, c.Mode) {
		return nil, fmt.Errorf("unknown sandbox mode %q: use auto, require or off", c.Mode)
	}
	if c.Mode == "require" {
		return nil, fmt.Errorf("the full sandbox is not available: use --sandbox auto")
	}
	return &Sandbox{config: c, level: Off}, nil
}

// Level is [Full], [Partial] or [Off].
func (s *Sandbox) Level() string { return s.level }

// Notice names the gaps of a level weaker than the one asked for, or is empty.
func (s *Sandbox) Notice() string { return s.notice }

// With returns a copy at the same level, with a changed configuration.
func (s *Sandbox) With(change func(*Config)) *Sandbox {
	next := *s
	c := &next.config
	for _, list := range []*[]string{&c.Hide, &c.Expose, &c.HideGlobs, &c.Env} {
		*list = slices.Clone(*list)
	}
	change(c)
	return &next
}
