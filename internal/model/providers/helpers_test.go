package providers

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
)

// target is a model at a host. Its requests go to a scripted server all the same.
type target struct{ provider, model, baseURL string }

var (
	claude    = target{provider: "anthropic", model: "claude-opus-4-8"}
	gemini    = target{provider: "google", model: "gemini-3.5-flash"}
	chat      = target{provider: "openai", model: "gpt-4o-mini"}
	responses = target{provider: "openai", model: "gpt-6-sol"}
)

// eachFormat runs a test once for each wire format.
func eachFormat(t *testing.T, test func(*testing.T, target)) {
	for _, at := range []target{claude, gemini, chat, responses} {
		t.Run(at.model, func(t *testing.T) { test(t, at) })
	}
}

func (at target) open(t testing.TB, c Config) model.Model {
	t.Helper()
	p, err := Lookup(at.provider)
	if err != nil {
		t.Fatal(err)
	}
	c.Model, c.BaseURL, c.Key = at.model, at.baseURL, modeltest.Key
	m, err := p.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func (at target) play(t testing.TB, steps ...modeltest.Step) (model.Model, *modeltest.Server) {
	t.Helper()
	server := modeltest.New(t, modeltest.Script(steps...))
	return at.open(t, Config{HTTP: server.Client()}), server
}

// task is the first request of a conversation.
func task() model.Request {
	return model.Request{
		System:   "You repair code.",
		CacheKey: "session-1",
		Tools: []model.Tool{
			{Name: "read_file", Description: "Read a file.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"}}}`)},
			{Name: "write_file", Description: "Write a file.", Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}}}`)},
		},
		Messages: []model.Message{{Role: model.User, Text: "Fix the test."}},
	}
}

// converse adds the model's reply to req, and a result for each of its calls.
func converse(t testing.TB, m model.Model, req *model.Request, output string) model.Reply {
	t.Helper()
	reply, err := model.Ask(t.Context(), m, *req, model.Observer{})
	if err != nil {
		t.Fatal(err)
	}
	answer := model.Message{Role: model.User}
	for _, c := range reply.Message.Calls {
		answer.Results = append(answer.Results, model.Result{ID: c.ID, Name: c.Name, Output: output})
	}
	if answer.Results == nil {
		answer.Text = "Go on."
	}
	req.Messages = append(req.Messages, reply.Message, answer)
	return reply
}

// failure makes one request, which must fail and bring no call.
func failure(t *testing.T, m model.Model) *model.Error {
	t.Helper()
	reply, err := m.Stream(t.Context(), task(), func(string) {})
	fault, ok := errors.AsType[*model.Error](err)
	if !ok || len(reply.Message.Calls) > 0 {
		t.Fatalf("got %+v and error %v, want a fault and no call", reply, err)
	}
	return fault
}

// stream is a step that sends these events as they are.
func stream(events ...string) modeltest.Step {
	return modeltest.Step{Raw: "data: " + strings.Join(events, "\n\ndata: ") + "\n\n"}
}

func lastBody(server *modeltest.Server) string {
	requests := server.Requests()
	return requests[len(requests)-1].Body
}

// expect checks that text has each fragment, or lacks one that starts with "!".
func expect(t *testing.T, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		if bare, lacks := strings.CutPrefix(fragment, "!"); strings.Contains(text, bare) == lacks {
			t.Errorf("want %s in\n%s", fragment, text)
		}
	}
}

// spell writes calls as name{args}, with spaces between.
func spell(calls []model.Call) string {
	var words []string
	for _, c := range calls {
		words = append(words, c.Name+string(c.Args))
	}
	return strings.Join(words, " ")
}
