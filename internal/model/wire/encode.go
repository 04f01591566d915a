package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/helixcoder/helix/internal/model"
)

// encoder builds request bodies. A conversation only grows, so it keeps what it
// encoded last time: a turn then costs its own size, plus one copy of the rest.
type encoder struct {
	format Format
	signer string

	mu      sync.Mutex
	request model.Request // that opening was made for, without its messages
	opening []byte        // the body up to the first turn
	turns   []encodedTurn
}

type encodedTurn struct {
	messages []model.Message
	cache    bool
	items    []byte // each followed by a comma
}

// encode puts the conversation last, so that each body extends the one before.
func (e *encoder) encode(req model.Request) ([]byte, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.open(req); err != nil {
		return nil, err
	}
	groups := byTurn(req.Messages)
	e.turns = append(e.turns, make([]encodedTurn, max(0, len(groups)-len(e.turns)))...)
	clear(e.turns[len(groups):])
	size := len(e.opening)
	partsAfter := 0
	for i, group := range slices.Backward(groups) {
		cache := e.format.Breakpoint != nil && e.format.Breakpoint(len(groups)-1-i, partsAfter)
		if old := e.turns[i]; old.cache != cache || !slices.EqualFunc(old.messages, group, sameMessage) {
			turn := newTurn(group, e.signer)
			turn.Cache = cache
			items, err := appendItems(nil, e.format.Items(turn))
			if err != nil {
				return nil, err
			}
			e.turns[i] = encodedTurn{cloneMessages(group), cache, items}
		}
		size += len(e.turns[i].items)
		for _, m := range group {
			partsAfter += 1 + len(m.Calls) + len(m.Results)
		}
	}
	body := append(make([]byte, 0, size+len("]}")), e.opening...)
	for _, turn := range e.turns {
		body = append(body, turn.items...)
	}
	return append(bytes.TrimSuffix(body, []byte(",")), "]}"...), nil
}

// rehearse has the SDK reflect on its types, which the first request would else wait for.
func (e *encoder) rehearse() {
	_, _ = e.encode(model.Request{
		System:   ".",
		Tools:    []model.Tool{{Name: "a", Schema: []byte(`{"type":"object"}`)}},
		Messages: []model.Message{{Role: model.User, Text: "."}},
	})
}

func (e *encoder) open(req model.Request) error {
	req.Messages = nil
	if e.opening != nil && reflect.DeepEqual(e.request, req) {
		return nil
	}
	req.Tools = slices.Clone(req.Tools)
	opening, err := marshal(e.format.Head(req))
	if err != nil {
		return err
	}
	opening = bytes.TrimSuffix(opening, []byte("}"))
	if len(opening) > len("{") {
		opening = append(opening, ',')
	}
	opening = fmt.Appendf(opening, "%q:[", e.format.Field)
	if e.format.Lead != nil {
		opening, err = appendItems(opening, e.format.Lead(req))
		if err != nil {
			return err
		}
	}
	e.request = req
	e.opening = opening
	return nil
}

// byTurn groups adjacent messages of one role. An empty message between them does not count.
func byTurn(messages []model.Message) [][]model.Message {
	groups := make([][]model.Message, 0, len(messages))
	start := -1
	for i, m := range messages {
		switch {
		case isEmpty(m):
		case start >= 0 && messages[start].Role == m.Role:
			groups[len(groups)-1] = messages[start : i+1]
		default:
			start = i
			groups = append(groups, messages[i:i+1])
		}
	}
	return groups
}

func appendItems(dst []byte, items []any) ([]byte, error) {
	for _, item := range items {
		data, err := marshal(item)
		if err != nil {
			return nil, err
		}
		dst = append(append(dst, data...), ',')
	}
	return dst, nil
}

func marshal(v any) ([]byte, error) {
	if m, ok := v.(json.Marshaler); ok {
		return m.MarshalJSON() // json.Marshal would scan the result once more
	}
	return json.Marshal(v)
}

// cloneMessages copies what a caller may change in place, as a compaction does.
func cloneMessages(messages []model.Message) []model.Message {
	clones := slices.Clone(messages)
	for i, m := range clones {
		clones[i].Results = slices.Clone(m.Results)
		clones[i].Images = slices.Clone(m.Images)
		clones[i].Calls = slices.Clone(m.Calls)
		if m.Signed != nil {
			clones[i].Signed = new(*m.Signed)
		}
	}
	return clones
}

// sameMessage is quick for unchanged messages, whose strings share their bytes.
func sameMessage(a, b model.Message) bool {
	return a.Role == b.Role && a.Text == b.Text && sameSigned(a.Signed, b.Signed) &&
		slices.Equal(a.Results, b.Results) && slices.Equal(a.Images, b.Images) && slices.EqualFunc(a.Calls, b.Calls, sameCall)
}

func sameSigned(a, b *model.Signed) bool {
	return a == b || a != nil && b != nil && a.By == b.By && bytes.Equal(a.Data, b.Data)
}

func sameCall(a, b model.Call) bool {
	return a.ID == b.ID && a.Name == b.Name && bytes.Equal(a.Args, b.Args)
}
