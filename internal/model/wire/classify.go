package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/model"
)

// says reports whether words has any of the phrases.
func says(words string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(words, phrase) })
}

// NamesOutputLimit reports whether a message speaks of the request's limit on output.
func NamesOutputLimit(message string) bool {
	return says(strings.ToLower(message), "max_tokens", "max_completion_tokens", "max_new_tokens", "max_output_tokens", "max tokens", "completion tokens")
}

// NamesResponses reports whether a message sends us to OpenAI's Responses API.
func NamesResponses(message string) bool {
	return says(strings.ToLower(message), "v1/responses", "use the responses api", "function tools with reasoning_effort")
}

// classify sorts an error by its status, which is 0 in mid stream, and its body.
func (c Config) classify(status int, header http.Header, body []byte) *model.Error {
	r := parseErrorBody(body)
	message := cmp.Or(r.Message, strings.TrimSpace(string(body)), http.StatusText(status))
	fault := &model.Error{Status: status, Message: message}
	status = cmp.Or(status, r.status())
	words := strings.ToLower(strings.Join([]string{message, r.Type, string(r.Code), string(r.Details)}, " "))
	says := func(phrases ...string) bool { return says(words, phrases...) }
	rejected := status < http.StatusInternalServerError && status != http.StatusTooManyRequests
	retired := rejected && says("model") && says("no longer available", "has been deprecated", "been retired", "been shut down", "decommissioned")

	switch {
	case r.breaksPolicy():
		fault.Kind, fault.Fix = model.Refused, fixRefused
	case rejected && NamesResponses(message):
		fault.Kind, fault.Fix = model.Setup, c.fixResponses()
	case says("image input"): // which OpenRouter refuses with a 404, and llama.cpp with a 500
		fault.Kind = model.Invalid
	case says("tool_use_failed", "error parsing tool call", "failed to parse tool call"):
		fault.Kind = model.Malformed
	case overflows(status, words):
		fault.Kind, fault.Fix = model.Overflow, fixOverflow
		fault.Window = cmp.Or(r.Window, windowIn(words))
	case status == http.StatusPaymentRequired || says("insufficient_quota", "enforced_spend_limit_reached", "credit balance is too low"):
		fault.Kind, fault.Fix = model.Quota, "add credit or raise the spending limit of the account behind "+c.KeyVar
	case status == http.StatusTooManyRequests && says("perday"):
		fault.Kind, fault.Fix = model.Quota, "today's quota is used up: try again tomorrow, or use another model"
	case retired, says("model_not_found", "not a valid model", "model not exist", "deploymentnotfound"),
		status == http.StatusNotFound && says("model", "no endpoints found"):
		fault.Kind, fault.Fix = model.UnknownModel, c.fixModel()
		fault.Retired = retired || c.Info.RetiredBy(time.Now()) && !c.Loopback()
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
	case c.Effort != "" && says("effort", "thinking level", "thinking budget", "support thinking", "thinking is not supported"):
		fault.Kind, fault.Fix = model.Setup, "choose another --effort, or leave it out"
	case NamesOutputLimit(message):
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

func (c Config) fixModel() string {
	fix := fmt.Sprintf("give --model a name that %s offers, in place of %q", c.BaseURL.Host, c.Model)
	if c.Info.Successor != "" {
		fix += ", whose successor is " + c.Info.Successor
	}
	return fix
}

// fixResponses is for a host that has turned out to lack the Responses API.
func (c Config) fixResponses() string {
	fix := "use another model, or a host that has the Responses API"
	if c.Effort != "none" && c.Info.Efforts.Nearest("none") == "none" {
		fix = "pass --effort none, or " + fix
	}
	return fix
}

func (c Config) fixHost() string {
	return fmt.Sprintf("check the base URL %s (%s)", c.BaseURL.Redacted(), c.BaseURLVar)
}
