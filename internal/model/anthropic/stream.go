package anthropic

import (
	"cmp"
	"encoding/json"

	sdk "github.com/anthropics/anthropic-sdk-go"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

// event is the part of the SDK's MessageStreamEventUnion that matters here,
// which is far quicker to decode.
type event struct {
	Type    string
	Index   int
	Message struct{ Usage *usage }
	Usage   *usage
	Block   struct {
		Type, ID, Name, Text, Thinking, Signature, Data string
		Input                                           json.RawMessage
	} `json:"content_block"`
	Delta struct {
		Text, Thinking, Signature string
		PartialJSON               string                       `json:"partial_json"`
		StopReason                sdk.StopReason               `json:"stop_reason"`
		StopDetails               struct{ Explanation string } `json:"stop_details"`
	}
}

// usage converts to [model.Usage]. Its counts are cumulative, and each event
// overwrites those that it has.
type usage struct {
	Input      int64 `json:"input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

// reader reads one reply.
type reader struct {
	*wire.Draft
	open map[int]*openBlock
}

// openBlock is a content block between its start and its stop.
type openBlock struct {
	*wire.Block
	kind                string
	input               json.RawMessage // a call's arguments, if no fragment follows
	thinking, signature []byte
}

func read(d *wire.Draft) wire.Reader { return reader{d, map[int]*openBlock{}}.event }

func (r reader) event(data []byte) error {
	e := event{Usage: (*usage)(&r.Usage)}
	e.Message.Usage = e.Usage
	err := json.Unmarshal(data, &e)
	b := r.open[e.Index]
	switch e.Type {
	case "", "message_start":
	case "content_block_start":
		r.start(e)
	case "content_block_delta":
		if b != nil {
			r.extend(b, e)
		}
	case "content_block_stop":
		if b != nil {
			b.close()
			delete(r.open, e.Index)
		}
	case "message_delta":
		r.stop(e)
	case "message_stop":
		return wire.ErrDone
	case "error":
		return wire.ErrReported
	default:
		return nil // a ping, or news to us
	}
	return err
}

func (r reader) start(e event) {
	start := e.Block
	b := &openBlock{Block: &wire.Block{}, kind: start.Type}
	switch start.Type {
	case "text":
		r.Write(b.Block, start.Text)
	case "tool_use":
		b.Block = &wire.Block{Call: true, ID: start.ID, Name: start.Name}
		b.input = start.Input
	case "thinking":
		b.thinking = []byte(start.Thinking)
		b.signature = []byte(start.Signature)
	case "redacted_thinking":
		b.Opaque = sdk.RedactedThinkingBlockParam{Data: start.Data}
	default:
		return
	}
	r.Add(b.Block)
	r.open[e.Index] = b
}

func (r reader) extend(b *openBlock, e event) {
	switch b.kind {
	case "text":
		r.Write(b.Block, e.Delta.Text)
	case "tool_use":
		b.Args = append(b.Args, e.Delta.PartialJSON...)
	case "thinking":
		b.thinking = append(b.thinking, e.Delta.Thinking...)
		b.signature = append(b.signature, e.Delta.Signature...)
	}
}

func (b *openBlock) close() {
	if len(b.Args) == 0 {
		b.Args = b.input
	}
	if len(b.signature) > 0 { // thinking without one would be refused
		b.Opaque = sdk.ThinkingBlockParam{Thinking: string(b.thinking), Signature: string(b.signature)}
	}
}

func (r reader) stop(e event) {
	reason := e.Delta.StopReason
	switch reason {
	case "":
	case sdk.StopReasonMaxTokens:
		r.Fail(model.Truncated, "")
	case sdk.StopReasonModelContextWindowExceeded:
		r.Fail(model.Overflow, "")
	case sdk.StopReasonRefusal:
		r.Fail(model.Refused, cmp.Or(e.Delta.StopDetails.Explanation, string(reason)))
	default:
		r.Stop()
		for _, b := range r.open {
			if b.Call {
				r.Fail(model.Broken, "a call was left open")
			}
		}
	}
}
