package policy

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxRule  = 4 << 10 // bytes
	maxRules = 1000    // of each kind
)

// parseAll returns rules with those of texts added.
func (p *Policy) parseAll(rules []rule, texts []string, kind helm.Permission) ([]rule, error) {
	for _, s := range texts {
		r, err := p.parse(strings.TrimSpace(s), kind == helm.Deny)
		if err != nil {
			return nil, fmt.Errorf("%s rule %q: %w", kind, text.Line(s, 100), err)
		}
		if slices.ContainsFunc(rules, func(old rule) bool { return old.text == r.text }) {
			continue
		}
		rules = append(rules, r)
		if len(rules) > maxRules {
			return nil, fmt.Errorf("there are more than %d %s rules: merge some with a *", maxRules, kind)
		}
	}
	return rules, nil
}

// parse reads NAME or NAME(PATTERN).
func (p *Policy) parse(s string, deny bool) (rule, error) {
	if len(s) > maxRule {
		return rule{}, fmt.Errorf("it is longer than %d bytes: split it into several rules", maxRule)
	}
	name, pattern, narrowed := strings.Cut(s, "(")
	r := rule{text: s, name: strings.TrimSpace(name), narrowed: narrowed, tools: p.tools}
	for _, tool := range p.tools {
		if tool.Name == r.name && tool.Op != "" {
			r.name = tool.Op
		}
	}
	for _, b := range builtins {
		if slices.ContainsFunc(b.ops, func(op string) bool { return r.names(op, []helm.Effect{b.class}) }) {
			r.classes = append(r.classes, b.class)
		}
	}
	if err := p.checkName(r); err != nil {
		return r, err
	}
	if !narrowed {
		return r, nil
	}

	pattern, closed := strings.CutSuffix(pattern, ")")
	pattern = strings.TrimSpace(pattern)
	var err error
	switch {
	case !closed:
		err = errors.New("it does not end with its closing parenthesis")
	case closesBeforeOpening(pattern):
		err = errors.New("it looks like several rules: give each rule by itself")
	case pattern == "":
		err = errors.New("its parentheses are empty: leave them out to cover every call")
	case len(r.classes) == 0 || r.name == "call_skill":
		err = fmt.Errorf("%s cannot be narrowed: only file, git, command and network operations can", r.name)
	case r.classes[0] == helm.Exec:
		r.command, err = parseCommand(pattern)
	case r.classes[0] == helm.Network:
		r.host, err = parseHost(pattern)
	default:
		r.path, err = parsePath(pattern, p.workspace, deny)
	}
	return r, err
}

// closesBeforeOpening recognises the "a), exec(b" of "exec(a), exec(b)".
func closesBeforeOpening(pattern string) bool {
	closing := strings.Index(pattern, ")")
	return closing >= 0 && closing < strings.Index(pattern, "(")
}

func (p *Policy) checkName(r rule) error {
	isPlugin := slices.ContainsFunc(p.plugins, func(skill string) bool {
		op, ok := strings.CutPrefix(r.name, skill+".")
		isOneName := op != "" && !strings.ContainsAny(op, "*, ")
		return ok && (op == "*" || isOneName)
	})
	isTool := slices.Contains(p.tools, Tool{Name: r.name})
	if isPlugin || isTool || len(r.classes) > 0 {
		return nil
	}
	names := []string{"read", "write", "exec", "network", "fs.*", "git.*", "http.*", "exec.*"}
	for _, skill := range p.plugins {
		names = append(names, skill+".*")
	}
	for _, tool := range p.tools {
		names = append(names, tool.Name)
	}
	for _, b := range builtins {
		names = append(names, b.ops...)
	}
	return fmt.Errorf("it names no operation, skill, tool or class: %s", jsonfile.Suggest(r.name, names))
}
