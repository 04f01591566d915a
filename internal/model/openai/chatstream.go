package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

// chunk is the SDK's ChatCompletionChunk as compatible hosts bend and extend it.
type chunk struct {
	Choices []struct {
		Delta struct {
			Content   content
			Refusal   string
			ToolCalls []fragment `json:"tool_calls"`
			thinkingDelta
		}
		FinishReason string `json:"finish_reason"`
		NativeReason string `json:"native_finish_reason"`
		Usage        *chatUsage
	}
	Usage *chatUsage
	Groq  struct{ Usage *chatUsage } `json:"x_groq"`
	Error json.RawMessage
}

type chatUsage struct {
	Prompt     int64        `json:"prompt_tokens"`
	Completion int64        `json:"completion_tokens"`
	Total      int64        `json:"total_tokens"`
	CacheHits  int64        `json:"prompt_cache_hit_tokens"`
	Details    tokenDetails `json:"prompt_tokens_details"`
}

// fragment is a piece of a call.
type fragment struct {
	Index    int
	ID       string
	Function struct {
		Name      string
		Arguments arguments
	}
	Extra json.RawMessage `json:"extra_content"`
}

// content is a string, or a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Text string }
	err := json.Unmarshal(data, &parts)
	for _, p := range parts {
		*c += content(p.Text)
	}
	return err
}

// arguments is JSON in a string, or else as itself.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		*a = arguments(data)
		return nil
	}
	return json.Unmarshal(data, (*string)(a))
}

// chatReader reads one reply.
type chatReader struct {
	*wire.Draft
	calls    map[int]*wire.Block // the latest at each index
	thinking *thinking
	refusal  strings.Builder
}

func readChat(d *wire.Draft) wire.Reader {
	return (&chatReader{Draft: d, calls: map[int]*wire.Block{}}).chunk
}

func (r *chatReader) chunk(data []byte) error {
	var c chunk
	if err := json.Unmarshal(data, &c); err != nil {
		return err
	}
	usage := cmp.Or(c.Usage, c.Groq.Usage)
	if len(c.Choices) > 0 {
		choice := c.Choices[0]
		usage = cmp.Or(usage, choice.Usage)
		r.think(choice.Delta.thinkingDelta)
		r.Say(string(choice.Delta.Content))
		r.refusal.WriteString(choice.Delta.Refusal)
		for _, f := range choice.Delta.ToolCalls {
			r.join(f)
		}
		r.finish(choice.FinishReason, choice.NativeReason)
	}
	if usage != nil && usage.Prompt+usage.Completion > 0 {
		usage.Details.Read = cmp.Or(usage.Details.Read, usage.CacheHits)
		// Some hosts count reasoning in the total alone.
		r.Usage = usage.Details.usage(usage.Prompt, max(usage.Completion, usage.Total-usage.Prompt))
	}
	if wire.Present(c.Error) {
		return wire.ErrReported
	}
	return nil
}

func (r *chatReader) think(delta thinkingDelta) {
	if delta.empty() {
		return
	}
	if r.thinking == nil {
		r.thinking = &thinking{}
		r.Add(&wire.Block{Opaque: r.thinking})
	}
	r.thinking.add(delta)
}

// join adds a fragment to its call. Some hosts give all calls one index, or
// each fragment a new ID, or repeat the name, so none of those tells by itself
// that a new call has begun.
func (r *chatReader) join(f fragment) {
	call := r.calls[f.Index]
	if call == nil || begins(f, call) {
		call = r.Add(&wire.Block{Call: true})
		r.calls[f.Index] = call
	}
	call.ID, call.Name = cmp.Or(call.ID, f.ID), cmp.Or(call.Name, f.Function.Name)
	call.Args = append(call.Args, f.Function.Arguments...)
	if wire.Present(f.Extra) {
		call.Opaque = f.Extra
	}
}

// begins reports whether f starts a call after the one that has its index.
func begins(f fragment, last *wire.Block) bool {
	name, args := f.Function.Name, bytes.TrimSpace(last.Args)
	switch {
	case name == "" || last.Name == "":
		return false
	case name != last.Name:
		return true
	case f.ID == last.ID && f.Function.Arguments == "":
		return false
	}
	return bytes.HasSuffix(args, []byte("}")) && json.Valid(args)
}

func (r *chatReader) finish(reason, native string) {
	// A gateway can say "tool_calls" of a call that its upstream cut off.
	switch native = strings.ToLower(native); {
	case reason == "":
	case reason == "length", reason == "model_length", native == "length", native == "max_tokens", native == "max_output_tokens":
		r.Fail(model.Truncated, reason)
	case reason == "content_filter", r.refusal.Len() > 0:
		r.Fail(model.Refused, cmp.Or(r.refusal.String(), reason))
	case reason == "insufficient_system_resource":
		r.Fail(model.Transient, reason)
	case reason == "error", reason == "abort":
		r.Fail(model.Broken, cmp.Or(native, reason))
	default:
		r.Stop()
	}
}
