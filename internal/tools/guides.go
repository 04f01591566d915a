package tools

import (
	"fmt"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/policy"
)

const (
	maxGuideList = 8 << 10 // bytes
	minGuideLine = 120     // bytes; with less, a description says nothing
)

// Guides lists the SKILL.md folders and the named subagents for the system prompt,
// since a model does not search for what it has never heard of. With none it is empty.
func (c Caller) Guides() string { return c.skillFolders() + c.namedAgents() }

func (c Caller) skillFolders() string {
	skill := c.Box.config.Plugins.Guides()
	if len(skill.Ops) == 0 {
		return ""
	}
	var lines []string
	for _, op := range helm.New(helm.Config{}).Use(skill).Search("") {
		if c.Box.denies(policy.Action{Op: op.Name, Effects: op.Effects}) == nil && c.subagentRefusal(op.Name, op.Effects) == nil {
			lines = append(lines, fmt.Sprintf("- %s: %s", op.Name, op.Description))
		}
	}
	return promptList("Guides. If one fits the task, load it first with call_skill:", lines, "find them with search_skills")
}

// promptList shortens lines until they fit, and says where to find those that still do not.
func promptList(heading string, lines []string, rest string) string {
	if len(lines) == 0 {
		return ""
	}
	shown := lines[:min(len(lines), maxGuideList/minGuideLine)]
	for i, line := range shown {
		shown[i] = text.Line(line, maxGuideList/len(shown)-len("…\n"))
	}
	list := "\n\n" + heading + "\n" + strings.Join(shown, "\n")
	if len(shown) < len(lines) {
		list += fmt.Sprintf("\n[%d more: %s]", len(lines)-len(shown), rest)
	}
	return list
}
