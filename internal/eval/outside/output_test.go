package outside

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/model"
)

// The fields are those that each program prints, without the ones that are not read.
var outputs = map[string]struct{ printed, want string }{
	"claude": {
		`{"type":"assistant","message":{"usage":{"input_tokens":999}}}
{"total_cost_usd":0.5,"usage":{"input_tokens":1},"modelUsage":{"a":{"inputTokens":10,"outputTokens":4,"cacheReadInputTokens":20},"b":{"cacheCreationInputTokens":3}},"is_error":false,"subtype":"success","result":"Done.","type":"result"}`,
		`"Done." "" {10 20 3 4} 0.5`,
	},
	"claude with no figures by model": {
		`{"type":"result","total_cost_usd":0.5,"usage":{"input_tokens":10,"cache_read_input_tokens":20,"cache_creation_input_tokens":3,"output_tokens":4},"subtype":"error_max_budget_usd","is_error":true}`,
		`"" "" {10 20 3 4} 0.5`,
	},
	"claude refused": {
		`{"type":"result","total_cost_usd":0,"usage":{"input_tokens":0},"modelUsage":{},"is_error":true,"subtype":"success","result":"API Error: 400"}`,
		`"API Error: 400" "API Error: 400" not measured not measured`,
	},
	"codex": {
		`{"type":"error","message":"Reconnecting"}
{"type":"item.completed","item":{"type":"agent_message","text":"Done."}}
{"type":"item.completed","item":{"type":"reasoning","text":"Hm."}}
{"type":"turn.completed","usage":{"input_tokens":33,"cached_input_tokens":20,"cache_write_input_tokens":3,"output_tokens":4}}`,
		`"Done." "" {10 20 3 4} 50`,
	},
	"codex refused": {`{"type":"turn.failed","error":{"message":"no"}}`, `"" "no" not measured not measured`},
	"gemini": {
		"Loaded.\r\n{\r\n  \"response\": \"Done.\",\r\n  \"stats\": {\"models\": {\r\n" +
			`    "m": {"tokens": {"prompt": 30, "cached": 20, "candidates": 3, "thoughts": 1}}` + "\r\n  }}\r\n}\r\nBye.",
		`"Done." "" {10 20 0 4} 50`,
	},
	"opencode with no price": {
		`{"type":"step_finish","part":{"cost":0,"tokens":{"input":6,"output":1,"reasoning":1,"cache":{"read":20,"write":3}}}}
{"type":"text","part":{"text":"Done."}}
{"type":"step_finish","part":{"cost":0,"tokens":{"input":4,"output":2}}}`,
		`"Done." "" {10 20 3 4} 50`,
	},
	"opencode refused": {`{"type":"error","error":{"name":"APIError","data":{"message":"no"}}}`, `"" "no" not measured not measured`},
	"pi after a retry": {
		`{"type":"message_end","message":{"role":"assistant","errorMessage":"529","usage":{"input":4,"cost":{"total":0.25}}}}
{"type":"message_end","message":{"role":"assistant","content":[{"type":"text","text":"Done."}],"usage":{"input":6,"output":4,"cacheRead":20,"cacheWrite":3,"cost":{"total":0.25}}}}
{"type":"message_end","message":{"role":"toolResult","content":[{"type":"text","text":"ok"}]}}
{"type":"turn_end","message":{"role":"assistant","usage":{"input":6}}}`,
		`"Done." "" {10 20 3 4} 0.5`,
	},
	"another command": {"{\"error\": {\"message\": \"a test's\"}}\n}\n{\n[1]\nplain", `"" "" not measured not measured`},
}

func summarize(printed string, chunk int) string {
	o := Output{Log: io.Discard}
	for ; printed != ""; printed = printed[min(chunk, len(printed)):] {
		_, _ = io.WriteString(&o, printed[:min(chunk, len(printed))])
	}
	o.Flush()
	tokens := report.Show(o.Tokens, func(t report.Tokens) string { return fmt.Sprint(t) })
	cost := report.Show(o.Cost(model.Info{Priced: true, Price: model.Price{Input: 1e6, Output: 1e7}}, ""), func(usd float64) string { return fmt.Sprint(usd) })
	return fmt.Sprintf("%q %q %s %s", o.Summary, o.Failure, tokens, cost)
}

func TestWhatIsReadOfEachAgent(t *testing.T) {
	for name, c := range outputs {
		if got := summarize(c.printed, 7); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestPisGuessAtAPriceIsNoCost(t *testing.T) {
	o := Output{Log: io.Discard}
	_, _ = io.WriteString(&o, outputs["pi after a retry"].printed)
	if cost := o.Cost(model.Info{}, `Warning: Model "homemade" not found for provider "openai". Using custom model id.`); cost != nil {
		t.Errorf("got %g", *cost)
	}
}

func TestAHugeLineLosesOnlyItself(t *testing.T) {
	c := outputs["codex"]
	if got := summarize(`{"type":"`+strings.Repeat("x", 2*maxMessage)+"\n"+c.printed, 1<<16); got != c.want {
		t.Errorf("got %s", got)
	}
}

func FuzzOutput(f *testing.F) {
	for _, c := range outputs {
		f.Add(c.printed)
	}
	f.Fuzz(func(t *testing.T, printed string) {
		if whole, bytewise := summarize(printed, len(printed)), summarize(printed, 1); whole != bytewise {
			t.Errorf("at once %s, but a byte at a time %s", whole, bytewise)
		}
	})
}
