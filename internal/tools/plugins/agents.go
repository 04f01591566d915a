package plugins

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/internal/base/frontmatter"
	"github.com/helixcoder/helix/internal/base/text"
)

var errNoIdentity = errors.New(`it must start with a "name:" and a "description:" between two "---" lines`)

// Agent is a named subagent, from a file in .claude/agents.
type Agent struct {
	Name, Description string
	Prompt            string
	MaxTurns          int // 0 if the file sets no limit

	// limited says that it has only the allowed tools. Both lists are in Claude Code's names.
	limited             bool
	allowed, disallowed []string
}

// Agents returns the named subagents. Of two with one name the first wins, so the
// workspace's replaces the user's.
func (s *Set) Agents() []Agent { return s.agents() }

func (s *Set) findAgents() (agents []Agent) {
	for _, base := range []string{s.config.Workspace, s.config.UserHome} {
		if base == "" {
			continue
		}
		dir := filepath.Join(base, ".claude", "agents")
		for _, name := range markdownBelow(dir) {
			path := filepath.Join(dir, name)
			content, err := s.config.readMarkdown(path, base != s.config.Workspace)
			agent := parseAgent(content)
			switch {
			case err == nil && agent.Name == "" && agent.Description == "": // a README, or other notes
			case err != nil || agent.Name == "" || agent.Description == "":
				s.notice("the subagent %s is not used: %v", path, cmp.Or(err, errNoIdentity))
			case len(agents) == maxFolders:
				s.notice("there are more than %d subagent files: the rest are not used", maxFolders)
			case !slices.ContainsFunc(agents, func(a Agent) bool { return a.Name == agent.Name }):
				agents = append(agents, agent)
			}
		}
	}
	return agents
}

func parseAgent(content string) Agent {
	doc := frontmatter.Parse(content)
	maxTurns, _ := strconv.Atoi(doc.Field("maxTurns"))
	return Agent{
		Name:        text.Line(doc.Field("name"), maxName),
		Description: text.Line(doc.Field("description"), maxDescription),
		Prompt:      strings.TrimSpace(text.Clean(doc.Body)),
		MaxTurns:    maxTurns,
		limited:     doc.Field("tools") != "",
		allowed:     doc.List("tools"),
		disallowed:  doc.List("disallowedTools"),
	}
}

// MayUse reports whether the file's lists of tools cover an operation that reads.
func (a Agent) MayUse(op string) bool {
	names := claudeNames(op)
	covers := func(listed string) bool {
		name, _, _ := strings.Cut(listed, "(")
		return name == "*" || slices.ContainsFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	}
	allowed := !a.limited || slices.ContainsFunc(a.allowed, covers)
	return names == nil || allowed && !slices.ContainsFunc(a.disallowed, covers)
}

// claudeNames returns the tools with which Claude Code does what an operation
// does. It returns nil for one that only finds or calls others.
func claudeNames(op string) []string {
	skill, name, qualified := strings.Cut(op, ".")
	switch {
	case !qualified || op == "script.run":
		return nil
	case op == "fs.read":
		return []string{"Read"}
	case op == "fs.search":
		return []string{"Grep"}
	case skill == "fs":
		return []string{"Glob", "LS"}
	case skill == "git":
		return []string{"Bash"}
	case skill == folderSkill:
		return []string{"Skill"}
	}
	server := "mcp__" + skill
	return []string{server, server + "__*", server + "__" + name}
}
