package openai

import (
	"encoding/json"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

// foreignSignature stands in, at Gemini, for that of a call that another model made.
const foreignSignature = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func (a adapter) chatFormat() wire.Format {
	f := wire.Format{
		Name: "chat", Field: "messages",
		Head: a.chatHead, Lead: a.chatSystem, Items: a.chatItems, Post: a.poster(chatPath), Read: readChat,
		EndsAtDone: true, Instead: a.insteadOfChat,
	}
	if a.needsMarkers() {
		f.Breakpoint = func(turnsAfter, _ int) bool { return turnsAfter == 0 }
	}
	return f
}

// insteadOfChat answers the refusals that no host's name foretells.
func (a adapter) insteadOfChat(refusal *model.Error) (wire.Format, bool) {
	words := strings.ToLower(refusal.Message)
	breaksRoleOrder := strings.Contains(words, "after role 'tool'") || strings.Contains(words, "roles must alternate")
	// A host counts the output limit towards the window, so it may be all that overflows.
	blamesOutputLimit := refusal.Kind == model.Overflow || wire.NamesOutputLimit(words)
	switch {
	case wire.NamesResponses(words):
		return a.responsesFormat(), true
	case breaksRoleOrder && !a.alternates:
		a.alternates = true
	case blamesOutputLimit && a.outputLimit() > 0:
		a.Info.MaxOutput = 0
	default:
		return wire.Format{}, false
	}
	return a.chatFormat(), true
}

// outputLimit is 0 for OpenAI's models, which default to their most. Some refuse the field.
func (a adapter) outputLimit() int64 {
	if a.atOpenAI() || a.openAIsOwn() {
		return 0
	}
	return a.Info.MaxOutput
}

// needsMarkers reports whether the host caches only what it is told to.
func (a adapter) needsMarkers() bool { return a.At(openRouter) && a.Named("claude-") }

// needsReasoningField reports whether every message of the model's must have
// its reasoning, even where there was none.
func (a adapter) needsReasoningField() bool {
	return a.At(deepSeek) || a.Named("deepseek-v4") && !a.At(openRouter)
}

func (a adapter) chatHead(req model.Request) any {
	p := sdk.ChatCompletionNewParams{Model: a.Model}
	p.StreamOptions.IncludeUsage = sdk.Bool(true)
	for _, t := range req.Tools {
		function := shared.FunctionDefinitionParam{Name: t.Name, Description: sdk.String(t.Description)}
		function.SetExtraFields(parameters(t.Schema))
		p.Tools = append(p.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	if req.NoCalls && len(p.Tools) > 0 {
		p.ToolChoice.OfAuto = sdk.String("none")
	}
	if a.atOpenAI() && req.CacheKey != "" {
		p.PromptCacheKey = sdk.String(req.CacheKey)
	}
	if limit := a.outputLimit(); limit > 0 {
		p.MaxTokens = sdk.Int(limit)
	}
	extra := map[string]any{"stream": true}
	if effort := a.effort(); effort != "" && a.At(openRouter) {
		extra["reasoning"] = shared.ReasoningParam{Effort: effort}
	} else {
		p.ReasoningEffort = effort
	}
	p.SetExtraFields(extra)
	return p
}

func (a adapter) chatSystem(req model.Request) []any {
	switch {
	case req.System == "":
		return nil
	case a.needsMarkers():
		return []any{sdk.SystemMessage(marked(req.System))}
	}
	return []any{sdk.SystemMessage(req.System)}
}

func (a adapter) chatItems(turn wire.Turn) []any {
	if turn.Role == model.Assistant {
		return []any{a.assistantMessage(turn)}
	}
	var items []any
	var texts []string
	var content []sdk.ChatCompletionContentPartUnionParam
	for i, p := range turn.Parts {
		for _, image := range p.Shows { // a tool's message holds only text
			content = append(content, chatImage(image))
			texts = append(texts, "From the results above: "+image.Label())
		}
		switch {
		case p.Image != nil:
			content = append(content, chatImage(*p.Image))
		case p.Result == nil:
			texts = append(texts, p.Text)
		case turn.Cache && i == len(turn.Parts)-1:
			items = append(items, sdk.ToolMessage(marked(output(p.Result)), p.Result.ID))
		default:
			items = append(items, sdk.ToolMessage(output(p.Result), p.Result.ID))
		}
	}
	// One message, since many chat templates want the roles to alternate.
	text := strings.Join(texts, "\n\n")
	if a.alternates && text != "" && len(items) > 0 {
		items = append(items, sdk.AssistantMessage("I have the results."))
	}
	switch {
	case text == "" && content == nil:
		return items
	case text == "":
	case turn.Cache:
		content = append(content, sdk.ChatCompletionContentPartUnionParam{OfText: &marked(text)[0]})
	case content != nil:
		content = append(content, sdk.TextContentPart(text))
	default:
		return append(items, sdk.UserMessage(text))
	}
	return append(items, sdk.UserMessage(content))
}

func chatImage(image model.Image) sdk.ChatCompletionContentPartUnionParam {
	return sdk.ImageContentPart(sdk.ChatCompletionContentPartImageImageURLParam{URL: image.URL()})
}

func (a adapter) assistantMessage(turn wire.Turn) sdk.ChatCompletionAssistantMessageParam {
	var message sdk.ChatCompletionAssistantMessageParam
	var text string
	extra := map[string]any{}
	if a.needsReasoningField() {
		extra["reasoning_content"] = ""
	}
	for _, p := range turn.Parts {
		text += p.Text
		if p.Call != nil {
			if p.Opaque == nil && a.At(gemini) && len(message.ToolCalls) == 0 {
				p.Opaque = json.RawMessage(foreignSignature)
			}
			message.ToolCalls = append(message.ToolCalls, toolCall(p))
			continue
		}
		var thinking map[string]json.RawMessage
		if !a.At(groq) && json.Unmarshal(p.Opaque, &thinking) == nil { // Groq refuses its own
			for field, value := range thinking {
				extra[field] = value
			}
		}
	}
	if text != "" {
		message.Content.OfString = sdk.String(text)
	}
	message.SetExtraFields(extra)
	return message
}

func toolCall(p wire.Part) sdk.ChatCompletionMessageToolCallUnionParam {
	call := &sdk.ChatCompletionMessageFunctionToolCallParam{ID: p.Call.ID}
	call.Function.Name = p.Call.Name
	call.Function.Arguments = string(p.Call.Args)
	if p.Opaque != nil {
		call.SetExtraFields(map[string]any{"extra_content": p.Opaque})
	}
	return sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: call}
}

// marked is text that ends a cached prefix.
func marked(text string) []sdk.ChatCompletionContentPartTextParam {
	part := sdk.ChatCompletionContentPartTextParam{Text: text}
	part.SetExtraFields(map[string]any{"cache_control": json.RawMessage(`{"type":"ephemeral"}`)})
	return []sdk.ChatCompletionContentPartTextParam{part}
}

// output is a result as text alone, since these APIs have no flag for failure.
func output(r *model.Result) string {
	switch {
	case r.Failed:
		return "Error: " + r.Output
	case strings.TrimSpace(r.Output) == "":
		return "(no output)"
	}
	return r.Output
}
