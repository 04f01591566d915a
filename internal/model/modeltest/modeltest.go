// Package modeltest is a scripted model behind a loopback server. It speaks
// every provider's wire format, and rejects what a real provider would.
package modeltest

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/model"
)

// Key is the key that the server takes. Chat Completions also works with none.
const Key = "test-key-7d41c09be35a6f28"

// Step is the answer to one request.
type Step struct {
	Text  string
	Calls []model.Call // their IDs are made up
	Usage model.Usage  // if zero, 1,000 tokens in and 100 out
	// Signature, if set, signs the reply in the format's own way. Later requests
	// for the same model are rejected if they hold the reply's calls without it.
	Signature string

	Status  int // of an error, if not 0
	Message string
	Header  http.Header
	Raw     string // replaces the body

	Truncated bool          // the output limit is reached, inside the last call if any
	Cut       bool          // the stream ends half way
	Hang      bool          // the stream lacks its last event, and stays open until the client leaves
	Linger    bool          // the stream is whole, but stays open too
	Delay     time.Duration // before the first byte
}

// Say is a reply in words alone.
func Say(text string) Step { return Step{Text: text} }

// Do is a reply with one call.
func Do(tool, jsonArgs string) Step { return Step{}.And(tool, jsonArgs) }

// And adds a call to the same reply.
func (s Step) And(tool, jsonArgs string) Step {
	s.Calls = append(slices.Clip(s.Calls), model.Call{Name: tool, Args: json.RawMessage(jsonArgs)})
	return s
}

// Fail is an HTTP error. One that may pass asks for a wait of a millisecond.
func Fail(status int, message string) Step {
	return Step{Status: status, Message: message, Header: http.Header{"Retry-After-Ms": {"1"}}}
}

// Script plays the steps in order, and then says "Done.".
func Script(steps ...Step) func(Request) Step {
	var played atomic.Int64
	return func(Request) Step {
		if n := int(played.Add(1)); n <= len(steps) {
			return steps[n-1]
		}
		return Say("Done.")
	}
}

// Server plays a script. It stops when the test ends.
type Server struct {
	URL string

	t      testing.TB
	script func(Request) Step
	ended  chan struct{}

	mu       sync.Mutex
	requests []Request
	signed   map[signedCall]bool
}

// signedCall is the first call of a signed reply.
type signedCall struct{ api, model, id, signature string }

// New starts a server. A request that a provider would reject fails the test.
// The script is called concurrently if the requests are.
func New(t testing.TB, script func(Request) Step) *Server {
	s := &Server{t: t, script: script, ended: make(chan struct{}), signed: map[signedCall]bool{}}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(func() {
		close(s.ended)
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Env returns the variables, as NAME=value, that point every provider here.
func (s *Server) Env() []string {
	return []string{
		"ANTHROPIC_API_KEY=" + Key, "ANTHROPIC_BASE_URL=" + s.URL,
		"GEMINI_API_KEY=" + Key, "GOOGLE_GEMINI_BASE_URL=" + s.URL,
		"OPENAI_API_KEY=" + Key, "OPENAI_BASE_URL=" + s.URL + "/v1",
	}
}

// Client returns a client that brings requests for any host here.
func (s *Server) Client() *http.Client {
	return &http.Client{Transport: detour(strings.TrimPrefix(s.URL, "http://"))}
}

type detour string

func (d detour) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.URL.Scheme = "http"
	req.URL.Host = string(d)
	return http.DefaultTransport.RoundTrip(req)
}

// Requests returns those received so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	at := slices.IndexFunc(formats, func(f format) bool { return strings.HasSuffix(r.URL.Path, f.path) })
	body, err := io.ReadAll(r.Body)
	if at < 0 || err != nil {
		http.NotFound(w, r)
		return
	}
	f := formats[at]
	req, n := s.receive(f, r, body)
	var step Step
	switch {
	case req.key != Key && (req.key != "" || f.api != "chat"):
		step = Fail(http.StatusUnauthorized, "invalid API key")
	case len(req.faults) > 0:
		step = Fail(http.StatusBadRequest, strings.Join(req.faults, "; "))
		s.t.Errorf("modeltest: request %d would be rejected: %s", n, step.Message)
	default:
		step = s.prepare(s.script(req), req, n)
	}
	s.pause(r, time.After(step.Delay))
	s.answer(w, f, step)
	if step.Hang || step.Linger {
		_ = http.NewResponseController(w).Flush()
		s.pause(r, nil)
	}
}

// receive checks and records a request, and returns its number.
func (s *Server) receive(f format, r *http.Request, body []byte) (Request, int) {
	req := parse(f, r, body)
	s.mu.Lock()
	defer s.mu.Unlock()
	for c := range s.signed {
		own := c.api == req.API && c.model == req.Model
		held := strings.Contains(req.Body, c.signature)
		req.require(held || !own || !slices.Contains(req.callIDs, c.id), "a call came back without its signature")
		req.require(own || !held, "a signature of another model")
	}
	s.requests = append(s.requests, req)
	return req, len(s.requests)
}

// prepare fills in what the nth step leaves open.
func (s *Server) prepare(step Step, req Request, n int) Step {
	step.Usage = cmp.Or(step.Usage, model.Usage{Input: 1000, Output: 100})
	step.Calls = slices.Clone(step.Calls)
	for i := range step.Calls {
		step.Calls[i].ID = callID(n, i)
	}
	if last := len(step.Calls) - 1; step.Truncated && last >= 0 {
		step.Calls[last].Args = step.Calls[last].Args[:len(step.Calls[last].Args)/2]
	}
	if step.Signature != "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.signed[signedCall{req.API, req.Model, callID(n, 0), step.Signature}] = true
	}
	return step
}

func (s *Server) pause(r *http.Request, until <-chan time.Time) {
	select {
	case <-until:
	case <-r.Context().Done():
	case <-s.ended:
	}
}

func (s *Server) answer(w http.ResponseWriter, f format, step Step) {
	body := step.Raw
	contentType := "text/event-stream"
	switch {
	case step.Status != 0:
		contentType = "application/json"
		body = cmp.Or(body, encode(object{"type": "error", "error": object{"code": step.Status, "message": step.Message}}))
	case body == "":
		body = f.stream(step)
	}
	if step.Cut {
		body = body[:len(body)/2]
	} else if step.Hang {
		end := strings.LastIndex(strings.TrimSpace(body), "\n\n")
		body = body[:max(0, end)] + "\n\n"
	}
	w.Header().Set("Content-Type", contentType)
	maps.Copy(w.Header(), step.Header)
	w.WriteHeader(cmp.Or(step.Status, http.StatusOK))
	_, _ = io.WriteString(w, body) // the client may have left
}
