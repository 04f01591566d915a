// Package anthropic speaks Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go"
	"github.com/anthropics/anthropic-sdk-go/option"
	"github.com/anthropics/anthropic-sdk-go/packages/param"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

const (
	defaultMaxTokens = 32_000 // every Claude since the fourth can write this much
	leastMaxTokens   = 4096
	cacheReach       = 20 // how many blocks a cache marker looks back
)

type adapter struct{ wire.Config }

// New returns the model that c names.
func New(c wire.Config) model.Model {
	c.Info.MaxOutput = cmp.Or(c.Info.MaxOutput, defaultMaxTokens)
	return wire.New(c, adapter{c}.format())
}

func (a adapter) format() wire.Format {
	return wire.Format{
		Name: "anthropic", Field: "messages", Head: a.head, Items: items, Post: a.post, Read: read, Instead: a.instead,
		// The request's own marker is on its last block. After a turn of many calls
		// that cannot reach what the request before it cached, so mark that too.
		Breakpoint: func(turnsAfter, partsAfter int) bool { return turnsAfter == 2 && partsAfter >= cacheReach },
	}
}

// instead halves the output limit for a host that allows less than the vendor. The field cannot be left out.
func (a adapter) instead(refusal *model.Error) (wire.Format, bool) {
	if refusal.Kind != model.Invalid || !wire.NamesOutputLimit(refusal.Message) || a.Info.MaxOutput <= leastMaxTokens {
		return wire.Format{}, false
	}
	a.Info.MaxOutput /= 2
	return a.format(), true
}

func (a adapter) post(ctx context.Context, client *wire.Client, body []byte) (resp *http.Response, err error) {
	credential := option.WithAPIKey(a.Key)
	if a.Bearer {
		credential = option.WithAuthToken(a.Key)
	}
	// Not NewClient, which reads the environment and links every service.
	api := sdk.Client{Options: []option.RequestOption{
		option.WithBaseURL(a.BaseURL.String()), credential,
		option.WithHTTPClient(client), option.WithMaxRetries(0),
	}}
	if a.bindsThinking() {
		api.Options = append(api.Options, option.WithHeader("anthropic-beta", sdk.AnthropicBetaThinkingBindingControls2026_08_01))
	}
	err = api.Post(ctx, "v1/messages", body, &resp)
	return resp, err
}

func (a adapter) head(req model.Request) any {
	p := sdk.MessageNewParams{
		Model:        a.Model,
		MaxTokens:    a.Info.MaxOutput,
		CacheControl: sdk.NewCacheControlEphemeralParam(),
	}
	if strings.TrimSpace(req.System) != "" {
		// This marker outlives a compaction, and serves other sessions too.
		p.System = []sdk.TextBlockParam{{Text: req.System, CacheControl: sdk.NewCacheControlEphemeralParam()}}
	}
	for _, t := range req.Tools {
		p.Tools = append(p.Tools, sdk.ToolUnionParam{OfTool: &sdk.ToolParam{
			Name: t.Name, Description: sdk.String(t.Description), InputSchema: param.Override[sdk.ToolInputSchemaParam](t.Schema),
		}})
	}
	if req.NoCalls && len(p.Tools) > 0 {
		p.ToolChoice.OfNone = new(sdk.NewToolChoiceNoneParam())
	}
	a.setThinking(&p)
	p.SetExtraFields(map[string]any{"stream": true})
	return p
}

func items(turn wire.Turn) []any {
	message := sdk.MessageParam{Role: sdk.MessageParamRole(turn.Role)}
	for _, part := range turn.Parts {
		message.Content = append(message.Content, block(part))
	}
	if marker := message.Content[len(message.Content)-1].GetCacheControl(); turn.Cache && marker != nil {
		*marker = sdk.NewCacheControlEphemeralParam()
	}
	return []any{message}
}

func block(part wire.Part) sdk.ContentBlockParamUnion {
	switch {
	case part.Result != nil:
		result := &sdk.ToolResultBlockParam{ToolUseID: part.Result.ID}
		if strings.TrimSpace(part.Result.Output) != "" {
			result.Content = []sdk.ToolResultBlockParamContentUnion{{OfText: &sdk.TextBlockParam{Text: part.Result.Output}}}
		}
		for _, image := range part.Shows {
			result.Content = append(result.Content, sdk.ToolResultBlockParamContentUnion{OfImage: imageBlock(image).OfImage})
		}
		if part.Result.Failed {
			result.IsError = sdk.Bool(true)
		}
		return sdk.ContentBlockParamUnion{OfToolResult: result}
	case part.Image != nil:
		return imageBlock(*part.Image)
	case part.Call != nil:
		return sdk.NewToolUseBlock(part.Call.ID, part.Call.Args, part.Call.Name)
	case part.Opaque != nil:
		return param.Override[sdk.ContentBlockParamUnion](part.Opaque)
	}
	return sdk.NewTextBlock(part.Text)
}

func imageBlock(image model.Image) sdk.ContentBlockParamUnion {
	return sdk.NewImageBlockBase64(image.Type, image.Data)
}
