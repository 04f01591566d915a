// Package openai speaks OpenAI's Chat Completions API, as many other hosts do,
// and its Responses API.
package openai

import (
	"context"
	"encoding/json"
	"net/http"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

// The hosts that need something of their own.
const (
	ownHost    = "api.openai.com"
	openRouter = "openrouter.ai"
	deepSeek   = "api.deepseek.com"
	groq       = "api.groq.com"
	gemini     = "generativelanguage.googleapis.com"
	ollamaPort = "11434"
)

type adapter struct{ wire.Config }

// New returns the model that c names. OpenAI's reasoning models get the
// Responses API: the newest refuse tools elsewhere, and all keep their
// reasoning between calls only there.
func New(c wire.Config) model.Model {
	a := adapter{c}
	if a.At(ownHost) && !a.predatesReasoning() {
		return wire.New(c, a.responsesFormat())
	}
	return wire.New(c, a.chatFormat())
}

// Warnings names what may go wrong with c in silence.
func Warnings(c wire.Config) []string {
	var warnings []string
	if c.BaseURL.Port() == ollamaPort && c.Info.Window == 0 {
		warnings = append(warnings, "Ollama's default window can be as small as 4,096 tokens, and it drops older messages in silence: "+
			`start it with OLLAMA_CONTEXT_LENGTH=64000, and give that as the model's "window" in a --prices file`)
	}
	if c.Effort != "" && c.Effort != "none" && (adapter{c}).predatesReasoning() {
		warnings = append(warnings, c.Model+" does not think, so --effort has no effect")
	}
	return warnings
}

func (a adapter) predatesReasoning() bool {
	return a.Named("gpt-3", "gpt-4", "chatgpt-", "ft:gpt-3", "ft:gpt-4")
}

// effort is the nearest to the one asked for that the model offers.
func (a adapter) effort() shared.ReasoningEffort {
	effort := shared.ReasoningEffort(a.Effort)
	var gpt float64
	if a.Named("gpt-5", "gpt-6") || a.At(ownHost) && a.Named("gpt-") {
		gpt = a.Version()
	}
	if effort == shared.ReasoningEffortMax && gpt < 5.6 {
		effort = shared.ReasoningEffortXhigh
	}
	none := effort == shared.ReasoningEffortNone
	switch {
	case a.predatesReasoning():
		return ""
	case effort == shared.ReasoningEffortXhigh && gpt < 5.2:
		return shared.ReasoningEffortHigh
	case none && gpt == 5:
		return shared.ReasoningEffortMinimal
	case none && (gpt > 6 || a.Named("gpt-6-astra", "o1", "o3", "o4")):
		return shared.ReasoningEffortLow
	}
	return effort
}

// poster returns a [wire.Format]'s Post for a path.
func (a adapter) poster(path string) func(context.Context, *wire.Client, []byte) (*http.Response, error) {
	return func(ctx context.Context, client *wire.Client, body []byte) (resp *http.Response, err error) {
		// Not NewClient, which reads the environment and links every service.
		api := sdk.Client{Options: []option.RequestOption{
			option.WithBaseURL(a.BaseURL.String()), option.WithHTTPClient(client), option.WithMaxRetries(0),
		}}
		if a.Key != "" {
			api.Options = append(api.Options, option.WithAPIKey(a.Key))
		}
		err = api.Post(ctx, path, body, &resp)
		return resp, err
	}
}

// parameters is the extra field that passes a schema on with its keys in order.
// Models write arguments in that order, so a path comes before its content.
func parameters(schema json.RawMessage) map[string]any { return map[string]any{"parameters": schema} }

// tokenDetails is the cached share of a prompt.
type tokenDetails struct {
	Read  int64 `json:"cached_tokens"`
	Write int64 `json:"cache_write_tokens"`
}

func (t tokenDetails) usage(prompt, output int64) model.Usage {
	return model.Usage{Input: max(0, prompt-t.Read-t.Write), CacheRead: t.Read, CacheWrite: t.Write, Output: output}
}
