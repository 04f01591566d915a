package modeltest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/model"
)

// Request is what the server was sent, in one shape for all formats.
type Request struct {
	API     string // "anthropic", "google", "chat" or "responses"
	Path    string
	Header  http.Header
	Body    string
	Model   string
	System  string
	Tools   []string // their names
	Prompts []string // the user's texts, oldest first
	Results []string // of every call, oldest first
	Images  []Image

	key     string
	callIDs []string
	pending []string // the calls that await a result
	faults  []string
}

// format is one wire format.
type format struct {
	api, path string
	parse     func(*Request, body)
	stream    func(Step) string
}

var formats = []format{
	{"anthropic", "/v1/messages", parseAnthropic, anthropicStream},
	{"google", ":streamGenerateContent", parseGoogle, googleStream},
	{"chat", "/chat/completions", parseChat, chatStream},
	{"responses", "/responses", parseResponses, responsesStream},
}

// body has the fields of a request in any format.
type body struct {
	Model, Instructions       string
	Stream                    bool
	MaxTokens                 int `json:"max_tokens"`
	System                    nodes
	SystemInstruction         node
	Tools                     []node
	Messages, Contents, Input []node
}

// node has the fields of a message, a block, a part or a tool in any format.
type node struct {
	Type, Role, ID, Name, Text, Arguments, Signature, ThoughtSignature string

	Content, Output, Parts, FunctionDeclarations nodes
	Function, FunctionCall, FunctionResponse     *node
	Input                                        json.RawMessage
	Response                                     map[string]string

	InlineData struct{ MimeType, Data string }
	ImageURL   json.RawMessage `json:"image_url"`
	Source     struct {
		MediaType string `json:"media_type"`
		Data      string
	}

	ToolCalls  []node `json:"tool_calls"`
	ToolUseID  string `json:"tool_use_id"`
	ToolCallID string `json:"tool_call_id"`
	CallID     string `json:"call_id"`
}

// nodes is a list, for which a string stands as one text.
type nodes []node

func (n *nodes) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]node)(n))
	}
	*n = nodes{{Type: "text"}}
	return json.Unmarshal(data, &(*n)[0].Text)
}

func (n nodes) text() string {
	var text strings.Builder
	for _, part := range n {
		text.WriteString(part.Text)
	}
	return text.String()
}

func parse(f format, r *http.Request, data []byte) Request {
	req := Request{API: f.api, Path: r.URL.RequestURI(), Header: r.Header, Body: string(data)}
	req.key = strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	var b body
	if err := json.Unmarshal(data, &b); err != nil {
		req.require(false, err.Error())
	}
	req.Model = b.Model
	req.require(b.Stream || strings.HasSuffix(req.Path, "?alt=sse"), "no stream is asked for")
	f.parse(&req, b)
	req.settle()
	req.checkImages()
	req.require(req.Model != "", "no model")
	req.require(len(req.Prompts) > 0, "no message from the user")
	for _, name := range req.Tools {
		req.require(name == model.Identifier(name, 64), "a tool's name is not valid: "+name)
	}
	return req
}

func (r *Request) require(ok bool, fault string) {
	if !ok {
		r.faults = append(r.faults, fault)
	}
}

func (r *Request) call(id, name string) {
	r.require(id == model.Identifier(id, 40) && !slices.Contains(r.callIDs, id), "a call's ID is not valid, or taken: "+id)
	r.require(name == model.Identifier(name, 64), "a call's name is not valid: "+name)
	r.callIDs = append(r.callIDs, id)
	r.pending = append(r.pending, id)
}

func (r *Request) result(id, output string) {
	at := slices.Index(r.pending, id)
	r.require(at >= 0, "a result answers no call of the turn before")
	if at >= 0 {
		r.pending = slices.Delete(r.pending, at, at+1)
	}
	r.Results = append(r.Results, output)
}

func (r *Request) prompt(text string) {
	r.settle()
	r.require(strings.TrimSpace(text) != "", "a blank text")
	r.Prompts = append(r.Prompts, text)
}

// settle is called wherever every call must have had its result.
func (r *Request) settle() {
	r.require(len(r.pending) == 0, "a call has no result right after it")
	r.pending = nil
}

