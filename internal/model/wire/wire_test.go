package wire

import (
	"bufio"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
	"github.com/helixcoder/helix/internal/model"
)

var testConfig = Config{Model: "m", Effort: "max", KeyVar: "THE_KEY", BaseURLVar: "THE_URL", BaseURL: &url.URL{Scheme: "https", Host: "host.test"}}

func TestVersion(t *testing.T) {
	for name, want := range map[string]float64{
		"claude-opus-4-8": 4.8, "anthropic/claude-haiku-4.5": 4.5, "claude-3-7-sonnet-20250219": 3.7, "claude-opus-4-20250514": 4,
		"gemini-2.5-flash": 2.5, "gemini-flash-latest": 0, "gpt-4o": 4, "gpt-5-mini": 5, "gpt-4-0613": 4, "gpt-6.1-sol": 6.1,
	} {
		if got := (Config{Model: name}).Version(); got != want {
			t.Errorf("%s has version %v, want %v", name, got, want)
		}
	}
}

func said(message string) string { return `{"error":{"message":"` + message + `"}}` }

func TestClassify(t *testing.T) {
	for _, tt := range []struct {
		status int
		body   string
		kind   model.Kind
		says   string
	}{
		{401, said("invalid x-api-key"), model.Auth, "invalid x-api-key (HTTP 401); set THE_KEY"},
		{400, `[{"error":{"message":"No.","details":[{"reason":"API_KEY_INVALID"}]}}]`, model.Auth, "No. "},
		{404, said("model: claude-9"), model.UnknownModel, "--model"},
		{403, `{"message":"No access.","code":"model_not_found"}`, model.UnknownModel, "No access."},
		{404, "404 page not found", model.Setup, "https://host.test (THE_URL)"},
		{402, `{"error":"Add credit."}`, model.Quota, "Add credit."},
		{429, `{"error":{"message":"You exceeded your current quota","code":"insufficient_quota"}}`, model.Quota, "credit"},
		{429, `{"error":{"message":"Limit.","details":{"error_code":"enforced_spend_limit_reached"}}}`, model.Quota, "limit"},
		{429, `{"error":{"message":"Quota.","details":[{"violations":[{"quotaId":"RequestsPerDayPerModel"}]}]}}`, model.Quota, "tomorrow"},
		{429, said("You exceeded your current quota"), model.Transient, ""},
		{429, `{"error":{"message":"Provider returned error","metadata":{"raw":"busy"}}}`, model.Transient, "error: busy"},
		{529, said("Overloaded"), model.Transient, ""},
		{502, "", model.Transient, "Bad Gateway"},
		{500, said("tools param requires --jinja flag"), model.Setup, "start llama-server"},
		{400, said("tiny does not support tools"), model.Setup, "can call tools"},
		{400, said("Function tools with reasoning_effort are not supported"), model.Setup, "--effort none"},
		{404, said("This model is only supported in v1/responses"), model.Setup, "Responses API"},
		{400, said("The model `m` has been decommissioned"), model.UnknownModel, "--model"},
		{400, said("`temperature` is deprecated for this model"), model.Invalid, ""},
		{0, `{"type":"response.failed","response":{"error":{"code":"bio_policy","message":"No."}}}`, model.Refused, "reword"},
		{0, `{"type":"error","code":"misalignment_policy_violation","message":"No."}`, model.Refused, ""},
		{0, `{"type":"error","code":"data_residency_mismatch","message":"No."}`, model.Invalid, ""},
		{400, `{"error":{"code":"content_filter","message":"No."}}`, model.Refused, ""},
		{404, said("No endpoints found matching your data policy"), model.UnknownModel, ""},
		// These have some of an overflow's words.
		{400, said("max_tokens is too large: 6000. This model supports at most 4096 completion tokens"), model.Invalid, "max_output"},
		{400, said("Invalid request: max_tokens exceeds the token limit of 8192"), model.Invalid, "max_output"},
		{400, said("Invalid 'messages[3].tool_calls[0].id': string too long. Expected a string with maximum length 40"), model.Invalid, ""},
		{429, said("Too many tokens, please wait before trying again."), model.Transient, ""},
		{0, said("Rate limit: input tokens exceed 30000 per minute"), model.Transient, ""},
		{0, said("Your request exceeds the maximum usage size allowed during peak load"), model.Transient, ""},
		{500, said("context deadline exceeded"), model.Transient, ""},
		{400, said("reasoning_effort must be low or high"), model.Setup, "--effort"},
		{400, `{"error":{"message":"Bad call.","code":"tool_use_failed"}}`, model.Malformed, ""},
		{400, `{"detail":"Something else."}`, model.Invalid, "Something else. (HTTP 400)"},
		{0, `{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`, model.Transient, ""},
		{0, `{"error":{"type":"invalid_request_error","message":"No."}}`, model.Invalid, ""},
		{0, `{"error":{"code":400,"message":"No."}}`, model.Invalid, ""},
		{0, `{"type":"response.failed","response":{"error":{"code":"rate_limit_exceeded","message":"Slow down."}}}`, model.Transient, "Slow down."},
	} {
		if got := testConfig.classify(tt.status, nil, []byte(tt.body)); got.Kind != tt.kind || !strings.Contains(got.Error(), tt.says) {
			t.Errorf("%d %s: got %s %q, want %s %q", tt.status, tt.body, got.Kind, got, tt.kind, tt.says)
		}
	}
}

