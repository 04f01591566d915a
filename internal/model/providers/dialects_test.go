package providers

import (
	"encoding/json"
	"reflect"
	"testing"

	"google.golang.org/genai"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
)

const chatStop = `{"choices":[{"finish_reason":"stop"}]}`

func chatDelta(fields string) string { return `{"choices":[{"delta":{` + fields + `}}]}` }

func TestCompatibleHostsFragments(t *testing.T) {
	for name, tt := range map[string]struct {
		fragments []string
		want      string
	}{
		"interleaved": {[]string{
			`"index":1,"id":"a","function":{"name":"f","arguments":"{\"x\""}`, `"index":2,"id":"b","function":{"name":"g","arguments":"{"}`,
			`"index":1,"function":{"arguments":":1}"}`, `"index":2,"function":{"arguments":"}"}`,
		}, `f{"x":1} g{}`},
		"no index and no ID": {[]string{`"function":{"name":"f","arguments":"{}"}`, `"function":{"name":"f","arguments":"{}"}`}, `f{} f{}`},
		"one index for all": {[]string{
			`"id":"a","function":{"name":"f"}`, `"function":{"arguments":"{\"x\":1}"}`, `"id":"b","function":{"name":"f"}`, `"function":{"arguments":"{\"x\":2}"}`,
		}, `f{"x":1} f{"x":2}`},
		"fragments with no index and no ID": {[]string{
			`"function":{"name":"f"}`, `"function":{"arguments":"{\"x\":1}"}`, `"function":{"name":"f"}`, `"function":{"arguments":"{\"x\":2}"}`,
		}, `f{"x":1} f{"x":2}`},
		"interleaved by ID alone": {[]string{
			`"id":"a","function":{"name":"f"}`, `"id":"b","function":{"name":"g"}`, `"id":"a","function":{"arguments":"{\"x\":1}"}`,
		}, `f{"x":1} g{}`},
		"an index on the first alone":        {[]string{`"index":1,"id":"a","function":{"name":"f"}`, `"function":{"arguments":"{\"x\":1}"}`}, `f{"x":1}`},
		"the name once more, without the ID": {[]string{`"id":"a","function":{"name":"f","arguments":"{}"}`, `"function":{"name":"f"}`}, `f{}`},
		"a new ID on each fragment":          {[]string{`"id":"a","function":{"name":"f","arguments":"{\"x\":{}"}`, `"id":"b","function":{"name":"f","arguments":"}"}`}, `f{"x":{}}`},
		"the name once more":                 {[]string{`"id":"a","function":{"name":"f","arguments":"{}"}`, `"id":"a","function":{"name":"f","arguments":""}`}, `f{}`},
		"arguments as an object":             {[]string{`"id":"a","function":{"name":"f","arguments":{"x":1}}`}, `f{"x":1}`},
		"no arguments":                       {[]string{`"id":null,"function":{"name":"f","arguments":null}`}, `f{}`},
	} {
		var events []string
		for _, f := range tt.fragments {
			events = append(events, chatDelta(`"tool_calls":[{`+f+`}]`))
		}
		m, _ := chat.play(t, stream(append(events, chatStop)...))
		req := task()
		if got := spell(converse(t, m, &req, "text").Message.Calls); got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
		converse(t, m, &req, "")
	}
}

func TestCompatibleHostsUsage(t *testing.T) {
	const counts = `{"prompt_tokens":10,"completion_tokens":3}`
	for event, want := range map[string]model.Usage{
		`{"x_groq":{"usage":` + counts + `}}`:                                              {Input: 10, Output: 3},
		`{"choices":[{"usage":` + counts + `}]}`:                                           {Input: 10, Output: 3},
		`{"usage":{"prompt_tokens":10,"completion_tokens":3,"prompt_cache_hit_tokens":9}}`: {Input: 1, CacheRead: 9, Output: 3},
		`{"usage":{"prompt_tokens":10,"completion_tokens":3,"cached_tokens":9}}`:           {Input: 1, CacheRead: 9, Output: 3},
		`{"usage":` + counts + `,"timings":{"cache_n":9}}`:                                 {Input: 1, CacheRead: 9, Output: 3},
		`{"usage":{"prompt_tokens":10,"completion_tokens":3,"total_tokens":50}}`:           {Input: 10, Output: 40},
	} {
		m, _ := chat.play(t, stream(chatDelta(`"content":[{"type":"text","text":"Hi."}]`), chatStop, event, event))
		if got := converse(t, m, new(task()), ""); got.Usage != want || got.Message.Text != "Hi." {
			t.Errorf("%s: got %+v", event, got)
		}
	}
}

