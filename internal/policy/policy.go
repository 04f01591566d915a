// Package policy decides whether a call may run, must be asked about, or is
// refused. In order: the floor, which nothing lifts; the role; any deny rule;
// any allow rule; the operation's default.
package policy

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/protocol"
)

// Config is a session's role and its first rules.
type Config struct {
	ReadOnly, AllowExec, AllowNet bool
	// AskExec offers commands without AllowExec, but no rule can then allow them all.
	AskExec     bool
	Allow, Deny []string
	Tools       []Tool
	Plugins     []string // names of skills whose operations are not known yet
	Workspace   string   // absolute; without it, absolute paths are taken to lie outside
}

// A Policy is safe for concurrent use.
type Policy struct {
	allowExec, allowNet bool
	askExec             bool
	tools               []Tool
	plugins             []string
	workspace           workspace

	mu          sync.RWMutex
	readOnly    bool
	lookups     bool // see FreeLookups
	allow, deny []rule
	granted     []rule // see Grant
}

// An Action is one call, as far as rules can tell calls apart.
type Action struct {
	Op      string // or the name of a tool that has none
	Tool    string // that the model called, if any
	Effects []helm.Effect
	Paths   []string // clean, slash, workspace-relative: as given and with links resolved
	URL     string

	// For exec.run:
	Command string
	Dir     string // relative to the workspace
	Env     map[string]string
}

// A Decision is the policy's answer to an Action.
type Decision struct {
	Permission helm.Permission
	Lookup     bool   // allowed as a command that only reads: see [Policy.FreeLookups]
	Reason     string // for the model, when Deny
}

// New returns the policy of c. A rule that names nothing is an error.
func New(c Config) (*Policy, error) {
	p := &Policy{
		readOnly:  c.ReadOnly,
		allowExec: c.AllowExec,
		askExec:   c.AskExec,
		allowNet:  c.AllowNet,
		tools:     c.Tools,
		plugins:   slices.Clone(c.Plugins),
		workspace: workspace(c.Workspace),
	}
	if err := p.Add(c.Allow, c.Deny); err != nil {
		return nil, err
	}
	return p, nil
}

// Add adds rules: all of them or, on an error, none.
func (p *Policy) Add(allow, deny []string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	allowed, err := p.parseAll(p.allow, allow, helm.Allow)
	if err != nil {
		return err
	}
	denied, err := p.parseAll(p.deny, deny, helm.Deny)
	if err != nil {
		return err
	}
	p.allow = allowed
	p.deny = denied
	return nil
}

// Grant sets allow rules that last until the next Grant. They were written for
// another program, so one that means nothing here is left out. So is one that
// would let any command run unasked, which takes the user's own flags.
func (p *Policy) Grant(texts []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.granted = nil
	for _, s := range texts[:min(len(texts), maxRules)] {
		if r, err := p.parse(s, false); err == nil && !r.allowsEveryCommand() {
			p.granted = append(p.granted, r)
		}
	}
}

// SetReadOnly switches between the read-only role and the coder's.
func (p *Policy) SetReadOnly(readOnly bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.readOnly = readOnly
}

// Offers reports whether the role includes an operation, whatever the rules say.
func (p *Policy) Offers(op string, effects []helm.Effect) bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.notOffered(op, effects) == ""
}

func (p *Policy) notOffered(op string, effects []helm.Effect) (why string) {
	class := classOfBuiltin(op)
	switch {
	case p.readOnly && ClassOf(effects) != protocol.ClassRead:
		return "this session is read-only; answer from what you can read"
	case class == helm.Exec && !p.allowExec && !p.askExec:
		return "running commands needs --allow-exec; use the other tools"
	case class == helm.Network && !p.allowNet:
		return "the network needs --allow-net; work with what is in the workspace"
	}
	return ""
}

// Decide judges a. An Action with only Op and Effects gives the permission of
// the operation as a whole.
func (p *Policy) Decide(a Action, opDefault helm.Permission) Decision {
	c, err := p.examine(a)
	if err != nil {
		return Decision{Permission: helm.Deny, Reason: err.Error()}
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	if why := p.notOffered(a.Op, a.Effects); why != "" {
		return Decision{Permission: helm.Deny, Reason: a.Op + " is not available: " + why}
	}
	for _, r := range p.deny {
		if r.denies(c) {
			return Decision{Permission: helm.Deny, Reason: fmt.Sprintf("the user's rule %q denies this; do not try another way to do the same, go on without it or say what you need", r.text)}
		}
	}
	switch {
	case c.PrintsHistory && slices.ContainsFunc(p.deny, func(r rule) bool { return r.withholds() }):
		return Decision{Permission: helm.Deny, Reason: "this git command could print a file that a rule of the user's withholds; use search_files, or git.diff or git.show through call_skill, which leave such files out"}
	case p.onlyLooks(c):
		return Decision{Permission: helm.Allow, Lookup: true}
	case p.allows(c):
		return Decision{Permission: helm.Allow}
	case opDefault == helm.Deny:
		return Decision{Permission: helm.Deny, Reason: a.Op + " is denied unless a rule allows it"}
	case opDefault == helm.Allow:
		return Decision{Permission: helm.Allow}
	}
	return Decision{Permission: helm.Ask}
}

// DeniedOps returns the operations of a skill that deny rules name one by one.
// Those of a plugin could not be checked when the rules were given.
func (p *Policy) DeniedOps(skill string) (ops []string) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	for _, r := range p.deny {
		if strings.HasPrefix(r.name, skill+".") && r.name != skill+".*" {
			ops = append(ops, r.name)
		}
	}
	return ops
}

// AllowsEveryCommand reports whether some allow rule lets any program start.
func (p *Policy) AllowsEveryCommand() bool {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return slices.ContainsFunc(p.allow, func(r rule) bool { return r.allowsEveryCommand() })
}

// Withheld reports whether the content of a workspace-relative path is kept
// from the model, by the floor or by a deny rule.
func (p *Policy) Withheld(path string) bool {
	if floorRefusal(path, false) != "" {
		return true
	}
	p.mu.RLock()
	defer p.mu.RUnlock()
	for i := range p.deny {
		r := &p.deny[i]
		if r.withholds() && r.path.covers(path) {
			return true
		}
	}
	return false
}

// WithheldGlobs returns the doublestar globs of the files and folders that
// deny rules withhold, so that a sandbox can hide them from commands too.
func (p *Policy) WithheldGlobs() []string {
	p.mu.RLock()
	defer p.mu.RUnlock()
	var globs []string
	for _, r := range p.deny {
		if r.withholds() {
			globs = append(globs, r.path.globs...)
		}
	}
	return globs
}