func TestOverflow(t *testing.T) {
	for body, window := range map[string]int64{
		said("prompt is too long: 210000 tokens > 200000 maximum"):                                    200_000,
		said("input length and `max_tokens` exceed context limit: 190000 + 20000 > 200000, decrease"): 200_000,
		said("The input token count (9) exceeds the maximum number of tokens allowed (1048576)."):     1_048_576,
		said("This model's maximum context length is 128000 tokens. However, you requested 130000"):   128_000,
		said("Input tokens exceed the configured limit of 272000 tokens."):                            272_000,
		said("Please reduce the length of the messages. Current length is 9000 while limit is 8192"):  8192,
		said("Request too large for m on tokens per minute (TPM): Limit 6000, Requested 9000"):        6000,
		said("This request exceeded model token limit: 8192"):                                         8192,
		said("The input (9000 tokens) is longer than the model's context length (8192 tokens)."):      8192,
		said("the context overflows: the model is loaded with context length of only 4096 tokens"):    4096,
		said("tokens to keep from the initial prompt is greater than the context length"):             0,
		said("The total length of all messages is too long."):                                         0,
		said("Range of input length should be [1, 258048]"):                                           0,
		said("Number of input tokens exceeds maximum length."):                                        0,
		said("Input is too long for requested model."):                                                0,
		said("too many tokens: size limit exceeded by 713295 tokens"):                                 0,
		said("This model's maximum prompt length is 131072 but the request contains 537812 tokens"):   131_072,
		said("Prompt contains 50000 tokens, too large for model with 40960 maximum context length"):   0,
		`{"error":{"message":"Too long.","type":"exceed_context_size_error","n_ctx":512}}`:            512,
		`{"message":"Too long.","code":"context_length_exceeded"}`:                                    0,
		`{"error":"the prompt is longer than the context length"}`:                                    0,
		`{"error":"prompt too long; exceeded max context length by 12 tokens"}`:                       0,
	} {
		if got := testConfig.classify(400, nil, []byte(body)); got.Kind != model.Overflow || got.Window != window {
			t.Errorf("%s: got %s with window %d, want %d", body, got.Kind, got.Window, window)
		}
	}
}

func TestWait(t *testing.T) {
	const retryInfo = `{"error":{"message":"Busy.","details":[{},{"retryDelay":"34.5s"}]}}`
	for _, tt := range []struct {
		header http.Header
		body   string
		want   time.Duration
	}{
		{http.Header{"Retry-After": {"2"}}, "", 2 * time.Second},
		{http.Header{"Retry-After": {"2"}, "Retry-After-Ms": {"1500"}}, "", 1500 * time.Millisecond},
		{http.Header{"Retry-After": {"1e30"}}, "", 365 * 24 * time.Hour},
		{http.Header{"Retry-After": {"-1"}}, "", 0},
		{http.Header{"Retry-After": {"Mon, 02 Jan 2006 15:04:05 GMT"}}, "", 0},
		{nil, retryInfo, 34500 * time.Millisecond},
		{nil, said("Please try again in 45.6s. Visit"), 45600 * time.Millisecond},
		{nil, said("Please try again in 1m30s."), 90 * time.Second},
		{nil, said("Please try again in 20ms."), 20 * time.Millisecond},
		{nil, said("Try again in 17 seconds."), 17 * time.Second},
		{nil, said("Please retry after 2 minutes"), 2 * time.Minute},
		{http.Header{"Retry-After": {"2"}}, said("Try again in 17 seconds."), 2 * time.Second},
	} {
		if got := testConfig.classify(429, tt.header, []byte(tt.body)).Wait; got != tt.want {
			t.Errorf("%v %s: got %s, want %s", tt.header, tt.body, got, tt.want)
		}
	}
	tomorrow := http.Header{"Retry-After": {time.Now().Add(24 * time.Hour).UTC().Format(http.TimeFormat)}}
	if got := testConfig.classify(429, tomorrow, nil).Wait; got.Round(time.Hour) != 24*time.Hour {
		t.Errorf("a date a day away gives %s", got)
	}
}

