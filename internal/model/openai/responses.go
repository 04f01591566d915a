package openai

import (
	"encoding/json"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

func (a adapter) responsesFormat() wire.Format {
	return wire.Format{
		Name: "responses", Field: "input",
		Head: a.responsesHead, Items: responsesItems, Post: a.poster(responsesPath), Read: readResponse,
	}
}

func (a adapter) responsesHead(req model.Request) any {
	// Nothing is stored at OpenAI, so the reasoning travels with the conversation.
	p := responses.ResponseNewParams{
		Model:   a.Model,
		Store:   sdk.Bool(false),
		Include: []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent},
	}
	p.Reasoning.Effort = a.effort()
	if req.System != "" {
		p.Instructions = sdk.String(req.System)
	}
	if req.CacheKey != "" {
		p.PromptCacheKey = sdk.String(req.CacheKey)
	}
	for _, t := range req.Tools {
		// Strict, the default here, would make optional arguments required.
		tool := &responses.FunctionToolParam{Name: t.Name, Description: sdk.String(t.Description), Strict: sdk.Bool(false)}
		tool.SetExtraFields(parameters(t.Schema))
		p.Tools = append(p.Tools, responses.ToolUnionParam{OfFunction: tool})
	}
	if req.NoCalls && len(p.Tools) > 0 {
		p.ToolChoice.OfToolChoiceMode = sdk.Opt(responses.ToolChoiceOptionsNone)
	}
	p.SetExtraFields(map[string]any{"stream": true})
	return p
}

// responsesItems reads a part's Opaque as a message's phase if it is a string,
// and else as an item of reasoning.
func responsesItems(turn wire.Turn) []any {
	var items []any
	for _, p := range turn.Parts {
		switch {
		case p.Result != nil:
			items = append(items, callOutput(p))
		case p.Image != nil:
			image := &responses.ResponseInputImageParam{ImageURL: sdk.String(p.Image.URL()), Detail: responses.ResponseInputImageDetailAuto}
			item := responses.EasyInputMessageParam{Role: responses.EasyInputMessageRoleUser}
			item.Content.OfInputItemContentList = responses.ResponseInputMessageContentListParam{{OfInputImage: image}}
			items = append(items, item)
		case p.Call != nil:
			items = append(items, responses.ResponseFunctionToolCallParam{CallID: p.Call.ID, Name: p.Call.Name, Arguments: string(p.Call.Args)})
		case p.Text != "":
			item := responses.EasyInputMessageParam{Role: responses.EasyInputMessageRole(turn.Role)}
			item.Content.OfString = sdk.String(p.Text)
			_ = json.Unmarshal(p.Opaque, &item.Phase) // most messages have none
			items = append(items, item)
		case !isJSONString(p.Opaque):
			items = append(items, p.Opaque)
		}
	}
	return items
}

func callOutput(p wire.Part) responses.ResponseInputItemFunctionCallOutputParam {
	item := responses.ResponseInputItemFunctionCallOutputParam{CallID: sdk.String(p.Result.ID)}
	if len(p.Shows) == 0 {
		item.Output.OfString = sdk.String(output(p.Result))
		return item
	}
	list := responses.ResponseFunctionCallOutputItemListParam{{OfInputText: &responses.ResponseInputTextContentParam{Text: output(p.Result)}}}
	for _, image := range p.Shows {
		content := &responses.ResponseInputImageContentParam{ImageURL: sdk.String(image.URL())}
		list = append(list, responses.ResponseFunctionCallOutputItemUnionParam{OfInputImage: content})
	}
	item.Output.OfResponseFunctionCallOutputItemArray = list
	return item
}

// responseEvent is the part of the SDK's ResponseStreamEventUnion that matters
// here, which is far quicker to decode.
type responseEvent struct {
	Type, Refusal string
	Delta         string
	Item          outputItem
	Response      struct {
		Incomplete struct{ Reason string } `json:"incomplete_details"`
		Usage      struct {
			Input   int64        `json:"input_tokens"`
			Output  int64        `json:"output_tokens"`
			Details tokenDetails `json:"input_tokens_details"`
		}
	}
}

type outputItem struct {
	Type, ID, Status, Phase, Name, Arguments string
	CallID                                   string `json:"call_id"`
	Encrypted                                string `json:"encrypted_content"`
	Summary                                  []struct{ Text string }
}

// responseReader reads one reply, whose items come one after the other.
type responseReader struct {
	*wire.Draft
	message *wire.Block // the one that is arriving, if any
	calling bool        // a call is arriving
}

func readResponse(d *wire.Draft) wire.Reader { return (&responseReader{Draft: d}).event }

func (r *responseReader) event(data []byte) error {
	var e responseEvent
	err := json.Unmarshal(data, &e)
	if u := e.Response.Usage; u.Input > 0 {
		r.Usage = u.Details.usage(u.Input, u.Output)
	}
	switch e.Type {
	case "":
	case "response.output_item.added":
		r.calling = r.calling || e.Item.Type == "function_call"
	case "response.output_text.delta":
		if r.message == nil {
			r.message = r.Add(&wire.Block{})
		}
		r.Write(r.message, e.Delta)
	case "response.output_item.done":
		r.add(e.Item)
	case "response.refusal.done":
		r.Fail(model.Refused, e.Refusal)
	case "response.completed":
		r.Stop()
		if r.calling {
			r.Fail(model.Broken, "a call was left open")
		}
		return wire.ErrDone
	case "response.incomplete":
		kind := model.Truncated
		if e.Response.Incomplete.Reason == "content_filter" {
			kind = model.Refused
		}
		r.Fail(kind, e.Response.Incomplete.Reason)
		return wire.ErrDone
	case "response.failed", "error":
		return wire.ErrReported
	default:
		return nil
	}
	return err
}

func (r *responseReader) add(item outputItem) {
	switch {
	case item.Type == "function_call" && item.Status != "incomplete":
		r.Add(&wire.Block{Call: true, ID: item.CallID, Name: item.Name, Args: []byte(item.Arguments)})
		r.calling = false
	case item.Type == "reasoning" && item.Encrypted != "":
		reasoning := responses.ResponseReasoningItemParam{ID: item.ID, EncryptedContent: sdk.String(item.Encrypted)}
		reasoning.Summary = make([]responses.ResponseReasoningItemSummaryParam, len(item.Summary)) // required, even if empty
		for i, s := range item.Summary {
			reasoning.Summary[i].Text = s.Text
		}
		r.Add(&wire.Block{Opaque: reasoning})
	case item.Type == "message" && item.Phase != "" && r.message != nil:
		r.message.Opaque = item.Phase
	}
	r.message = nil
}
