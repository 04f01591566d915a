// Package sandbox is the one place where Helix starts commands. It confines
// them as far as the system allows, caps their output, and ends everything that
// they started. docs/security.md says what each level protects.
package sandbox

import (
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/sandbox/supervisor"
	"github.com/helixcoder/helix/internal/toolchain"
)

// The levels of confinement.
const (
	Full    = "full"
	Partial = "partial"
	Off     = "off"
)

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
	ReadOnly    bool     // the workspace too
	WritableGit bool     // hooks and config stay read-only
}

// Sandbox runs commands in one workspace. It is safe for concurrent use.
type Sandbox struct {
	config  Config
	support support
	tools   toolchain.Setup // for config.Env
	// The last index is the workspace's. The others are of the workspaces that
	// this sandbox was derived from, whose secrets stay hidden.
	indexes []*index
	standIn *supervisor.StandIn // see ForCopy
	network *supervisor.Network // see [Jobs.Beside]
}

// New chooses the strongest level that the mode asks for and the system allows.
func New(c Config) (*Sandbox, error) {
	s := &Sandbox{config: c, tools: toolchain.SetupFor(c.Env), indexes: []*index{newIndex(c)}}
	switch c.Mode {
	case "off":
	case "", "auto":
		s.support = detect(c.StateDir, false)
	case "require":
		s.support = detect(c.StateDir, true)
		if s.Level() != Full {
			return nil, fmt.Errorf("the full sandbox is not available: %s. Or pass --sandbox auto, for what the system can enforce", s.support.Obstacle)
		}
	default:
		return nil, fmt.Errorf("unknown sandbox mode %q: use auto, require or off", c.Mode)
	}
	return s, nil
}

// Level is [Full], [Partial] or [Off].
func (s *Sandbox) Level() string {
	switch s.support.Method {
	case namespaces, seatbelt:
		return Full
	case landlock:
		return Partial
	}
	return Off
}

// Notice names the gaps that the system leaves and the user did not ask for, or is empty.
func (s *Sandbox) Notice() string {
	switch {
	case s.support.Method == seatbelt:
		return "The sandbox is Seatbelt: commands can reach this machine's loopback ports, and a process that detaches itself outlives them, still confined."
	case s.support.Method == landlock:
		return fmt.Sprintf("The sandbox is partial: commands can still %s. The full one is not available: %s.", strings.Join(s.gaps(), "; "), s.support.Obstacle)
	case s.support.Obstacle != "":
		return fmt.Sprintf("There is no sandbox, so commands can do all that you can: %s.", s.support.Obstacle)
	}
	return ""
}

// gaps lists what this system's Landlock cannot stop.
func (s *Sandbox) gaps() []string {
	gaps := []string{"write .git", "read .env and denied paths in the workspace", "change the mode and times of files outside it"}
	version := s.support.Landlock
	if version < supervisor.LandlockTruncate {
		gaps = append(gaps, "empty those files")
	}
	if version < supervisor.LandlockScopes {
		gaps = append(gaps, "signal your other processes")
	}
	switch {
	case s.config.AllowNet:
	case version < supervisor.LandlockPorts:
		gaps = append(gaps, "use TCP freely")
	default:
		low, high := supervisor.EphemeralPorts()
		gaps = append(gaps, fmt.Sprintf("accept TCP connections, and connect to any host on ports between %d and %d", low, high))
	}
	return gaps
}

// With returns a copy at the same level, with a changed configuration.
func (s *Sandbox) With(change func(*Config)) *Sandbox {
	next := *s
	c := &next.config
	for _, list := range []*[]string{&c.Hide, &c.Expose, &c.HideGlobs, &c.Env} {
		*list = slices.Clone(*list)
	}
	change(c)
	if !slices.Equal(c.Env, s.config.Env) {
		next.tools = toolchain.SetupFor(c.Env)
	}
	next.indexes = slices.Clone(s.indexes)
	last := len(s.indexes) - 1
	switch {
	case c.Workspace != s.config.Workspace:
		next.indexes = append(next.indexes, newIndex(*c))
	case !slices.Equal(c.HideGlobs, s.config.HideGlobs):
		next.indexes[last] = s.indexes[last].withGlobs(*c)
	}
	return &next
}
