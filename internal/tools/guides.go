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

// Guides lists the SKILL.md folders for the system prompt, since a model does
// not search for a guide that it has never heard of. With none it is empty.
func (c Caller) Guides() string {
	if c.Box.config.Guides == nil {
		return ""
	}
	skill := c.Box.config.Guides()
	if len(skill.Ops) == 0 {
		return ""
	}
	var lines []string
	for _, op := range helm.New(helm.Config{}).Use(skill).Search("") {
		if c.Box.config.Policy.Decide(policy.Action{Op: op.Name, Effects: op.Effects}, op.Default).Permission != helm.Deny {
			lines = append(lines, fmt.Sprintf("- %s: %s", op.Name, op.Description))
		}
	}
	if len(lines) == 0 {
		return ""
	}
	shown := lines[:min(len(lines), maxGuideList/minGuideLine)]
	for i, line := range shown {
		shown[i] = text.Line(line, maxGuideList/len(shown)-len("…\n"))
	}
	list := "\n\nGuides. If one fits the task, load it first with call_skill:\n" + strings.Join(shown, "\n")
	if len(shown) < len(lines) {
		list += fmt.Sprintf("\n[%d more: find them with search_skills]", len(lines)-len(shown))
	}
	return list
}
