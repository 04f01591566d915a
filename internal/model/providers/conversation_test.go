package providers

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
)

const signature = "c2lnbmVkLCB3aXRoICsgYW5kIC8+Pz4/"

func signed(step modeltest.Step) modeltest.Step {
	step.Signature = signature
	return step
}

func TestParallelCalls(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		step := modeltest.Say("I will read both, süß as they are.").And("read_file", `{"path":"a.go","offset":9007199254740993}`).And("list_files", `{}`)
		step.Usage = model.Usage{Input: 1000, CacheRead: 9000, Output: 77}
		m, server := at.play(t, step, step)
		var deltas []string
		reply, err := m.Stream(t.Context(), task(), func(s string) { deltas = append(deltas, s) })
		if err != nil || reply.Message.Text != step.Text || spell(reply.Message.Calls) != spell(step.Calls) || reply.Usage != step.Usage {
			t.Fatalf("got %+v, %v", reply, err)
		}
		if len(deltas) < 2 || strings.Join(deltas, "") != step.Text {
			t.Errorf("the text came as %q", deltas)
		}

		req := task()
		converse(t, m, &req, "package a")
		converse(t, m, &req, "")
		got := server.Requests()[2]
		if got.Model != at.model || got.System != req.System || !slices.Equal(got.Tools, []string{"read_file", "write_file"}) ||
			!slices.Equal(got.Results, []string{"package a", "package a"}) {
			t.Errorf("the server got %+v", got)
		}
		expect(t, got.Body, "9007199254740993", string(req.Tools[1].Schema))
	})
}

func TestCacheWritesAreCountedOnce(t *testing.T) {
	step := modeltest.Step{Text: "Hi.", Usage: model.Usage{Input: 5, CacheRead: 60, CacheWrite: 700, Output: 8}}
	for _, at := range []target{claude, chat, responses} {
		m, _ := at.play(t, step)
		if got := converse(t, m, new(task()), "").Usage; got != step.Usage {
			t.Errorf("%s: got %+v", at.model, got)
		}
	}
}

// The server itself objects to a signature that is missing, or another model's.
func TestSignaturesGoBackToTheirModelAlone(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		m, server := at.play(t, signed(modeltest.Say("The key is abc.").And("read_file", `{}`).And("read_file", `{}`)))
		req := task()
		converse(t, m, &req, "text")
		req.Messages[1].Text = "The key is [redacted]."
		stored, err := json.Marshal(req.Messages)
		if req.Messages = nil; err != nil || json.Unmarshal(stored, &req.Messages) != nil {
			t.Fatal("the conversation cannot be stored:", err)
		}
		expect(t, string(stored), "!abc")

		for _, next := range []target{at, claude, gemini, chat, responses, {provider: at.provider, model: at.model + "-mini"}} {
			converse(t, next.open(t, Config{HTTP: server.Client()}), new(req), "")
			body := lastBody(server)
			if expect(t, body, "[redacted]"); strings.Contains(body, signature) != (next == at) {
				t.Errorf("%s was sent %s", next.model, body)
			}
		}
	})
}

// The server objects to whatever a provider would.
func TestUntidyHistoryIsAccepted(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		m, server := at.play(t)
		req := task()
		req.Messages = append(req.Messages,
			model.Message{Role: model.Assistant, Text: " \n"},
			model.Message{Role: model.User, Text: "Well?"},
			model.Message{Role: model.Assistant, Text: "Yes."},
			model.Message{Role: model.Assistant, Text: "\n", Calls: []model.Call{
				{ID: "a", Name: "no such <tool>", Args: json.RawMessage("{}")}, {ID: "b", Name: "read_file", Args: json.RawMessage("{}")},
			}},
			model.Message{Role: model.User, Text: "Hurry.", Results: []model.Result{{ID: "a", Name: "no such <tool>", Output: "unknown", Failed: true}}},
			model.Message{Role: model.User, Results: []model.Result{{ID: "b", Name: "read_file"}}},
		)
		converse(t, m, &req, "")
		got := server.Requests()[0]
		expect(t, strings.Join(got.Prompts, " "), "Fix the test.", "Well?", "Hurry.")
		expect(t, got.Body, map[string]string{"anthropic": `"is_error":true`, "google": `{"error":"unknown"}`, "openai": "Error: unknown"}[at.provider])
	})
}

