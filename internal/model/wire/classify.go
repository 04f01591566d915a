package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/model"
)

const fixOverflow = "start a new session, or use a model with a larger window"

// overflowWords are the hosts' ways to say that a conversation is too long.
var overflowWords = []string{
	"prompt is too long", "exceed context limit", "request_too_large", // Anthropic
	"exceeds the maximum number of tokens",                                                 // Gemini
	"context_length_exceeded", "exceeds the context window", "exceed the configured limit", // OpenAI
	"maximum context length",                                          // DeepSeek, OpenRouter, vLLM
	"maximum prompt length",                                           // xAI
	"reduce the length of the messages",                               // Groq, Cerebras
	"exceed_context_size_error", "exceeds the available context size", // llama.cpp
	"than the context length", "exceeds the context length", "prompt too long", // Ollama
	"request too large", // for a limit on tokens per minute, which no wait would lift
}

// windowPattern finds the limit in those that name it.
var windowPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:tokens > |\d \+ \d+ > |tokens allowed \(?|(?:context|prompt) length is |configured limit of |context size \(|limit is |\(tpm\): limit )(\d+)`)
})

// classify sorts an error by its status, which is 0 in mid stream, and its body.
func (c Config) classify(status int, header http.Header, body []byte) *model.Error {
	r := parseErrorBody(body)
	message := cmp.Or(r.Message, strings.TrimSpace(string(body)), http.StatusText(status))
	fault := &model.Error{Status: status, Message: message}
	status = cmp.Or(status, r.status())
	words := strings.ToLower(strings.Join([]string{message, r.Type, string(r.Code), string(r.Details)}, " "))
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(words, p) })
	}

	switch {
	case says("tool_use_failed", "error parsing tool call", "failed to parse tool call"):
		fault.Kind = model.Malformed
	case status == http.StatusRequestEntityTooLarge || says(overflowWords...):
		fault.Kind, fault.Fix = model.Overflow, fixOverflow
		fault.Window = r.Window
		if match := windowPattern().FindStringSubmatch(words); match != nil && r.Window == 0 {
			fault.Window, _ = strconv.ParseInt(match[1], 10, 32)
		}
	case status == http.StatusPaymentRequired || says("insufficient_quota", "enforced_spend_limit_reached", "credit balance is too low"):
		fault.Kind, fault.Fix = model.Quota, "add credit or raise the spending limit of the account behind "+c.KeyVar
	case status == http.StatusTooManyRequests && says("perday"):
		fault.Kind, fault.Fix = model.Quota, "today's quota is used up: try again tomorrow, or use another model"
	case says("model_not_found") || status == http.StatusNotFound && says("model", "no endpoints found") || says("not a valid model", "model not exist"):
		fault.Kind, fault.Fix = model.UnknownModel, fmt.Sprintf("give --model a name that %s offers, in place of %q", c.BaseURL.Host, c.Model)
	case status == http.StatusUnauthorized || status == http.StatusForbidden || says("api_key_invalid", "api key not valid", "incorrect api key"):
		fault.Kind, fault.Fix = model.Auth, fmt.Sprintf("set %s to a key that may use %s at %s", c.KeyVar, c.Model, c.BaseURL.Host)
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed:
		fault.Kind, fault.Fix = model.Setup, c.fixHost()
	case says("--jinja"):
		fault.Kind, fault.Fix = model.Setup, "start llama-server with --jinja"
	case says("does not support tools"):
		fault.Kind, fault.Fix = model.Setup, "give --model one that can call tools"
	case worthRetrying(status, header):
		fault.Kind = model.Transient
		fault.Wait = r.wait(header)
	case says("function tools with reasoning_effort"):
		fault.Kind, fault.Fix = model.Setup, "pass --effort none, or use OpenAI's own host"
	case c.Effort != "" && says("effort", "thinking level", "thinking budget", "support thinking", "thinking is not supported"):
		fault.Kind, fault.Fix = model.Setup, "choose another --effort, or leave it out"
	case says("max_tokens"):
		fault.Kind, fault.Fix = model.Invalid, `give the model's "max_output" in a --prices file`
	default:
		fault.Kind = model.Invalid
	}
	return fault
}

// worthRetrying goes by the host's own advice, and else by the status.
func worthRetrying(status int, header http.Header) bool {
	switch header.Get("X-Should-Retry") {
	case "true":
		return true
	case "false":
		return false
	}
	switch status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	}
	return status >= http.StatusInternalServerError
}

func (c Config) fixHost() string {
	return fmt.Sprintf("check the base URL %s (%s)", c.BaseURL.Redacted(), c.BaseURLVar)
}
