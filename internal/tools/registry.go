package tools

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/helm/skills/git"
	"github.com/helixcoder/helix/helm/skills/http"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/policy"
)

const (
	// searchOp is search_skills. It passes the gate like any operation, but is not one to be found.
	searchOp     = "tool.search_skills"
	maxHits      = 10
	maxSignature = 1500 // bytes
)

type searchInput struct {
	Query string `json:"query" jsonschema:"a few words, such as git status"`
}

func (b *Box) register() {
	gate := helm.New(helm.Config{Floor: b.floor, Ask: b.ask, Around: b.around})
	direct := gate.Use(b.files.Skill()).Use(exec.New(b.config.Workspace, exec.Options{Runner: b.runCommand}).Skill())
	b.core = direct.Use(helm.Skill{Name: "tool", Ops: []helm.AnyOp{
		helm.NewOp(helm.Spec{Name: "search_skills", Effects: []helm.Effect{helm.Read}, Default: helm.Allow}, b.searchSkills),
	}})
	b.builtIn = sync.OnceValue(func() *helm.Helm {
		return direct.Use(b.gitSkill()).Use(http.New(http.Options{Redirect: b.mayFetch}).Skill())
	})
}

func (b *Box) gitSkill() helm.Skill {
	c := b.config
	o := git.Options{Withhold: c.Policy.Withheld, Runner: c.Run, WriteRunner: c.GitWriter}
	ops := git.New(c.Workspace, o)
	// A checkout rewrites files, so it must also keep off those that may be read but not written.
	o.Withhold = func(path string) bool {
		return b.denial(policy.Action{Op: "fs.write", Effects: []helm.Effect{helm.Write}, Paths: []string{path}}) != nil
	}
	ops.Checkout = git.New(c.Workspace, o).Checkout
	return ops.Skill()
}

func (b *Box) mayFetch(url string) error {
	return b.denial(policy.Action{Op: "http.fetch", Effects: []helm.Effect{helm.Network}, URL: url})
}

// everything returns the built-in skills and the plugins that are ready.
func (b *Box) everything(ctx context.Context) *helm.Helm {
	if b.config.Plugins == nil {
		return b.builtIn()
	}
	skills, all := b.config.Plugins(ctx), &b.extended
	all.Lock()
	defer all.Unlock()
	if all.Helm == nil {
		all.Helm = b.builtIn()
	}
	for _, skill := range skills {
		if !slices.Contains(all.plugins, skill.Name) {
			all.plugins = append(all.plugins, skill.Name)
			if next := all.Use(skill); next.Err() == nil { // a faulty plugin must not stop the rest
				all.Helm = next
			}
		}
	}
	return all.Helm
}

// A target is the operation that a call comes down to.
type target struct {
	helm *helm.Helm
	op   helm.Info
	args json.RawMessage
}

func lookUp(h *helm.Helm, name string, args json.RawMessage) (target, bool) {
	op, found := h.Lookup(name)
	return target{h, op, args}, found
}

func opOf(tool string) string {
	if tool == "search_skills" {
		return searchOp
	}
	if i := slices.IndexFunc(policy.Tools, func(t policy.Tool) bool { return t.Name == tool }); i >= 0 {
		return policy.Tools[i].Op
	}
	return ""
}

func (b *Box) route(ctx context.Context, call model.Call) (target, error) {
	name, args := call.Name, call.Args
	if name == "call_skill" {
		var err error
		if name, args, err = unwrap(args); err != nil {
			return target{}, err
		}
	}
	if op := opOf(name); op != "" {
		t, _ := lookUp(b.core, op, args)
		return t, nil
	}
	if call.Name != "call_skill" {
		var names []string
		for _, spec := range b.Specs() {
			names = append(names, spec.Name)
		}
		return target{}, fmt.Errorf("there is no tool %q: use one of %s", text.Line(name, 80), strings.Join(names, ", "))
	}
	if t, found := lookUp(b.builtIn(), name, args); found {
		return t, nil
	}
	if t, found := lookUp(b.everything(ctx), name, args); found {
		return t, b.misspeltDenial(t)
	}
	return target{}, fmt.Errorf("there is no operation %q: find its exact name with search_skills", text.Line(name, 80))
}

// misspeltDenial refuses a server's tool while a deny rule names one that the
// server lacks: the rule may have been meant for this one.
func (b *Box) misspeltDenial(t target) error {
	skill, _, _ := strings.Cut(t.op.Name, ".")
	for _, op := range b.config.Policy.DeniedOps(skill) {
		if _, found := t.helm.Lookup(op); !found && slices.Contains(t.op.Effects, helm.Exec) {
			return refusal{fmt.Errorf("no tool of %s runs until the user mends the deny rule %q, which names none of them (helix skills lists the names)", skill, op)}
		}
	}
	return nil
}

// unwrap reads the arguments of call_skill.
func unwrap(raw json.RawMessage) (name string, args json.RawMessage, err error) {
	var in struct {
		Name string          `json:"name"`
		Args json.RawMessage `json:"args"`
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&in) != nil || in.Name == "" {
		return "", nil, errors.New(`call_skill takes {"name": "skill.operation", "args": {...}}, with the operation's own fields inside args`)
	}
	var quoted string
	if json.Unmarshal(in.Args, &quoted) == nil { // some models send the object as a string
		in.Args = json.RawMessage(quoted)
	}
	return in.Name, in.Args, nil
}

// Search finds operations, each with the permission that the policy gives it as a whole.
func (b *Box) Search(ctx context.Context, query string) []helm.Info {
	hits := b.everything(ctx).Search(query)
	for i, hit := range hits {
		hits[i].Permission = b.config.Policy.Decide(policy.Action{Op: hit.Name, Effects: hit.Effects}, hit.Default).Permission
	}
	return hits
}

func (b *Box) searchSkills(ctx context.Context, in searchInput) (string, error) {
	permitted := func(query string) []helm.Info {
		return slices.DeleteFunc(b.Search(ctx, query), func(hit helm.Info) bool { return hit.Permission == helm.Deny })
	}
	var lines []string
	hits := permitted(in.Query)
	if len(hits) == 0 || strings.TrimSpace(in.Query) == "" {
		for _, hit := range permitted("") {
			lines = append(lines, hit.Name)
		}
		return "Search again with a word from one of these operations: " + text.List(lines, 100), nil
	}
	for _, hit := range hits[:min(len(hits), maxHits)] {
		input, _, _ := strings.Cut(hit.Signature, ") => ") // the result will speak for itself
		lines = append(lines, fmt.Sprintf("%s%s): %s%s", hit.Name, text.Line(input, maxSignature), hit.Description, fieldNotes(hit.InputSchema)))
	}
	if len(hits) > maxHits {
		lines = append(lines, fmt.Sprintf("[%d more: search with other words]", len(hits)-maxHits))
	}
	return strings.Join(lines, "\n"), nil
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
