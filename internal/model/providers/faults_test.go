package providers

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
)

func answering(stream string) *http.Client {
	return &http.Client{Transport: roundTripper(func(*http.Request) (*http.Response, error) {
		header := http.Header{"Content-Type": {"text/event-stream"}}
		return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(strings.NewReader(stream))}, nil
	})}
}

// wholeStream is readStep in a target's format.
func wholeStream(t testing.TB, at target) string {
	client := recorded(t)
	converse(t, at.open(t, Config{HTTP: client}), new(task()), "")
	resp, _ := client.Transport.RoundTrip(nil)
	stream, _ := io.ReadAll(resp.Body)
	return string(stream)
}

func TestAStreamCutAnywhereIsWholeOrBroken(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		stream, whole := wholeStream(t, at), 0
		for n := range len(stream) + 1 {
			reply, err := at.open(t, Config{HTTP: answering(stream[:n])}).Stream(t.Context(), task(), func(string) {})
			fault, _ := errors.AsType[*model.Error](err)
			switch calls := spell(reply.Message.Calls); {
			case err == nil && calls == spell(readStep.Calls) && reply.Message.Text == readStep.Text && reply.Message.Signed != nil:
				whole++
			case fault == nil || fault.Kind != model.Broken || calls != "":
				t.Fatalf("got %+v and %v from\n%s", reply, err, stream[:n])
			}
		}
		if whole == 0 {
			t.Error("not even the whole stream was taken")
		}
	})
}

func FuzzStream(f *testing.F) {
	targets := []target{claude, gemini, chat, responses}
	for i, at := range targets {
		f.Add(uint8(i), wholeStream(f, at))
	}
	f.Fuzz(func(t *testing.T, format uint8, stream string) {
		m, req := targets[int(format)%len(targets)].open(t, Config{HTTP: answering(stream)}), task()
		reply, err := m.Stream(t.Context(), req, func(string) {})
		if err != nil {
			if _, ok := errors.AsType[*model.Error](err); !ok || len(reply.Message.Calls) > 0 {
				t.Fatalf("got %+v with %v", reply, err)
			}
			return
		}
		req.Messages = append(req.Messages, reply.Message)
		if _, err := m.Stream(t.Context(), req, func(string) {}); err != nil {
			t.Fatalf("the reply cannot be sent back: %v", err)
		}
	})
}

func TestTruncatedReplyKeepsOnlyItsText(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		step := modeltest.Say("Writing.").And("read_file", `{}`).And("write_file", `{"path":"a","content":"a long text"}`)
		step.Truncated = true
		m, _ := at.play(t, step)
		reply, err := m.Stream(t.Context(), task(), func(string) {})
		if fault, _ := errors.AsType[*model.Error](err); fault == nil || fault.Kind != model.Truncated ||
			reply.Message.Text != "Writing." || reply.Message.Calls != nil || reply.Usage.Output != 100 {
			t.Errorf("got %+v, %v", reply, err)
		}
	})
}

func TestErrorsComeAfterOneRequest(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		for status, kind := range map[int]model.Kind{401: model.Auth, 404: model.UnknownModel, 429: model.Transient, 503: model.Transient} {
			m, server := at.play(t, modeltest.Fail(status, "no such model for you"))
			if fault := failure(t, m); fault.Kind != kind || fault.Message != "no such model for you" || len(server.Requests()) != 1 {
				t.Errorf("%d: got %+v after %d requests", status, fault, len(server.Requests()))
			}
		}
	})
}

func TestStall(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		for _, step := range []modeltest.Step{{Delay: time.Hour}, {Text: "Half a thought, and then", Cut: true, Hang: true}} {
			server := modeltest.New(t, modeltest.Script(step))
			fault := failure(t, at.open(t, Config{HTTP: server.Client(), Stall: 20 * time.Millisecond}))
			expect(t, string(fault.Kind)+" "+fault.Message, "broken", "sent nothing for 20ms")
		}
	})
}

func TestAnOpenConnectionDoesNotHoldUpAWholeReply(t *testing.T) {
	for _, at := range []target{claude, chat, responses} {
		m, _ := at.play(t, modeltest.Step{Text: "Hi.", Linger: true})
		if got := converse(t, m, new(task()), "").Message.Text; got != "Hi." {
			t.Errorf("%s: got %q", at.model, got)
		}
	}
}

func TestCancel(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		m, _ := at.play(t, modeltest.Step{Text: strings.Repeat("On and on. ", 20), Cut: true, Hang: true})
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if _, err := m.Stream(ctx, task(), func(string) { cancel() }); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}

