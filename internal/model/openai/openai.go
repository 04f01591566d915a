// Package openai speaks OpenAI's Chat Completions API, as many other hosts do,
// and its Responses API.
package openai

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/shared"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

const (
	chatPath      = "chat/completions"
	responsesPath = "responses"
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

type adapter struct {
	wire.Config
	// alternates is for a host that wants the model to speak between a result and the user's words.
	alternates bool
}

// New returns the model that c names. OpenAI's reasoning models get the
// Responses API: the newest refuse tools elsewhere, and all keep their
// reasoning between calls only there.
func New(c wire.Config) model.Model {
	a := adapter{Config: c}
	if a.prefersResponses() {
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
	if c.Effort != "" && c.Effort != "none" && (adapter{Config: c}).predatesReasoning() {
		warnings = append(warnings, c.Model+" does not think, so --effort has no effect")
	}
	return warnings
}

// prefersResponses goes by the name at Azure, which has other vendors' models too.
func (a adapter) prefersResponses() bool {
	if a.predatesReasoning() {
		return false
	}
	return a.atOpenAI() || a.atAzure() && a.openAIsOwn()
}

// atOpenAI covers the regional hosts, such as eu.api.openai.com.
func (a adapter) atOpenAI() bool { return a.within(ownHost) }

func (a adapter) atAzure() bool {
	return a.within("azure.com") || a.within("azure.us") || a.within("azure.cn")
}

func (a adapter) within(domain string) bool {
	return strings.HasSuffix("."+strings.ToLower(a.BaseURL.Hostname()), "."+domain)
}

func (a adapter) openAIsOwn() bool { return a.Named("gpt-", "o1", "o3", "o4") && !a.Named("gpt-oss") }

func (a adapter) predatesReasoning() bool {
	return a.Named("gpt-3", "gpt-4", "chatgpt-", "ft:gpt-3", "ft:gpt-4")
}

// effort is the nearest to the one asked for that the model offers.
func (a adapter) effort() shared.ReasoningEffort {
	if a.predatesReasoning() {
		return ""
	}
	offered := a.Info.Efforts
	if !a.openAIsOwn() {
		offered = "none low medium high" // what compatible hosts take
	}
	return shared.ReasoningEffort(offered.Nearest(a.Effort))
}

// baseURL is where path lies. In Azure's dated API, chat belongs to a
// deployment and Responses to the whole resource.
func (a adapter) baseURL(path string) string {
	base := a.BaseURL.String()
	resource, rest, isAzure := strings.Cut(base, "/openai/")
	switch {
	case !isAzure || a.APIVersion == "":
	case path == responsesPath && strings.HasPrefix(rest, "deployments/"):
		return resource + "/openai/"
	case path == chatPath && rest == "":
		return base + "deployments/" + url.PathEscape(a.Model) + "/"
	}
	return base
}

// poster returns a [wire.Format]'s Post for a path.
func (a adapter) poster(path string) func(context.Context, *wire.Client, []byte) (*http.Response, error) {
	return func(ctx context.Context, client *wire.Client, body []byte) (resp *http.Response, err error) {
		// Not NewClient, which reads the environment and links every service.
		api := sdk.Client{Options: []option.RequestOption{
			option.WithBaseURL(a.baseURL(path)), option.WithHTTPClient(client), option.WithMaxRetries(0),
		}}
		if a.Key != "" {
			api.Options = append(api.Options, option.WithAPIKey(a.Key))
		}
		if a.Key != "" && a.APIVersion != "" { // where Azure's dated API looks for a key
			api.Options = append(api.Options, option.WithHeader("Api-Key", a.Key))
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
