package sandbox

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

// A plan says what one command may do with each path, whichever method then
// enforces it. The nearest rule above a path holds; with none it is read-only.
type plan struct {
	rules    map[string]supervisor.Access
	links    map[string]string // to make again where a scratch folder covers them
	resolved map[string]string // what resolve has found
}

var anyAccess = []supervisor.Access{supervisor.Read, supervisor.Write, supervisor.Hidden, supervisor.Scratch}

func newPlan() plan {
	return plan{rules: map[string]supervisor.Access{}, links: map[string]string{}, resolved: map[string]string{}}
}

// resolve follows the links in a clean, absolute path. The paths of a plan
// share most of their folders, so it looks at each just once.
func (p plan) resolve(path string) string {
	parent := filepath.Dir(path)
	if parent == path {
		return path
	}
	if target, ok := p.resolved[path]; ok {
		return target
	}
	target := filepath.Join(p.resolve(parent), filepath.Base(path))
	if _, err := os.Readlink(target); err == nil {
		target = disk.Resolve(target)
	}
	p.resolved[path] = target
	return target
}

// hasRule reports whether a rule names the very place that path leads to.
func (p plan) hasRule(path string) bool {
	_, ok := p.rules[p.resolve(filepath.Clean(path))]
	return ok
}

// access looks path up by name alone.
func (p plan) access(path string) supervisor.Access {
	for {
		access, ok := p.rules[path]
		parent := filepath.Dir(path)
		if ok || parent == path {
			return access
		}
		path = parent
	}
}

// set gives path an access, if it exists and now has one of those in from. It
// returns where path leads, or "" if it changed nothing.
func (p plan) set(path string, to supervisor.Access, from ...supervisor.Access) string {
	if !filepath.IsAbs(path) {
		return ""
	}
	_, err := os.Stat(path)
	// A folder that is closed now may be opened by the command, so what it holds is hidden all the same.
	hideUnseen := to == supervisor.Hidden && os.IsPermission(err)
	if err != nil && !hideUnseen {
		return ""
	}
	path = filepath.Clean(path)
	target := p.resolve(path)
	if target != path && to != supervisor.Hidden && p.access(path) == supervisor.Scratch {
		p.links[path] = target
	}
	isRoot := target == filepath.Dir(target)
	if isRoot || !slices.Contains(from, p.access(target)) {
		return ""
	}
	p.rules[target] = to
	return target
}

func (p plan) hide(path string) string {
	return p.set(path, supervisor.Hidden, supervisor.Read, supervisor.Write, supervisor.Scratch)
}

// protect makes path read-only if it is writable.
func (p plan) protect(path string) { p.set(path, supervisor.Read, supervisor.Write) }

// reveal keeps path in sight although a scratch folder replaces one above it.
func (p plan) reveal(path string) {
	if !p.hasRule(path) && !p.belowWritable(path) {
		p.set(path, supervisor.Read, supervisor.Scratch)
	}
}

// belowWritable reports whether an earlier command could have made path a link
// to anywhere. Such a path must not widen the plan.
func (p plan) belowWritable(path string) bool {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if p.access(p.resolve(dir)) == supervisor.Write {
			return true
		}
	}
	return false
}

// pin keeps the writable folders above path from being renamed, which would
// take path out of the reach of the rule that names it.
func (p plan) pin(path string) {
	for dir := filepath.Dir(path); p.access(dir) == supervisor.Write; dir = filepath.Dir(dir) {
		p.rules[dir] = supervisor.Write
	}
}

// sorted returns the rules, each folder before what it holds.
func (p plan) sorted() (rules []supervisor.Rule) {
	for _, path := range slices.Sorted(maps.Keys(p.rules)) {
		rules = append(rules, supervisor.Rule{Path: path, Access: p.rules[path]})
	}
	// Linux makes the empty file that covers hidden ones in the new /dev.
	i := slices.IndexFunc(rules, func(r supervisor.Rule) bool { return r.Path == "/dev" })
	if i > 0 {
		dev := rules[i]
		rules = slices.Insert(slices.Delete(rules, i, i+1), 0, dev)
	}
	return rules
}

func (p plan) jail(s support, network bool) *supervisor.Jail {
	return &supervisor.Jail{Namespaces: s.Method == namespaces, Landlock: s.Landlock, Network: network, Rules: p.sorted(), Links: p.links}
}
