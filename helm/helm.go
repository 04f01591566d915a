// Package helm gives an agent typed functions in place of parsed shell output.
//
// An operation ([NewOp]) is a Go function with a description. Its JSON Schema and
// signature are derived from its types. Operations are grouped in a [Skill], and
// skills are registered in a [Helm], which decides what may run. Go code calls
// [Op.Call] and gets a typed result; a model finds an operation with
// [Helm.Search] or in [Helm.Tools], and calls it with [Helm.Call].
//
// # The steps of a call
//
// Both kinds of call take the same steps, and no handler runs any other way:
//
//  1. The input is validated, so nobody is asked about a malformed call.
//  2. The host's [Floor] runs, then the skill's. Either can refuse.
//  3. The first permission that is set applies: the rule for the operation, the
//     rule for its skill, the operation's default, the global default.
//  4. For [Ask], the callback decides, unless [Skill.Check] finds that the call
//     would fail. Then the floors run again, since things may have changed
//     during the wait.
//  5. The handler runs, inside [Config.Around], unless the context has ended.
//
// Ready-made skills are in the packages under helm/skills: fs, git, exec and http.
package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Permission says whether an operation may run. The empty one is unset.
type Permission string

// The permissions.
const (
	Allow Permission = "allow"
	Ask   Permission = "ask"
	Deny  Permission = "deny"
)

func (p Permission) check() error {
	if p != "" && p != Allow && p != Ask && p != Deny {
		return fmt.Errorf("unknown permission %q: use allow, ask or deny", p)
	}
	return nil
}

// Skill is a named group of operations. The operation "read" of the skill "fs"
// has the qualified name "fs.read".
type Skill struct {
	Name, Description string
	Ops               []AnyOp
	// Floor, if set, is applied to each call of these operations.
	Floor Floor
	// Check, if set, runs before anyone is asked about a call. It changes nothing,
	// and returns the error that the handler would, which ends the call as [Failed].
	Check func(context.Context, *Helm, Request) error
}

// Config is the policy of a [Helm].
type Config struct {
	// Permissions holds rules for an operation ("fs.read") or a skill ("fs.*").
	// A rule for an operation that a registered skill lacks is a mistake; one
	// for a skill that is not registered is not.
	Permissions map[string]Permission
	// Default applies when nothing else is set. Unset, it is Ask.
	Default Permission
	// Ask decides the calls whose permission is Ask. Without it, or when it
	// returns false or an error, they are denied.
	Ask func(context.Context, Request) (bool, error)
	// Floor, if set, is applied to every call.
	Floor Floor
	// Around, if set, wraps the handler of every call that is permitted, to
	// log it, lock or take a snapshot. It calls run once, or returns an error.
	Around func(ctx context.Context, req Request, run func() error) error
}

// Helm is a registry of skills with a policy. It never changes, and is safe for
// concurrent use if the callbacks and handlers are.
type Helm struct {
	config  Config
	skills  []string
	entries []*entry // sorted by name
	err     error
}

// entry is a registered operation.
type entry struct {
	name       string
	op         *operation
	shape      *shape
	floor      Floor
	check      func(context.Context, *Helm, Request) error
	permission Permission
	index      func() *index
}

// New returns a Helm with no skills.
func New(c Config) *Helm {
	c.Permissions = maps.Clone(c.Permissions)
	h := &Helm{config: c}
	h.mistake("default", c.Default.check())
	for _, rule := range slices.Sorted(maps.Keys(c.Permissions)) {
		skill, op, _ := strings.Cut(rule, ".")
		namesOp := op == "*" || checkName(op) == nil
		if checkName(skill) != nil || !namesOp {
			h.mistake("rule "+rule, errors.New(`write "skill.operation" or "skill.*"`))
		}
		h.mistake("rule "+rule, c.Permissions[rule].check())
	}
	return h
}

// Use returns a copy of h that also has the skill s. Mistakes show in [Helm.Err].
func (h *Helm) Use(s Skill) *Helm {
	next := &Helm{h.config, append(slices.Clone(h.skills), s.Name), slices.Clone(h.entries), h.err}
	next.mistake("skill", checkName(s.Name))
	if slices.Contains(h.skills, s.Name) {
		next.mistake("skill "+s.Name, errors.New("registered twice"))
		return next
	}
	for _, op := range s.Ops {
		if op == nil || op.untyped() == nil {
			next.mistake("skill "+s.Name, errors.New("an operation is nil: make it with NewOp"))
			continue
		}
		name := s.Name + "." + op.untyped().spec.Name
		next.mistake(name, next.add(name, s, op.untyped()))
	}
	for _, rule := range slices.Sorted(maps.Keys(h.config.Permissions)) {
		if op, ours := strings.CutPrefix(rule, s.Name+"."); ours && op != "*" {
			if _, found := next.find(rule); !found {
				next.mistake("rule "+rule, next.missing(rule))
			}
		}
	}
	return next
}

// Err reports the mistakes made in setting h up: bad definitions, duplicates,
// and rules that name nothing. While it is not nil, every call is [Forbidden].
func (h *Helm) Err() error { return h.err }

func (h *Helm) mistake(where string, err error) {
	if err != nil {
		h.err = errors.Join(h.err, fmt.Errorf("%s: %w", where, err))
	}
}

func (h *Helm) add(name string, s Skill, op *operation) error {
	shape, err := op.shape()
	if err != nil {
		return err
	}
	at, found := h.find(name)
	if found || slices.ContainsFunc(h.entries, func(e *entry) bool { return e.op == op }) {
		return errors.New("registered twice")
	}
	rules := h.config.Permissions
	h.entries = slices.Insert(h.entries, at, &entry{
		name: name, op: op, shape: shape, floor: s.Floor, check: s.Check, index: lazyIndex(s, op.spec),
		permission: cmp.Or(rules[name], rules[s.Name+".*"], op.spec.Default, h.config.Default, Ask),
	})
	return nil
}

func (h *Helm) find(name string) (int, bool) {
	return slices.BinarySearchFunc(h.entries, name, func(e *entry, name string) int { return strings.Compare(e.name, name) })
}
