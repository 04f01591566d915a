package providers

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
)

func TestNew(t *testing.T) {
	for _, tt := range []struct {
		provider string
		config   Config
		want     string
	}{
		{"anthropic", Config{}, "ANTHROPIC_API_KEY is not set"},
		{"google", Config{BaseURL: "http://localhost:1"}, "GEMINI_API_KEY is not set"},
		{"openai", Config{BaseURL: "https://localhost.example.com/v1"}, "OPENAI_API_KEY is not set"},
		{"openai", Config{BaseURL: "http://localhost:11434/v1"}, "<nil>"},
		{"openai", Config{BaseURL: "http://[::1]:8080/v1/"}, "<nil>"},
		{"openai", Config{Key: " key\r\n"}, "<nil>"},
		{"openai", Config{Key: "two words"}, "copy the key again"},
		{"openai", Config{Key: "key", BaseURL: "localhost:8080"}, "OPENAI_BASE_URL"},
		{"openai", Config{Key: "key", BaseURL: "https://host.test/v1?version=1"}, "no query"},
		{"openai", Config{Key: "key", Effort: "huge"}, "none, low"},
		{"claude", Config{}, "use anthropic"},
	} {
		p, err := Lookup(tt.provider)
		if err == nil {
			_, err = p.New(tt.config)
		}
		expect(t, fmt.Sprint(err), tt.want)
	}
}

func TestTheEnvironmentIsNotRead(t *testing.T) {
	for _, name := range []string{"ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID"} {
		t.Setenv(name, "from-the-environment")
	}
	server := modeltest.New(t, modeltest.Script())
	for _, p := range All {
		c := Config{Key: modeltest.Key, BaseURL: server.URL}
		if p.compatible {
			c.Key = ""
		}
		m, err := p.New(c)
		if err != nil {
			t.Fatal(err)
		}
		converse(t, m, new(task()), "")
	}
	for i, r := range server.Requests() {
		expect(t, fmt.Sprint(r.Model, r.Header), All[i].DefaultModel, "!from-the-environment", "!Authorization")
	}
}

