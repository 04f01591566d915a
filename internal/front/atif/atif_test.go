package atif

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

func event(p protocol.Payload) journal.Entry {
	data, _ := json.Marshal(p)
	return journal.Entry{Event: protocol.Event{Type: p.EventType(), Data: data}}
}

func message(m model.Message) journal.Entry {
	return journal.Entry{Record: journal.Record{Message: &m}}
}

func TestASessionOfTwoRunsWithACompactionAndALostLine(t *testing.T) {
	got, err := New("id", "v1", slices.Values([]journal.Entry{
		event(protocol.RunStarted{Model: "first"}),
		message(model.Message{Role: model.User, Text: "fix"}),
		event(protocol.CostUpdated{Priced: true, USD: 1, InputTokens: 10, CacheWriteTokens: 5, OutputTokens: 1}),
		message(model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "a"}}}),
		message(model.Message{Role: model.User, Results: []model.Result{{ID: "a", Output: "A"}, {ID: "lost"}}, Text: "red"}),
		{Record: journal.Record{History: []model.Message{{}}}},
		event(protocol.CostUpdated{Priced: true, USD: 3, InputTokens: 12, CacheWriteTokens: 5, CacheReadTokens: 15, OutputTokens: 3}),
		message(model.Message{Role: model.Assistant, Text: "done"}),
		event(protocol.RunStarted{Model: "second"}),
		message(model.Message{Role: model.User, Text: "more"}),
		event(protocol.CostUpdated{InputTokens: 7}),
		message(model.Message{Role: model.Assistant}),
	}))
	if err != nil {
		t.Fatal(err)
	}
	var steps []string
	for _, s := range got.Steps {
		spent, _ := json.Marshal(s.Metrics)
		steps = append(steps, fmt.Sprintf("%d %s %s %v %s", s.ID, s.Source, s.Model, s.Observation.Results, spent))
	}
	want := []string{
		"1 user  [] null",
		`2 agent first [{a A}] {"prompt_tokens":15,"cached_tokens":0,"completion_tokens":1,"cost_usd":1}`,
		"3 system  [] null",
		"4 system  [] null",
		`5 agent first [] {"prompt_tokens":17,"cached_tokens":15,"completion_tokens":2,"cost_usd":2}`,
		"6 user  [] null",
		`7 agent second [] {"prompt_tokens":7,"cached_tokens":0,"completion_tokens":0}`,
	}
	if !slices.Equal(steps, want) || got.Totals != (totals{Prompt: 39, Cached: 15, Completion: 3}) {
		t.Errorf("got %q, %+v", steps, got.Totals)
	}
	if _, err := New("id", "v1", slices.Values([]journal.Entry{})); err == nil {
		t.Error("an empty session gave a trajectory")
	}
}