func TestWhatGoesBack(t *testing.T) {
	host := func(name string) target { return target{"openai", "some-model", "https://" + name + "/v1"} }
	thinks := func(fields ...string) modeltest.Step {
		var events []string
		for _, f := range append(fields, `"content":"Hi."`) {
			events = append(events, chatDelta(f))
		}
		return stream(append(events, chatStop)...)
	}
	block := func(fields string) string {
		return `{"type":"content_block_start","content_block":{` + fields + "}}\n\ndata: " + `{"type":"content_block_stop"}`
	}
	for name, tt := range map[string]struct {
		at   target
		step modeltest.Step
		want string
	}{
		"DeepSeek":             {host("api.deepseek.com"), thinks(`"reasoning_content":"a"`, `"reasoning_content":"b","reasoning":"b"`), `"reasoning_content":"ab"`},
		"DeepSeek, no thought": {host("api.deepseek.com"), thinks(), `"reasoning_content":""`},
		"Cerebras":             {host("api.cerebras.ai"), thinks(`"reasoning":"a"`), `"reasoning":"a"`},
		"Groq":                 {host("api.groq.com"), thinks(`"reasoning":"a"`), `!reasoning`},
		"OpenRouter": {host("openrouter.ai"), thinks(
			`"reasoning":"a","reasoning_details":[{"type":"reasoning.text","index":0,"text":"a"}]`,
			`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"\"b","signature":"s"},{"type":"reasoning.encrypted","data":"d"}]`,
		), `"reasoning_details":[{"index":0,"signature":"s","text":"a\"b","type":"reasoning.text"},{"data":"d","type":"reasoning.encrypted"}]`},
		"Gemini's compatible endpoint": {
			host("generativelanguage.googleapis.com"), thinks(`"tool_calls":[{"function":{"name":"f"},"extra_content":{"google":{"thought_signature":"s"}}}]`),
			`"extra_content":{"google":{"thought_signature":"s"}}`,
		},
		"Claude's thinking between texts": {claude, stream(
			block(`"type":"thinking","thinking":"","signature":"s"`), block(`"type":"text","text":"A"`), block(`"type":"news"`), `{"type":"news","delta":1}`,
			block(`"type":"redacted_thinking","data":"d"`), block(`"type":"text","text":"B"`), `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`,
		), `[{"signature":"s","thinking":"","type":"thinking"},{"text":"A","type":"text"},{"data":"d","type":"redacted_thinking"},{"text":"B","type":"text"}]`},
		"Gemini's signed empty text": {gemini, signed(modeltest.Say("A text in several pieces.")), `[{"text":"A text in several pieces."},{"text":"","thoughtSignature":"` + signature},
		"a message's phase": {responses, stream(
			`{"type":"response.output_text.delta","delta":"Hi."}`, `{"type":"response.output_item.done","item":{"type":"message","phase":"commentary"}}`, `{"type":"response.completed"}`,
		), `{"content":"Hi.","role":"assistant","phase":"commentary"}`},
	} {
		t.Run(name, func(t *testing.T) {
			m, server := tt.at.play(t, tt.step)
			req := task()
			converse(t, m, &req, "text")
			converse(t, m, &req, "")
			expect(t, lastBody(server), tt.want)
		})
	}
}

func TestGeminiRequestIsThatOfTheSDK(t *testing.T) {
	server := modeltest.New(t, modeltest.Script(signed(modeltest.Say("Reading.").And("read_file", `{"path":"a"}`))))
	m, req := gemini.open(t, Config{HTTP: server.Client(), Effort: "low"}), task()
	req.Tools, req.NoCalls = req.Tools[:1], true
	id := converse(t, m, &req, "text").Message.Calls[0].ID
	converse(t, m, &req, "")

	client, err := genai.NewClient(t.Context(), &genai.ClientConfig{
		APIKey: modeltest.Key, Backend: genai.BackendGeminiAPI, HTTPOptions: genai.HTTPOptions{BaseURL: server.URL, APIVersion: "v1beta"},
	})
	call := &genai.Part{FunctionCall: &genai.FunctionCall{ID: id, Name: "read_file", Args: map[string]any{"path": "a"}}}
	if err != nil || json.Unmarshal([]byte(`"`+signature+`"`), &call.ThoughtSignature) != nil {
		t.Fatal("cannot set up the SDK:", err)
	}
	contents := []*genai.Content{
		genai.NewContentFromText("Fix the test.", genai.RoleUser),
		{Role: genai.RoleModel, Parts: []*genai.Part{{Text: "Reading."}, call}},
		{Role: genai.RoleUser, Parts: []*genai.Part{{FunctionResponse: &genai.FunctionResponse{ID: id, Name: "read_file", Response: map[string]any{"output": "text"}}}}},
	}
	tool := req.Tools[0]
	for _, err := range client.Models.GenerateContentStream(t.Context(), gemini.model, contents, &genai.GenerateContentConfig{
		SystemInstruction: genai.NewContentFromText(req.System, genai.RoleUser),
		Tools:             []*genai.Tool{{FunctionDeclarations: []*genai.FunctionDeclaration{{Name: tool.Name, Description: tool.Description, ParametersJsonSchema: tool.Schema}}}},
		ToolConfig:        &genai.ToolConfig{FunctionCallingConfig: &genai.FunctionCallingConfig{Mode: genai.FunctionCallingConfigModeNone}},
		ThinkingConfig:    &genai.ThinkingConfig{ThinkingLevel: genai.ThinkingLevelLow},
	}) {
		if err != nil {
			t.Fatal(err)
		}
	}

	ours, theirs := server.Requests()[1], server.Requests()[2]
	var got, want any
	if json.Unmarshal([]byte(ours.Body), &got) != nil || json.Unmarshal([]byte(theirs.Body), &want) != nil || !reflect.DeepEqual(got, want) || ours.Path != theirs.Path {
		t.Errorf("we send %s %s\nthe SDK sends %s %s", ours.Path, ours.Body, theirs.Path, theirs.Body)
	}
}
