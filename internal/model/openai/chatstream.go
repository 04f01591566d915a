package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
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
	Usage   *chatUsage
	Groq    struct{ Usage *chatUsage } `json:"x_groq"`
	Timings struct {
		Cached int64 `json:"cache_n"`
	}
	Error   json.RawMessage
	Message json.RawMessage // of an error with no wrapper
}

func (c chunk) isError() bool {
	return wire.Present(c.Error) || isJSONString(c.Message) && c.Choices == nil
}

type chatUsage struct {
	Prompt     int64        `json:"prompt_tokens"`
	Completion int64        `json:"completion_tokens"`
	Total      int64        `json:"total_tokens"`
	CacheHits  int64        `json:"prompt_cache_hit_tokens"`
	Cached     int64        `json:"cached_tokens"`
	Details    tokenDetails `json:"prompt_tokens_details"`
}

// fragment is a piece of a call.
type fragment struct {
	Index    *int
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
	calls map[int]*wire.Block // the latest at each index
	// repeated is a whole call whose name has come again, and nothing with it. Only
	// further arguments show that this began another call.
	repeated *wire.Block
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
		usage.Details.Read = cmp.Or(usage.Details.Read, usage.CacheHits, usage.Cached, c.Timings.Cached)
		// Some hosts count reasoning in the total alone.
		r.Usage = usage.Details.usage(usage.Prompt, max(usage.Completion, usage.Total-usage.Prompt))
	}
	if c.isError() {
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
	call := r.latest(f)
	name := f.Function.Name
	switch {
	case call == nil || f.namesAnotherTool(call):
		call = r.Add(&wire.Block{Call: true})
	case !r.mayFollow(f, call):
	case f.onlyRepeats(call):
		r.repeated = call
	default:
		call = r.Add(&wire.Block{Call: true, Name: call.Name})
	}
	if f.Index != nil {
		r.calls[*f.Index] = call
	}
	call.ID = cmp.Or(call.ID, f.ID)
	call.Name = cmp.Or(call.Name, name)
	call.Args = append(call.Args, f.Function.Arguments...)
	if wire.Present(f.Extra) {
		call.Opaque = f.Extra
	}
}

func (f fragment) namesAnotherTool(call *wire.Block) bool {
	return f.Function.Name != "" && call.Name != "" && f.Function.Name != call.Name
}

// onlyRepeats reports whether f brings neither arguments nor a new ID.
func (f fragment) onlyRepeats(call *wire.Block) bool {
	return f.Function.Arguments == "" && (f.ID == "" || f.ID == call.ID)
}

// mayFollow reports whether f could begin a second call to the same tool: the
// first is whole, and its name has come again.
func (r *chatReader) mayFollow(f fragment, call *wire.Block) bool {
	namedAgain := f.Function.Name != "" || r.repeated == call
	return namedAgain && call.Name != "" && isWholeObject(call.Args)
}

// latest returns the call that f would go on with: that at its index, or else
// the last with its ID, or else the last of all.
func (r *chatReader) latest(f fragment) (call *wire.Block) {
	if f.Index != nil {
		return r.calls[*f.Index]
	}
	for _, b := range slices.Backward(r.Blocks) {
		if !b.Call {
			continue
		}
		if f.ID != "" && b.ID == f.ID {
			return b
		}
		call = cmp.Or(call, b)
	}
	return call
}

func isWholeObject(args []byte) bool {
	return bytes.HasSuffix(bytes.TrimSpace(args), []byte("}")) && json.Valid(args)
}

func (r *chatReader) finish(reason, native string) {
	// A gateway can say "tool_calls" of a call that its upstream cut off.
	native = strings.ToLower(native)
	switch {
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