func TestNoRedirectIsFollowed(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		other := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another host got %v", r.Header) }))
		defer other.Close()
		server := modeltest.New(t, modeltest.Script(modeltest.Step{Status: http.StatusTemporaryRedirect, Header: http.Header{"Location": {other.URL}}}))
		at.baseURL = server.URL
		fault := failure(t, at.open(t, Config{}))
		expect(t, string(fault.Kind)+" "+fault.Error(), "setup", other.URL, "BASE_URL")
	})
}

func TestWrongAddress(t *testing.T) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Connection", "close") // so that later requests have to dial
		_, _ = io.WriteString(w, "<html>Welcome</html>")
	}))
	defer page.Close()
	at := target{"openai", "qwen3", page.URL}
	reached := at.open(t, Config{})
	expect(t, failure(t, reached).Error(), "not a stream", "OPENAI_BASE_URL")

	page.Close()
	if fault := failure(t, at.open(t, Config{})); fault.Kind != model.Setup || !strings.Contains(fault.Fix, "start the server") {
		t.Errorf("a server that never ran gives %+v", fault)
	}
	if fault := failure(t, reached); fault.Kind != model.Transient {
		t.Errorf("a server that went away gives %+v", fault)
	}
}

func TestFaultsInMidStream(t *testing.T) {
	const openCall = `{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"a","name":"list_files","input":{}}}`
	const halfCall = `{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"write_file","arguments":"{\"path\":\"a"}}]}}]}`
	for _, tt := range []struct {
		at   target
		step modeltest.Step
		want string
	}{
		{claude, stream(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`), "transient Overloaded"},
		{claude, stream(`{"type":"message_delta","delta":{"stop_reason":"refusal","stop_details":{"explanation":"unsafe"}}}`), "refused the provider refused to answer: unsafe"},
		{claude, stream(`{"type":"message_delta","delta":{"stop_reason":"model_context_window_exceeded"}}`), "overflow"},
		{claude, stream(openCall, `{"type":"message_delta","delta":{"stop_reason":"tool_use"}}`), "broken"},
		{claude, stream(`{"type":"message_stop"}`), "broken"},
		{chat, stream(`{"message":"Too long","type":"invalid_request_error","code":"context_length_exceeded"}`), "overflow Too long"},
		{gemini, stream(`{"promptFeedback":{"blockReason":"SAFETY"}}`), "refused"},
		{gemini, stream(`{"candidates":[{"finishReason":"RECITATION"}]}`), "refused"},
		{gemini, stream(`{"candidates":[{"finishReason":"OTHER"}]}`), "broken"},
		{gemini, modeltest.Step{Raw: "data: {}\r\n\r\n{\n \"error\": {\n  \"code\": 503,\n  \"message\": \"Busy.\"\n }\n}\n"}, "transient Busy."},
		{chat, stream(halfCall, `{"choices":[{"finish_reason":"tool_calls","native_finish_reason":"length"}]}`), "truncated"},
		{chat, stream(`{"choices":[{"finish_reason":"stop"}]}`, `{"error":{"code":502,"message":"Upstream."}}`), "transient Upstream."},
		{chat, stream(`{"choices":[{"delta":{"refusal":"I cannot."},"finish_reason":"stop"}]}`), "refused"},
		{chat, stream(`{"choices":[{"finish_reason":"insufficient_system_resource"}]}`), "transient"},
		{chat, stream(`{"choices":[{"delta":{"content":"Hi"}}]}`), "broken"},
		{chat, stream("[DONE]"), "broken"},
		{responses, stream(`{"type":"response.output_text.delta","delta":"Hi"}`, "[DONE]"), "broken"},
		{chat, stream(`{"choices":`), "broken"},
		{responses, stream(`{"type":"error","code":"server_error","message":"Oops."}`), "transient Oops."},
		{responses, stream(`{"type":"response.failed","response":{"error":{"code":"context_length_exceeded","message":"Long."}}}`), "overflow"},
		{responses, stream(`{"type":"response.incomplete","response":{"incomplete_details":{"reason":"content_filter"}}}`), "refused"},
		{responses, stream(`{"type":"response.output_item.added","item":{"type":"function_call"}}`, `{"type":"response.completed"}`), "broken"},
	} {
		m, _ := tt.at.play(t, tt.step)
		if fault := failure(t, m); !strings.HasPrefix(string(fault.Kind)+" "+fault.Message, tt.want) {
			t.Errorf("%sgot %+v, want %s", tt.step.Raw, *fault, tt.want)
		}
	}
}
