package providers

import (
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
)

// The server objects if the call comes back in a form that a provider would refuse.
func TestBrokenArgumentsAreExplainedAndNotKept(t *testing.T) {
	for _, at := range []target{claude, chat, responses} {
		for args, want := range map[string]string{
			"{\"content\":\"a\tb\"}":     `invalid character '\t' in string literal, at byte 14`,
			`{"path":"a","content":"cut`: "unexpected end",
			`["a"]`:                      "not a JSON object",
			`"{\"content\":\"cut"`:       "unexpected end",
		} {
			m, server := at.play(t, signed(modeltest.Do("write_file", args).And("read_file", `"{\"path\":\"a\"}"`)))
			req := task()
			calls := converse(t, m, &req, "text").Message.Calls
			if got := spell(calls); got != `write_file{} read_file{"path":"a"}` || calls[1].Fault != "" || len(server.Requests()) != 1 {
				t.Fatalf("%s %s: got %+v after %d requests", at.model, args, calls, len(server.Requests()))
			}
			expect(t, calls[0].Fault, want)
			converse(t, m, &req, "")
		}
	}
}

func TestACallThatTheHostCouldNotReadIsExplained(t *testing.T) {
	begun := chatDelta(`"tool_calls":[{"id":"a","function":{"name":"list_files"}}]`)
	for _, tt := range []struct {
		at   target
		step modeltest.Step
		want string
	}{
		{gemini, stream(`{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL","finishMessage":"print(x"}]}`), "print(x"},
		{chat, stream(begun, `{"error":{"message":"No such field.","code":"tool_use_failed"}}`), "No such field."},
		{chat, modeltest.Fail(500, "error parsing tool call: raw"), "error parsing"},
		{chat, stream(chatDelta(`"tool_calls":[{"id":"a","function":{"arguments":"{}"}}]`), chatStop), "names no tool"},
	} {
		m, _ := tt.at.play(t, tt.step)
		req := task()
		calls := converse(t, m, &req, "text").Message.Calls
		if spell(calls) != "unreadable_call{}" {
			t.Fatalf("%s: got %+v", tt.want, calls)
		}
		expect(t, calls[0].Fault, tt.want)
		converse(t, m, &req, "")
	}
}

func TestThoughtsInTagsGoBackToTheirModelAlone(t *testing.T) {
	eachFormat(t, func(t *testing.T, at target) {
		m, server := at.play(t, modeltest.Say("<think>PONDERING, at some length</think>\n\nReading.").And("read_file", `{}`))
		req := task()
		if got := converse(t, m, &req, "text").Message.Text; got != "Reading." {
			t.Errorf("the reply says %q", got)
		}
		converse(t, m, new(req), "")
		expect(t, lastBody(server), "PONDERING", "Reading.")
		at.model += "-mini"
		converse(t, at.open(t, Config{HTTP: server.Client()}), &req, "")
		expect(t, lastBody(server), "!PONDERING", "Reading.")
	})
}

func TestAThoughtWithNoOpeningTagIsShownOnlyOnce(t *testing.T) {
	thinks := modeltest.Say("PONDERING, at some length\n</think>\nYes.")
	m, _ := chat.play(t, thinks, thinks, modeltest.Say("Yes."))
	for turn := range 3 {
		var shown strings.Builder
		reply, err := model.Ask(t.Context(), m, task(), model.Observer{Text: func(s string) { shown.WriteString(s) }})
		if err != nil || reply.Message.Text != "Yes." || turn > 0 && shown.String() != "Yes." {
			t.Errorf("turn %d showed %q and kept %q, %v", turn, &shown, reply.Message.Text, err)
		}
	}
}
