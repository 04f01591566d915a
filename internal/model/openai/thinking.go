package openai

import (
	"encoding/json"
	"maps"
)

// thinkingDelta holds the fields in which compatible hosts stream thinking.
type thinkingDelta struct {
	Reasoning string   `json:"reasoning,omitempty"`
	Content   string   `json:"reasoning_content,omitempty"`
	Details   []detail `json:"reasoning_details,omitempty"`
}

// detail is one of OpenRouter's records of thinking, with whatever fields it has.
type detail map[string]json.RawMessage

func (d thinkingDelta) empty() bool {
	return d.Reasoning == "" && d.Content == "" && len(d.Details) == 0
}

// thinking joins deltas. It encodes as the field to send back with the message.
type thinking struct {
	reasoning, content []byte
	details            []detail
}

func (t *thinking) add(delta thinkingDelta) {
	t.reasoning = append(t.reasoning, delta.Reasoning...)
	t.content = append(t.content, delta.Content...)
	for _, d := range delta.Details {
		if n := len(t.details); n == 0 || !t.details[n-1].extend(d) {
			t.details = append(t.details, d)
		}
	}
}

// extend adds next to d if it is a further fragment of the same text.
func (d detail) extend(next detail) bool {
	field := "text"
	kind := string(d["type"])
	switch {
	case kind != string(next["type"]) || string(d["index"]) != string(next["index"]):
		return false
	case kind == `"reasoning.summary"`:
		field = "summary"
	case kind != `"reasoning.text"`:
		return false
	}
	maps.DeleteFunc(next, func(_ string, value json.RawMessage) bool { return string(value) == "null" || string(value) == `""` })
	if before, after := d[field], next[field]; isJSONString(before) && isJSONString(after) {
		next[field] = append(before[:len(before)-1], after[1:]...)
	}
	maps.Copy(d, next)
	return true
}

func isJSONString(value json.RawMessage) bool { return len(value) > 0 && value[0] == '"' }

// MarshalJSON keeps the fullest form alone, since hosts repeat a thought in several.
func (t *thinking) MarshalJSON() ([]byte, error) {
	switch {
	case len(t.details) > 0:
		return json.Marshal(thinkingDelta{Details: t.details})
	case len(t.content) > 0:
		return json.Marshal(thinkingDelta{Content: string(t.content)})
	}
	return json.Marshal(thinkingDelta{Reasoning: string(t.reasoning)})
}