func TestNoCallsKeepsTheTools(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		m, server := at.play(t)
		req := task()
		converse(t, m, &req, "")
		expect(t, strings.ToLower(lastBody(server)), `!"none"`)
		req.NoCalls = true
		converse(t, m, &req, "")
		expect(t, strings.ToLower(lastBody(server)), `"none"`, "read_file")
	})
}

func TestCacheMarkers(t *testing.T) {
	wide := modeltest.Step{}
	for range 12 {
		wide = wide.And("read_file", `{}`)
	}
	for _, tt := range []struct {
		at   target
		want []int
	}{
		{claude, []int{2, 2, 3, 2}},
		{target{"openai", "anthropic/claude-opus-4.8", "https://openrouter.ai/api/v1"}, []int{2, 2, 2, 2}},
		{target{"openai", "qwen/qwen3", "https://openrouter.ai/api/v1"}, []int{0, 0, 0, 0}},
	} {
		m, server := tt.at.play(t, modeltest.Do("read_file", `{}`), wide)
		req := task()
		for turn, want := range tt.want {
			converse(t, m, &req, "text")
			if got := strings.Count(lastBody(server), `"cache_control"`); got != want {
				t.Errorf("%s: request %d has %d markers, want %d", tt.at.model, turn, got, want)
			}
		}
	}
}

var (
	fileOutput = strings.Repeat("\tif err := check(\"a < b\"); err != nil { return err }\n", 80)
	readStep   = signed(modeltest.Say("I will read the next file, to see what it does.").And("read_file", `{"path":"internal/next.go"}`))
)

func TestRequestsRepeatTheirPrefix(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		m, server := at.play(t, slices.Repeat([]modeltest.Step{readStep}, 50)...)
		req := task()
		for turn := range 50 {
			converse(t, m, &req, fmt.Sprint(turn, fileOutput[:1000]))
		}
		var before string
		var repeated, sent int
		for _, r := range server.Requests() {
			same := 0
			for same < min(len(before), len(r.Body)) && before[same] == r.Body[same] {
				same++
			}
			before, repeated, sent = r.Body, repeated+same, sent+len(r.Body)
		}
		share := 100 * float64(repeated) / float64(sent)
		if t.Logf("%.1f%% of the bytes repeat the request before", share); share <= 90 {
			t.Error("want over 90%")
		}
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// recorded returns a client that answers at once with the stream of readStep.
func recorded(t testing.TB) *http.Client {
	server := modeltest.New(t, modeltest.Script(readStep))
	var stream []byte
	return &http.Client{Transport: roundTripper(func(r *http.Request) (*http.Response, error) {
		if stream == nil {
			resp, err := server.Client().Transport.RoundTrip(r)
			if err != nil {
				return nil, err
			}
			defer resp.Body.Close()
			stream, _ = io.ReadAll(resp.Body)
		}
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(string(stream)))}, nil
	})}
}

// BenchmarkTurn is our own time for the nth turn, each of which read 4 KB.
func BenchmarkTurn(b *testing.B) {
	for _, at := range []target{claude, gemini, chat, responses} {
		for _, turns := range []int{20, 200} {
			b.Run(fmt.Sprintf("%s/%d", at.model, turns), func(b *testing.B) {
				m, req := at.open(b, Config{HTTP: recorded(b)}), task()
				for range turns {
					converse(b, m, &req, fileOutput)
				}
				b.ReportAllocs()
				for b.Loop() {
					req.Messages = req.Messages[:len(req.Messages)-2]
					// The last exchange must be new each time, as in a real turn.
					n := len(req.Messages)
					id := req.Messages[n-2].Calls[0].ID[1:] + req.Messages[n-2].Calls[0].ID[:1]
					req.Messages[n-2].Calls[0].ID, req.Messages[n-1].Results[0].ID = id, id
					converse(b, m, &req, fileOutput)
				}
			})
		}
	}
}