func TestHostOverridesRetrying(t *testing.T) {
	if got := testConfig.classify(500, http.Header{"X-Should-Retry": {"false"}}, nil); got.Kind != model.Invalid {
		t.Errorf("a 500 not to be retried is %s", got.Kind)
	}
	if got := testConfig.classify(400, http.Header{"X-Should-Retry": {"true"}}, nil); got.Kind != model.Transient {
		t.Errorf("a 400 to be retried is %s", got.Kind)
	}
}

func TestScanEvents(t *testing.T) {
	for _, tt := range []struct{ stream, events, stray string }{
		{"event: a\ndata: 1\n\n: comment\n\ndata:2  \r\n\r\n", "1|2", ""},
		{"data: [1,\ndata: 2]\n\ndata:\n\n", "[1,\n 2]", ""},
		{"data: {}\n\ndata: {\"last\":1}", `{}|{"last":1}`, ""},
		{"data: {}\n\ndata: {\"cut", "{}", ""},
		{"data: {}\n\n{\n\"error\": 1\n}\n", "{}", `{"error": 1}`},
	} {
		var events []string
		stray, err := scanEvents(iotest.OneByteReader(strings.NewReader(tt.stream)), func(data []byte) error {
			events = append(events, string(data))
			return nil
		})
		if got := strings.Join(events, "|"); got != tt.events || string(stray) != tt.stray || err != nil {
			t.Errorf("%q: got %q, stray %q, %v", tt.stream, got, stray, err)
		}
	}
	endless := strings.Repeat("data: "+strings.Repeat("x", 1<<20)+"\n", 17)
	if _, err := scanEvents(strings.NewReader(endless), nil); !errors.Is(err, bufio.ErrTooLong) {
		t.Errorf("an event without end gives %v", err)
	}
}

func FuzzClassify(f *testing.F) {
	f.Add(400, said("prompt is too long: 2 tokens > 1 maximum"))
	f.Add(0, `[{"response":{"error":{"code":429,"details":[{"retryDelay":"NaNs"}]}}}]`)
	f.Fuzz(func(t *testing.T, status int, body string) {
		got := testConfig.classify(status, nil, []byte(body))
		if got.Kind == "" || got.Wait < 0 || strings.ContainsAny(got.Error(), "\n\x1b") {
			t.Errorf("got %+v", got)
		}
	})
}

// However a conversation changes, what the encoder remembers never shows.
func TestEncoderAgreesWithAFreshOne(t *testing.T) {
	format := Format{
		Field:      "turns",
		Head:       func(r model.Request) any { return r },
		Items:      func(t Turn) []any { return []any{t} },
		Breakpoint: func(turnsAfter, _ int) bool { return turnsAfter == 1 },
	}
	word := rapid.SampledFrom([]string{"", " ", "a", "bb"})
	property.Check(t, func(t *rapid.T) {
		used, req := &encoder{format: format, signer: "a"}, model.Request{}
		pick := func(t *rapid.T) *model.Message {
			if len(req.Messages) == 0 {
				t.Skip()
			}
			return &req.Messages[rapid.IntRange(0, len(req.Messages)-1).Draw(t, "at")]
		}
		t.Repeat(map[string]func(*rapid.T){
			"ask": func(t *rapid.T) {
				req.Messages = append(req.Messages, model.Message{Role: model.User, Results: []model.Result{{Output: word.Draw(t, "output")}}})
			},
			"answer": func(t *rapid.T) {
				signed := &model.Signed{By: "a", Data: json.RawMessage(`[{"opaque":1},{"text":1},{"text":1}]`)}
				req.Messages = append(req.Messages, model.Message{Role: model.Assistant, Text: word.Draw(t, "text"), Signed: signed})
			},
			"edit in place": func(t *rapid.T) {
				if m := pick(t); m.Signed != nil {
					m.Signed.By = word.Draw(t, "signer")
				} else {
					m.Results[0].Output = word.Draw(t, "output")
				}
			},
			"drop": func(*rapid.T) { req.Messages = slices.Delete(req.Messages, 0, len(req.Messages)/2) },
			"head": func(t *rapid.T) { req.System, req.NoCalls = word.Draw(t, "system"), rapid.Bool().Draw(t, "no calls") },
			"": func(t *rapid.T) {
				got, err := used.encode(req)
				want, _ := (&encoder{format: format, signer: "a"}).encode(req)
				if err != nil || string(got) != string(want) || !json.Valid(got) {
					t.Fatalf("got %s, %v\nwant %s", got, err, want)
				}
			},
		})
	})
}
