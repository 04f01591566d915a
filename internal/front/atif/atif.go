// Package atif writes a stored session in the Agent Trajectory Interchange
// Format, which Harbor and the Terminal-Bench leaderboard read.
package atif

import (
	"cmp"
	"encoding/json"
	"errors"
	"iter"
	"time"

	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

// schemaVersion is an old one on purpose: some readers refuse those that they do not know.
const schemaVersion = "ATIF-v1.6"

// Trajectory is one session.
type Trajectory struct {
	SchemaVersion string `json:"schema_version"`
	SessionID     string `json:"session_id"`
	Agent         agent  `json:"agent"`
	Steps         []step `json:"steps"`
	Totals        totals `json:"final_metrics"`
	Extra         struct {
		Runs []protocol.RunCompleted `json:"runs,omitempty"`
	} `json:"extra"`
}

type agent struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	Model   string `json:"model_name"`
}

type step struct {
	ID          int       `json:"step_id"`
	Time        time.Time `json:"timestamp,omitzero"`
	Source      string    `json:"source"`
	Message     string    `json:"message"`
	Model       string    `json:"model_name,omitempty"`
	Calls       []call    `json:"tool_calls,omitempty"`
	Metrics     *metrics  `json:"metrics,omitempty"`
	Observation struct {
		Results []result `json:"results"`
	} `json:"observation,omitzero"`
}

type call struct {
	ID   string          `json:"tool_call_id"`
	Name string          `json:"function_name"`
	Args json.RawMessage `json:"arguments"`
}

type result struct {
	Call    string `json:"source_call_id"`
	Content string `json:"content"`
}

// metrics are a step's. Prompt includes the cached tokens, and USD is nil for a
// model without a price.
type metrics struct {
	Prompt     int64    `json:"prompt_tokens"`
	Cached     int64    `json:"cached_tokens"`
	Completion int64    `json:"completion_tokens"`
	USD        *float64 `json:"cost_usd,omitempty"`
}

type totals struct {
	Prompt     int64    `json:"total_prompt_tokens"`
	Cached     int64    `json:"total_cached_tokens"`
	Completion int64    `json:"total_completion_tokens"`
	USD        *float64 `json:"total_cost_usd,omitempty"`
}

// builder takes the steps from a session's messages, which hold all that the
// model saw, and their times and costs from the events between them.
type builder struct {
	Trajectory
	now       time.Time
	newPrompt bool
	// spent is the current run's cost so far, and charged the part that steps account for.
	spent, charged protocol.CostUpdated
	usd            float64
	unpriced       bool
}

// New converts a session. The version is Helix's.
func New(session, version string, entries iter.Seq[journal.Entry]) (Trajectory, error) {
	b := builder{Trajectory: Trajectory{SchemaVersion: schemaVersion, SessionID: session, Agent: agent{Name: "helix", Version: version}}}
	for entry := range entries {
		switch {
		case entry.Message != nil && entry.Message.Role == model.Assistant:
			b.reply(*entry.Message)
		case entry.Message != nil:
			b.answer(*entry.Message)
		case entry.History != nil:
			b.add(step{Source: "system", Message: "From here on, the model saw a shortened or restarted conversation."})
		case entry.Type != "":
			b.event(entry.Event)
		}
	}
	if len(b.Steps) == 0 {
		return Trajectory{}, errors.New("the session has had no prompt yet, and a trajectory cannot be empty")
	}
	if !b.unpriced {
		b.Totals.USD = &b.usd
	}
	return b.Trajectory, nil
}

func (b *builder) event(event protocol.Event) {
	b.now = event.Time
	switch p := event.Payload().(type) {
	case protocol.RunStarted:
		b.Agent.Model = p.Model
		b.newPrompt = true
		b.spent = protocol.CostUpdated{}
		b.charged = protocol.CostUpdated{}
	case protocol.CostUpdated:
		more := between(b.spent, p)
		b.Totals.Prompt += more.Prompt
		b.Totals.Cached += more.Cached
		b.Totals.Completion += more.Completion
		b.usd += p.USD - b.spent.USD
		b.unpriced = b.unpriced || !p.Priced
		b.spent = p
	case protocol.RunCompleted:
		b.Extra.Runs = append(b.Extra.Runs, p)
	}
}

func (b *builder) reply(m model.Message) {
	author := cmp.Or(b.spent.EscalatedTo, b.Agent.Model)
	s := step{Source: "agent", Message: m.Text, Model: author, Metrics: between(b.charged, b.spent)}
	b.charged = b.spent
	for _, c := range m.Calls {
		s.Calls = append(s.Calls, call{c.ID, c.Name, c.Args})
	}
	b.add(s)
}

// answer adds what the model was told: results belong to the step that asked for them.
func (b *builder) answer(m model.Message) {
	if len(b.Steps) > 0 {
		last := &b.Steps[len(b.Steps)-1]
		for _, c := range last.Calls {
			for _, r := range m.Results {
				if r.ID == c.ID {
					last.Observation.Results = append(last.Observation.Results, result{r.ID, r.Output})
				}
			}
		}
	}
	switch {
	case m.Text == "":
	case b.newPrompt:
		b.newPrompt = false
		b.add(step{Source: "user", Message: m.Text})
	default:
		b.add(step{Source: "system", Message: m.Text})
	}
}

func (b *builder) add(s step) {
	s.ID = len(b.Steps) + 1
	s.Time = b.now
	b.Steps = append(b.Steps, s)
}

// between returns what was spent from one of a run's totals to a later one.
func between(from, to protocol.CostUpdated) *metrics {
	prompt := func(c protocol.CostUpdated) int64 { return c.InputTokens + c.CacheReadTokens + c.CacheWriteTokens }
	m := &metrics{
		Prompt:     prompt(to) - prompt(from),
		Cached:     to.CacheReadTokens - from.CacheReadTokens,
		Completion: to.OutputTokens - from.OutputTokens,
	}
	if to.Priced {
		m.USD = new(to.USD - from.USD)
	}
	return m
}
