package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/policy"
)

const (
	maxHits      = 10
	maxSignature = 1500 // bytes
)

var searchSkills = defineOwn(spec{
	name: "search_skills", fields: "query",
	description: "Find more operations: git, moving files, scripts (many calls in one turn), plugins and guides.",
}, helm.Read, touchesNoPath, findSkills)

type skillQuery struct {
	Query string `json:"query" jsonschema:"words, such as git status"`
}

// Search finds operations, each with the permission that the policy gives it as a whole.
func (b *Box) Search(ctx context.Context, query string) []helm.Info {
	hits := b.everything(ctx).Search(query)
	for i, hit := range hits {
		hits[i].Permission = b.config.Policy.Decide(policy.Action{Op: hit.Name, Effects: hit.Effects}, hit.Default).Permission
	}
	return hits
}

func findSkills(ctx context.Context, c *call, in skillQuery) (Outcome, error) {
	permitted := func(query string) []helm.Info {
		return slices.DeleteFunc(c.Box.Search(ctx, query), func(hit helm.Info) bool {
			return hit.Permission == helm.Deny || c.subagentRefusal(hit.Name, hit.Effects) != nil
		})
	}
	var lines []string
	hits := permitted(in.Query)
	if len(hits) == 0 || strings.TrimSpace(in.Query) == "" {
		for _, hit := range permitted("") {
			lines = append(lines, hit.Name)
		}
		return Outcome{Output: "Search again with a word from one of these operations: " + text.List(lines, 100)}, nil
	}
	if hits[0].Name == scriptOp {
		isBasic := func(hit helm.Info) bool { return slices.Contains(scriptBasics, hit.Name) }
		basics := slices.DeleteFunc(permitted(""), func(hit helm.Info) bool { return !isBasic(hit) })
		hits = slices.Insert(slices.DeleteFunc(hits, isBasic), 1, basics...)
	}
	for _, hit := range hits[:min(len(hits), maxHits)] {
		signature := text.Line(strings.TrimSuffix(hit.Signature, " => any"), maxSignature)
		lines = append(lines, fmt.Sprintf("%s%s: %s%s", hit.Name, signature, hit.Description, fieldNotes(hit.InputSchema)))
	}
	if len(hits) > maxHits {
		lines = append(lines, fmt.Sprintf("[%d more: search with other words]", len(hits)-maxHits))
	}
	lines = append(lines, c.Box.instructionsFor(hits[:min(len(hits), maxHits)])...)
	return Outcome{Output: strings.Join(lines, "\n")}, nil
}

// instructionsFor returns what the plugins behind some operations say about their use, once each.
func (b *Box) instructionsFor(ops []helm.Info) (notes []string) {
	for _, op := range ops {
		skill, _, _ := strings.Cut(op.Name, ".")
		said := b.config.Plugins.Instructions(skill)
		note := fmt.Sprintf("\nThe server %s says of its tools:\n%s", skill, said)
		if said != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	return notes
}

// fieldNotes gives the descriptions of a schema's fields, which a signature lacks.
func fieldNotes(schema json.RawMessage) string {
	var s struct {
		Properties map[string]struct{ Description string }
	}
	_ = json.Unmarshal(schema, &s) // what does not fit has no note
	var notes []string
	for name, field := range s.Properties {
		if field.Description != "" {
			notes = append(notes, "\n  "+name+": "+text.Line(field.Description, 200))
		}
	}
	slices.Sort(notes)
	return text.Head(strings.Join(notes, ""), maxSignature)
}
