// Package outside knows the agents, other than Helix, that can make an eval's
// attempts: how each is started, and how to read what it prints.
package outside

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/protocol"
)

// Helix is the name of the zero [Agent].
const Helix = "helix"

// Agent is a preset or a command. The zero Agent is Helix itself.
type Agent struct {
	Preset  string `json:"preset,omitempty"`
	Command string `json:"command,omitempty"`
}

// Named returns the preset of that name, or the zero Agent for [Helix].
func Named(name string) (Agent, error) {
	if name == Helix {
		return Agent{}, nil
	}
	if !slices.Contains(Presets(), name) {
		return Agent{}, fmt.Errorf("%q is not a known agent: use %s or %s, or give any command with --agent-cmd", name, strings.Join(Presets(), ", "), Helix)
	}
	return Agent{Preset: name}, nil
}

// IsHelix reports whether there is no outside agent.
func (a Agent) IsHelix() bool { return a == Agent{} }

func (a Agent) String() string { return cmp.Or(a.Preset, a.Command) }

// preset is that of a command if the agent has none.
func (a Agent) preset() preset {
	for _, p := range presets {
		if p.name == a.Preset {
			return p
		}
	}
	return preset{}
}

// Provider is the only one that the agent works with, or empty.
func (a Agent) Provider() string { return a.preset().provider }

// HasOwnModel reports whether the agent can be left to choose its model.
func (a Agent) HasOwnModel() bool { return a.Provider() != "" || a.Command != "" }

// ReportsCost reports whether the agent is known to print what it spent.
func (a Agent) ReportsCost() bool { return a.preset().reportsCost }

// InstructionsFile is where the agent looks for a repository's instructions.
func (a Agent) InstructionsFile() string { return cmp.Or(a.preset().instructions, "AGENTS.md") }

// Program is what must be installed.
func (a Agent) Program() (string, error) {
	argv, err := shell.Split(a.String())
	if err != nil {
		return "", fmt.Errorf("--agent-cmd: %w", err)
	}
	return argv[0], nil
}

// Check refuses options under which the agent would not be what its label says,
// and returns the flags that bind Helix but not it.
func (a Agent) Check(o protocol.Options) (unheeded []string, err error) {
	p := a.preset()
	switch {
	case p.provider != "" && o.Provider != p.provider:
		return nil, fmt.Errorf("%s works only with the provider %s", a, p.provider)
	case p.noEffort && o.Effort != "":
		return nil, fmt.Errorf("%s has no setting for effort: give effort= only to the other variants", a)
	case len(o.Image) > 0:
		return nil, fmt.Errorf("%s is given only text: leave --image out", a)
	}
	if o.MaxCost > 0 && !p.hasBudget {
		unheeded = append(unheeded, "--max-cost")
	}
	if len(o.Deny) > 0 {
		unheeded = append(unheeded, "--deny")
	}
	if o.ReadOnly {
		unheeded = append(unheeded, "--read-only")
	}
	if len(o.Escalate) > 0 {
		unheeded = append(unheeded, "--escalate")
	}
	if o.Format != "" {
		unheeded = append(unheeded, "--format")
	}
	return unheeded, nil
}

// Launch is a command to start in the private copy, with the prompt on its stdin.
type Launch struct {
	Argv []string
	// Env is added to what [Agent.Withholds] leaves of the environment.
	Env []string
	// Files are to be written below the agent's home first.
	Files map[string]string
}

// Launch returns the agent's command. home is an empty folder that it can write.
func (a Agent) Launch(o protocol.Options, access config.Endpoint, home string) (l Launch, err error) {
	if a.Command == "" {
		l = a.preset().launch(start{o, access.BaseURL, home})
	} else {
		l.Argv, err = shell.Split(a.Command)
		l.Env = []string{"HELIX_AGENT_MODEL=" + o.Model, "HELIX_AGENT_EFFORT=" + o.Effort, "HELIX_AGENT_HOME=" + home}
	}
	provider, unknown := providers.Lookup(o.Provider)
	if unknown != nil {
		return l, err
	}
	// A host on this machine may need no key, but the agents insist on one.
	key := cmp.Or(access.Key, "none")
	l.Env = append(l.Env, provider.KeyVar+"="+key)
	if access.Bearer {
		l.Env = append(l.Env, provider.TokenVar+"="+key)
	}
	if a.Preset == "opencode" && provider.Name == "google" {
		l.Env = append(l.Env, "GOOGLE_GENERATIVE_AI_API_KEY="+key)
	}
	if access.BaseURL != "" {
		l.Env = append(l.Env, provider.BaseURLVar+"="+access.BaseURL)
	}
	return l, err
}

// Withholds reports whether a variable is kept from the agent, as another's key.
// A command keeps the keys of unknown services, since one of them may be its own.
func (a Agent) Withholds(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "ANTHROPIC_OAUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY":
		return true
	}
	return a.Command == "" && strings.HasSuffix(name, "_API_KEY")
}
