package modeltest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

type object = map[string]any

func encode(v object) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic("modeltest: a step cannot be encoded: " + err.Error())
	}
	return string(data)
}

func callID(request, call int) string { return fmt.Sprintf("call_%d_%d", request, call) }

// pieces cuts s as a stream would.
func pieces(s string) []string {
	var all []string
	for piece := range slices.Chunk([]rune(s), max(12, len(s)/8)) {
		all = append(all, string(piece))
	}
	return all
}

// events is a stream of server-sent events.
type events struct{ strings.Builder }

func (e *events) data(v object) { fmt.Fprintf(e, "data: %s\n\n", encode(v)) }

func (e *events) named(name string, v object) {
	v["type"] = name
	fmt.Fprintf(e, "event: %s\n", name)
	e.data(v)
}

// ending picks a format's word for how the step ends.
func (s Step) ending(said, called, truncated string) string {
	switch {
	case s.Truncated:
		return truncated
	case len(s.Calls) > 0:
		return called
	}
	return said
}

func anthropicStream(s Step) string {
	var e events
	e.named("message_start", object{"message": object{"role": "assistant", "usage": object{
		"input_tokens": s.Usage.Input, "output_tokens": 1,
		"cache_read_input_tokens": s.Usage.CacheRead, "cache_creation_input_tokens": s.Usage.CacheWrite,
	}}})
	index := 0
	block := func(start object, delta, field, whole string) {
		e.named("content_block_start", object{"index": index, "content_block": start})
		for _, piece := range pieces(whole) {
			e.named("content_block_delta", object{"index": index, "delta": object{"type": delta, field: piece}})
		}
		e.named("content_block_stop", object{"index": index})
		index++
	}
	if s.Signature != "" {
		block(object{"type": "thinking", "thinking": ""}, "signature_delta", "signature", s.Signature)
	}
	if s.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", s.Text)
	}
	for _, c := range s.Calls {
		block(object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": object{}}, "input_json_delta", "partial_json", string(c.Args))
	}
	stop := object{"stop_reason": s.ending("end_turn", "tool_use", "max_tokens")}
	e.named("message_delta", object{"delta": stop, "usage": object{"output_tokens": s.Usage.Output}})
	e.named("message_stop", object{})
	return e.String()
}

func googleStream(s Step) string {
	var parts []object
	for _, piece := range pieces(s.Text) {
		parts = append(parts, object{"text": piece})
	}
	signed := len(parts) // the first call, or else the empty text at the end
	for _, c := range s.Calls {
		if json.Valid(c.Args) { // Gemini sends a call whole or not at all
			parts = append(parts, object{"functionCall": object{"id": c.ID, "name": c.Name, "args": c.Args}})
		}
	}
	parts = append(parts, object{"text": ""})
	if s.Signature != "" {
		parts[signed]["thoughtSignature"] = s.Signature
	}
	var e events
	for i, part := range parts {
		candidate := object{"content": object{"role": "model", "parts": []object{part}}}
		usage := object{"promptTokenCount": s.Usage.Prompt(), "cachedContentTokenCount": s.Usage.CacheRead}
		if i == len(parts)-1 {
			candidate["finishReason"] = s.ending("STOP", "STOP", "MAX_TOKENS")
			usage["thoughtsTokenCount"] = s.Usage.Output / 2
			usage["candidatesTokenCount"] = s.Usage.Output - s.Usage.Output/2
		}
		e.data(object{"candidates": []object{candidate}, "usageMetadata": usage})
	}
	return strings.ReplaceAll(e.String(), "\n", "\r\n")
}

func (s Step) cachedTokens() object {
	return object{"cached_tokens": s.Usage.CacheRead, "cache_write_tokens": s.Usage.CacheWrite}
}

func chatStream(s Step) string {
	var e events
	delta := func(d object) { e.data(object{"choices": []object{{"index": 0, "delta": d}}}) }
	delta(object{"role": "assistant", "content": ""})
	if s.Signature != "" {
		delta(object{"reasoning_details": []object{{"type": "reasoning.text", "index": 0, "signature": s.Signature}}})
	}
	for _, piece := range pieces(s.Text) {
		delta(object{"content": piece})
	}
	for i, c := range s.Calls {
		delta(object{"tool_calls": []object{{"index": i, "id": c.ID, "type": "function", "function": object{"name": c.Name}}}})
		for _, piece := range pieces(string(c.Args)) {
			delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	e.data(object{"choices": []object{{"index": 0, "finish_reason": s.ending("stop", "tool_calls", "length")}}})
	e.data(object{"choices": []object{}, "usage": object{
		"prompt_tokens": s.Usage.Prompt(), "completion_tokens": s.Usage.Output, "prompt_tokens_details": s.cachedTokens(),
	}})
	return e.String() + "data: [DONE]\n\n"
}

func responsesStream(s Step) string {
	var e events
	item := func(whole object, delta, streamed string) {
		e.named("response.output_item.added", object{"item": object{"type": whole["type"]}})
		for _, piece := range pieces(streamed) {
			e.named(delta, object{"delta": piece})
		}
		e.named("response.output_item.done", object{"item": whole})
	}
	if s.Signature != "" {
		item(object{"type": "reasoning", "id": "rs_1", "summary": []object{}, "encrypted_content": s.Signature}, "", "")
	}
	if s.Text != "" {
		item(object{"type": "message", "role": "assistant"}, "response.output_text.delta", s.Text)
	}
	for _, c := range s.Calls {
		args := string(c.Args)
		item(object{"type": "function_call", "call_id": c.ID, "name": c.Name, "arguments": args}, "response.function_call_arguments.delta", args)
	}
	response := object{"usage": object{"input_tokens": s.Usage.Prompt(), "output_tokens": s.Usage.Output, "input_tokens_details": s.cachedTokens()}}
	if s.Truncated {
		response["incomplete_details"] = object{"reason": "max_output_tokens"}
	}
	e.named("response."+s.ending("completed", "completed", "incomplete"), object{"response": response})
	return e.String()
}
