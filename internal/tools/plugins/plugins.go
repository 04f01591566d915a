// Package plugins finds skills at run time: the tools of MCP servers, and
// SKILL.md folders. A plugin that misbehaves costs a notice, never the run.
package plugins

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
)

const (
	// startWait is how long after Start a search or call still waits for a server.
	startWait      = 20 * time.Second
	maxName        = 128  // bytes
	maxDescription = 1024 // bytes
	maxNotice      = 600  // bytes
)

// Config says where plugins are.
type Config struct {
	Workspace, UserHome string // absolute; an empty one is not searched for SKILL.md folders
	Servers             map[string]Server
	// Env is all that a server inherits, and what ${VAR} is looked up in.
	Env []string
	// Withhold, if set, keeps workspace-relative paths from being read as part of a skill.
	Withhold func(path string) bool
	// Notice, if set, is called from any goroutine, one call at a time, and not after Close.
	Notice func(string)
}

// Set is the plugins of one session. It is safe for concurrent use.
type Set struct {
	config  Config
	servers []*connection
	folders func() helm.Skill
	agents  func() []Agent
	waitEnd time.Time

	stop    context.CancelFunc
	running sync.WaitGroup

	mu      sync.Mutex
	noticed map[string]bool // nil once closed
}

// Start starts the servers in the background, and returns at once.
func Start(c Config) *Set {
	ctx, stop := context.WithCancel(context.Background())
	s := &Set{config: c, stop: stop, waitEnd: time.Now().Add(startWait), noticed: map[string]bool{}}
	s.folders = sync.OnceValue(s.findFolders)
	s.agents = sync.OnceValue(s.findAgents)
	names := Names(c.Servers)
	for i, key := range slices.Sorted(maps.Keys(c.Servers)) {
		server := c.Servers[key]
		conn := &connection{name: names[i], ready: make(chan struct{}), ended: make(chan struct{}), notice: s.notice}
		s.servers = append(s.servers, conn)
		s.running.Go(func() { conn.serve(ctx, server, c) })
	}
	return s
}

// Names returns the names that the skills of a Set with these servers will have:
// those of the servers, in the order of their keys, then that of the folders.
func Names(servers map[string]Server) []string {
	builtIn := []string{"fs", "git", "exec", "http", folderSkill}
	taken := map[string]bool{}
	var names []string
	for _, name := range slices.Sorted(maps.Keys(servers)) {
		if slices.Contains(builtIn, name) {
			name = "mcp_" + name
		}
		names = append(names, claimName(name, taken))
	}
	return append(names, folderSkill)
}

// Skills returns the skills that are ready, each fit for [helm.Helm.Use]. A server
// that is too slow for this call is in a later one.
func (s *Set) Skills(ctx context.Context) []helm.Skill {
	skills := []helm.Skill{s.folders()}
	wait, cancel := context.WithDeadline(ctx, s.waitEnd)
	defer cancel()
	for _, conn := range s.servers {
		select {
		case <-conn.ready:
		case <-wait.Done():
		}
		select {
		case <-conn.ready:
			skills = append(skills, conn.skill)
		default:
			if ctx.Err() == nil {
				s.notice("MCP server %s is still starting after %v: going on without its tools for now", conn.name, startWait)
			}
		}
	}
	return slices.DeleteFunc(skills, func(skill helm.Skill) bool { return len(skill.Ops) == 0 })
}

// Guides returns the skill whose operations are the SKILL.md folders. It waits for no server.
func (s *Set) Guides() helm.Skill { return s.folders() }

// HasServer reports whether a server's skill has this name, ready or not.
func (s *Set) HasServer(name string) bool {
	return slices.ContainsFunc(s.servers, func(conn *connection) bool { return conn.name == name })
}

// Instructions returns what the server behind one of [Set.Skills] says about its use, if anything.
func (s *Set) Instructions(skill string) string {
	for _, conn := range s.servers {
		if conn.name == skill {
			return conn.instructions
		}
	}
	return ""
}

// Close ends the servers and waits for them.
func (s *Set) Close() {
	s.mu.Lock()
	s.noticed = nil
	s.mu.Unlock()
	s.stop()
	s.running.Wait()
}

// notice tells the user something, once.
func (s *Set) notice(format string, args ...any) {
	message := text.Line(fmt.Sprintf(format, args...), maxNotice)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.noticed != nil && !s.noticed[message] && s.config.Notice != nil {
		s.noticed[message] = true
		s.config.Notice(message)
	}
}

// claimName turns any name into one that helm accepts and that is not taken yet.
func claimName(name string, taken map[string]bool) string {
	base := model.Identifier(name, maxName)
	name = base
	for n := 2; taken[name]; n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	taken[name] = true
	return name
}