func TestRequestsSuitTheirModel(t *testing.T) {
	const elsewhere = "https://host.test/v1"
	for _, tt := range []struct {
		at     target
		effort string
		want   []string
	}{
		{claude, "", []string{`"max_tokens":128000`, "!thinking", "!effort", "!Beta"}},
		{claude, "xhigh", []string{`"thinking":{"type":"adaptive"}`, `"effort":"xhigh"`}},
		{claude, "none", []string{`"thinking":{"type":"disabled"}`, "!effort"}},
		{target{"anthropic", "claude-sonnet-4-6", ""}, "xhigh", []string{`"effort":"high"`}},
		{target{"anthropic", "claude-haiku-4-5", ""}, "max", []string{`"budget_tokens":32768`, "!effort"}},
		{target{"anthropic", "claude-opus-4-1", ""}, "max", []string{`"budget_tokens":24000`, `"max_tokens":32000`}},
		{target{"anthropic", "claude-mythos-5", ""}, "none", []string{`"effort":"low"`, "!disabled"}},
		{target{"anthropic", "claude-opus-9", ""}, "none", []string{`"effort":"low"`, "!disabled"}},
		{target{"google", "gemini-3.8-flash", ""}, "none", []string{`"thinkingLevel":"LOW"`}},
		{gemini, "none", []string{`"thinkingLevel":"MINIMAL"`}},
		{target{"openai", "gpt-5.5-pro", ""}, "low", []string{`"effort":"medium"`}},
		{target{"openai", "gpt-6-sol", "https://eu.api.openai.com/v1"}, "", []string{"/v1/responses", "!effort"}},
		{target{"openai", "gpt-6-sol", "https://r.openai.azure.com/openai/v1/"}, "", []string{"/openai/v1/responses", "!Api-Key"}},
		{target{"openai", "gpt-6-sol", "https://r.openai.azure.com/openai/deployments/d?api-version=1"}, "", []string{"/openai/responses?api-version=1", "Api-Key"}},
		{target{"openai", "ours", "https://r.openai.azure.com/openai/deployments/d/?api-version=1"}, "", []string{"/openai/deployments/d/chat/completions?api-version=1"}},
		{target{"openai", "gpt-4o", "https://r.openai.azure.com/openai?api-version=1"}, "", []string{"/openai/deployments/gpt-4o/chat/completions?api-version=1"}},
		{target{"anthropic", "claude-fable-5", ""}, "none", []string{`"effort":"low"`, "!disabled"}},
		{target{"anthropic", "claude-fable-5-1", ""}, "", []string{`"prefix_mismatch_behavior":"drop_block"`, "thinking-binding-controls", "!effort"}},
		{gemini, "", []string{"!thinking"}},
		{gemini, "max", []string{`"thinkingLevel":"HIGH"`, "!Budget"}},
		{target{"google", "models/gemini-2.5-flash", ""}, "none", []string{"/v1beta/models/gemini-2.5-flash:", `"thinkingBudget":0`, "!Level"}},
		{target{"google", "gemini-2.5-pro", ""}, "none", []string{`"thinkingBudget":128`}},
		{chat, "high", []string{"/v1/chat/completions", `"prompt_cache_key":"session-1"`, `"include_usage":true`, "!effort", "!max_"}},
		{responses, "max", []string{"/v1/responses", `"effort":"max"`, `"store":false`, `"strict":false`, "reasoning.encrypted_content", "session-1"}},
		{target{"openai", "gpt-6.1-sol", "https://api.openai.com/v1/"}, "none", []string{"/v1/responses", `"effort":"low"`}},
		{target{"openai", "gpt-5", ""}, "none", []string{`"effort":"minimal"`}},
		{target{"openai", "gpt-5.4", ""}, "max", []string{`"effort":"xhigh"`}},
		{target{"openai", "gpt-6-sol", elsewhere}, "none", []string{"/v1/chat/completions", `"reasoning_effort":"none"`, "!prompt_cache_key", "!max_"}},
		{target{"openai", "deepseek-v4-pro", elsewhere}, "max", []string{`"reasoning_effort":"high"`, `"max_tokens":393216`}},
		{target{"openai", "qwen3", "https://openrouter.ai/api/v1"}, "low", []string{`"reasoning":{"effort":"low"}`, "!reasoning_effort", "!max_"}},
	} {
		server := modeltest.New(t, modeltest.Script())
		m := tt.at.open(t, Config{HTTP: server.Client(), Effort: tt.effort, Info: new(model.Catalog).Lookup(tt.at.model)})
		converse(t, m, new(task()), "")
		r := server.Requests()[0]
		expect(t, fmt.Sprint(r.Path, r.Header, r.Body), tt.want...)
	}
}

func TestWarnings(t *testing.T) {
	p, _ := Lookup("openai")
	for _, tt := range []struct {
		config Config
		want   string
	}{
		{Config{BaseURL: "http://localhost:11434/v1", Model: "qwen3"}, "OLLAMA_CONTEXT_LENGTH"},
		{Config{BaseURL: "http://localhost:11434/v1", Model: "qwen3", Info: model.Info{Window: 64_000}}, ""},
		{Config{BaseURL: "http://localhost:8080/v1", Model: "qwen3", Effort: "high"}, ""},
		{Config{Effort: "high"}, "gpt-4o-mini does not think"},
		{Config{Info: model.Info{Retires: "2020-01-02", Successor: "next"}}, "2020-01-02: its successor is --model next"},
		{Config{Info: model.Info{Retires: time.Now().AddDate(0, 0, 20).Format(time.DateOnly)}}, "has set its end"},
		{Config{Info: model.Info{Retires: time.Now().AddDate(0, 0, 40).Format(time.DateOnly)}}, ""},
	} {
		if got := strings.Join(p.Warnings(tt.config), "\n"); !strings.Contains(got, tt.want) || (got == "") != (tt.want == "") {
			t.Errorf("%+v: got %q, want %q", tt.config, got, tt.want)
		}
	}
}