// alternate checks the roles of the formats that want one message a turn.
func (r *Request) alternate(messages []node) {
	for i, m := range messages {
		r.require((m.Role == "user") == (i%2 == 0), "the roles do not alternate")
		r.require(len(m.Content)+len(m.Parts) > 0, "an empty message")
	}
	r.require(len(messages)%2 == 1, "the conversation does not end with the user")
}

func parseAnthropic(r *Request, b body) {
	r.key = cmp.Or(r.Header.Get("X-Api-Key"), r.key)
	r.System = b.System.text()
	r.require(r.Header.Get("Anthropic-Version") != "", "no anthropic-version")
	r.require(b.MaxTokens > 0, "no max_tokens")
	r.require(strings.Count(r.Body, `"cache_control":{`) <= 4, "more than 4 cache markers")
	r.alternate(b.Messages)
	for _, t := range b.Tools {
		r.Tools = append(r.Tools, t.Name)
	}
	for _, m := range b.Messages {
		if m.Role == "assistant" {
			r.settle()
		}
		r.images(m.Content, false)
		for _, block := range m.Content {
			switch block.Type {
			case "tool_use":
				r.call(block.ID, block.Name)
				r.require(strings.HasPrefix(string(block.Input), "{"), "a call's input is no object")
			case "tool_result":
				r.result(block.ToolUseID, block.Content.text())
				r.images(block.Content, true)
			case "thinking":
				r.require(block.Signature != "", "thinking without its signature")
			case "text":
				r.require(strings.TrimSpace(block.Text) != "", "a blank text")
				if m.Role == "user" {
					r.prompt(block.Text)
				}
			}
		}
	}
}

func parseGoogle(r *Request, b body) {
	r.key = r.Header.Get("X-Goog-Api-Key")
	r.System = b.SystemInstruction.Parts.text()
	_, name, _ := strings.Cut(r.Path, "/v1beta/models/")
	r.Model, _, _ = strings.Cut(name, ":")
	r.alternate(b.Contents)
	for _, t := range b.Tools {
		for _, f := range t.FunctionDeclarations {
			r.Tools = append(r.Tools, f.Name)
		}
	}
	for _, m := range b.Contents {
		if m.Role == "model" {
			r.settle()
		}
		for _, p := range m.Parts {
			switch {
			case p.FunctionCall != nil:
				signed := p.ThoughtSignature != "" || len(r.pending) > 0 || strings.HasPrefix(r.Model, "gemini-2")
				r.require(signed, "a turn's first call has no thoughtSignature")
				r.callIDs = append(r.callIDs, p.FunctionCall.ID)
				// Older models have no IDs, and pair by name.
				r.pending = append(r.pending, p.FunctionCall.ID+p.FunctionCall.Name)
			case p.FunctionResponse != nil:
				f := p.FunctionResponse
				r.result(f.ID+f.Name, f.Response["output"]+f.Response["error"])
				r.images(f.Parts, true)
			case p.InlineData.Data != "":
				r.settle()
				r.images(nodes{p}, false)
			case m.Role == "user":
				r.prompt(p.Text)
			}
		}
	}
}

func parseChat(r *Request, b body) {
	for _, t := range b.Tools {
		r.require(t.Function != nil, "a tool is no function")
		if t.Function != nil {
			r.Tools = append(r.Tools, t.Function.Name)
		}
	}
	for _, m := range b.Messages {
		r.images(m.Content, m.Role == "tool")
		switch m.Role {
		case "system":
			r.System = m.Content.text()
		case "user":
			r.prompt(m.Content.text())
		case "tool":
			r.result(m.ToolCallID, m.Content.text())
		default:
			r.settle()
			r.require(len(m.Content)+len(m.ToolCalls) > 0, "an empty message")
			for _, c := range m.ToolCalls {
				r.require(c.Function != nil, "a call is no function")
				if c.Function != nil {
					r.call(c.ID, c.Function.Name)
				}
			}
		}
	}
}

func parseResponses(r *Request, b body) {
	r.System = b.Instructions
	for _, t := range b.Tools {
		r.Tools = append(r.Tools, t.Name)
	}
	for _, item := range b.Input {
		switch {
		case item.Type == "function_call":
			r.call(item.CallID, item.Name)
		case item.Type == "function_call_output":
			r.result(item.CallID, item.Output.text())
			r.images(item.Output, true)
		case len(item.Content) == 1 && item.Content[0].Type == "input_image":
			r.settle()
			r.images(item.Content, false)
		case item.Role == "user":
			r.prompt(item.Content.text())
		}
	}
}
