package agent

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

// A ledger is the account that a run shares with its subagents. Between calls,
// when it has none, the run may use the fields without the lock.
type ledger struct {
	mu          sync.Mutex
	cost        protocol.CostUpdated
	retrieved   []string
	guessedCost atomic.Bool
}

func (r *run) withinBudget() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if limit := r.Options.MaxCost; limit > 0 && r.cost.USD >= limit {
		return end(protocol.StatusOverBudget, "The run cost %s, which reaches the limit of %s.", text.USD(r.cost.USD, true), text.USD(limit, true))
	}
	return nil
}

// charge emits the totals under the lock, so that they never seem to fall.
func (r *run) charge(u model.Usage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	c := &r.cost
	c.USD += r.Info.Cost(u)
	c.InputTokens += u.Input
	c.CacheReadTokens += u.CacheRead
	c.CacheWriteTokens += u.CacheWrite
	c.OutputTokens += u.Output
	if !r.subagent {
		c.ContextTokens = u.Prompt() + u.Output
		c.ContextWindow = r.window()
	}
	r.Emit(*c)
}

func (l *ledger) noteRetrieved(file string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if file != "" && !slices.Contains(l.retrieved, file) {
		l.retrieved = append(l.retrieved, file)
	}
}
