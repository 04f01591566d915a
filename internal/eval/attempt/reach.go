package attempt

import (
	"errors"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/outside"
)

// Reach returns the key, the host and the price that an agent would work with,
// or why it cannot run on this machine. An outside agent gets those that Helix
// itself would use, and with no provider none.
func (h *Host) Reach(agent outside.Agent, s config.Settings) (config.Endpoint, error) {
	if agent.IsHelix() {
		return h.Env.Endpoint(s)
	}
	if !s.AllowNet && h.Env.Get("HELIX_SANDBOX") != "1" {
		return config.Endpoint{}, errors.New("another agent runs commands unasked, and needs the network: add --allow-net, or set HELIX_SANDBOX=1 on a disposable machine")
	}
	program, err := agent.Program()
	if err == nil {
		err = h.Sandbox.LookPath(program)
	}
	if err != nil || s.Provider == "" {
		return config.Endpoint{}, err
	}
	s.MaxCost = 0 // the agent may know a price that Helix does not
	return h.Env.Endpoint(s)
}

// ReachJob is [Host.Reach] for a job.
func (h *Host) ReachJob(job Job) (config.Endpoint, error) {
	o := job.Options
	o.Workspace = h.Source.Dir()
	settings, err := h.Env.ResolveFolder(o)
	if err != nil {
		return config.Endpoint{}, err
	}
	// What a job leaves to an outside agent takes no default.
	settings.Provider = o.Provider
	settings.Model = o.Model
	return h.Reach(job.Agent, settings)
}
