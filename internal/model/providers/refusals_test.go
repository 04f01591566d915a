package providers

import (
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
)

const (
	gateway      = "https://host.test/v1"
	useResponses = "Function tools with reasoning_effort are not supported. To use function tools, use /v1/responses."
)

// behind opens a model at a host that answers by the script.
func (at target) behind(t *testing.T, script func(modeltest.Request) modeltest.Step) (model.Model, *modeltest.Server) {
	server := modeltest.New(t, script)
	return at.open(t, Config{HTTP: server.Client(), Info: new(model.Catalog).Lookup(at.model)}), server
}

func TestARefusedRequestIsRespelledOnce(t *testing.T) {
	deepSeek := target{"openai", "deepseek-v4-pro", gateway}
	for _, tt := range []struct {
		at      target
		dislike string // in a request's path or body
		refusal modeltest.Step
	}{
		{target{"openai", "gpt-6.1-sol", gateway}, "/chat/completions", modeltest.Fail(400, useResponses)},
		{target{"openai", "gpt-5.5-pro", gateway}, "/chat/completions", modeltest.Fail(404, "This model is only supported in v1/responses")},
		{deepSeek, "max_tokens", modeltest.Fail(400, "Range of max_tokens should be [1, 8192]")},
		{deepSeek, "max_tokens", modeltest.Fail(402, "This request requires more credits, or fewer max_tokens.")},
		{deepSeek, "max_tokens", modeltest.Fail(400, "This model's maximum context length is 131072 tokens. However, you requested 393300")},
		{claude, `"max_tokens":128000`, modeltest.Fail(400, "max_tokens: 128000 > 64000, which is the maximum")},
		{target{"openai", "devstral", gateway}, `"role":"tool"},{"content":"Go on."`, modeltest.Fail(400, "Unexpected role 'user' after role 'tool'")},
	} {
		refused := 0
		m, _ := tt.at.behind(t, func(r modeltest.Request) modeltest.Step {
			if strings.Contains(r.Path+r.Body, tt.dislike) {
				refused++
				return tt.refusal
			}
			return modeltest.Do("read_file", `{}`)
		})
		req := task()
		for range 3 {
			converse(t, m, &req, "text")
			req.Messages[len(req.Messages)-1].Text = "Go on."
		}
		if refused != 1 {
			t.Errorf("%s: refused %d times", tt.refusal.Message, refused)
		}
	}
}

func TestARealOverflowKeepsTheOutputLimit(t *testing.T) {
	tooLong := modeltest.Fail(400, "The total length of all messages is too long.")
	m, server := target{"openai", "deepseek-v4-pro", gateway}.behind(t, modeltest.Script(tooLong, tooLong))
	if fault := failure(t, m); fault.Kind != model.Overflow {
		t.Errorf("got %+v", fault)
	}
	converse(t, m, new(task()), "")
	expect(t, lastBody(server), "max_tokens")
}

func TestAHostWithoutResponsesGetsAdviceThatWorks(t *testing.T) {
	for name, want := range map[string]string{"gpt-6-sol": "pass --effort none", "gpt-6.1-sol": "!--effort none"} {
		m, _ := target{"openai", name, gateway}.behind(t, modeltest.Script(modeltest.Fail(400, useResponses), modeltest.Fail(404, "Not Found")))
		expect(t, failure(t, m).Fix, "Responses API", want)
	}
}

func TestDoneEndsAReplyThatGivesNoReason(t *testing.T) {
	m, _ := chat.play(t, stream(chatDelta(`"content":"Hi."`), "[DONE]"))
	if got := converse(t, m, new(task()), "").Message.Text; got != "Hi." {
		t.Errorf("got %q", got)
	}
}

func TestTheSuccessorOfADefaultModelIsPricedAndStays(t *testing.T) {
	catalog := new(model.Catalog)
	for _, p := range All {
		info := catalog.Lookup(p.DefaultModel)
		if next := catalog.Lookup(info.Successor); !info.Priced || info.Retires != "" && (!next.Priced || next.Retires != "") {
			t.Errorf("%s is %+v, and its successor %+v", p.DefaultModel, info, next)
		}
	}
}
