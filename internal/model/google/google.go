// Package google speaks Google's Gemini API.
//
// It builds requests from the SDK's types but posts them itself, because the
// SDK's client cannot be kept from reading the environment or from logging to
// stderr, and converts the whole conversation thrice for each request. A test
// holds the two to the same request.
package google

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

// foreignSignature stands in for the signature of a call that another model made.
const foreignSignature = `"skip_thought_signature_validator"`

type adapter struct {
	wire.Config
	// modern is Gemini 3 or later, whose calls have IDs and must be signed.
	modern bool
}

// request is a GenerateContentRequest without its contents.
type request struct {
	SystemInstruction *genai.Content          `json:"systemInstruction,omitempty"`
	Tools             []genai.Tool            `json:"tools,omitempty"`
	ToolConfig        *genai.ToolConfig       `json:"toolConfig,omitempty"`
	GenerationConfig  *genai.GenerationConfig `json:"generationConfig,omitempty"`
}

// content and part are the SDK's Content and Part, but keep signatures and
// arguments as they came. The SDK would round large integers, and drop the
// empty text that a signature can ride on.
type content struct {
	Role  string `json:"role"`
	Parts []part `json:"parts"`
}

type part struct {
	Text      *string                 `json:"text,omitempty"`
	Thought   bool                    `json:"thought,omitempty"`
	Call      *call                   `json:"functionCall,omitempty"`
	Response  *genai.FunctionResponse `json:"functionResponse,omitempty"`
	Signature json.RawMessage         `json:"thoughtSignature,omitempty"`
}

type call struct {
	ID   string          `json:"id,omitempty"`
	Name string          `json:"name"`
	Args json.RawMessage `json:"args"`
}

// New returns the model that c names.
func New(c wire.Config) model.Model {
	version := c.Version()
	a := adapter{c, version == 0 || version >= 3}
	return wire.New(c, wire.Format{Name: "google", Field: "contents", Head: a.head, Items: a.items, Post: a.post, Read: read})
}

func (a adapter) post(ctx context.Context, client *wire.Client, body []byte) (*http.Response, error) {
	name := a.Model
	if !strings.HasPrefix(name, "models/") && !strings.HasPrefix(name, "tunedModels/") {
		name = "models/" + name
	}
	endpoint := *a.BaseURL
	endpoint.Path, endpoint.RawQuery = endpoint.Path+"v1beta/"+name+":streamGenerateContent", "alt=sse"
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, endpoint.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-Goog-Api-Key", a.Key)
	return client.Do(req)
}

func (a adapter) head(req model.Request) any {
	var r request
	if req.System != "" {
		r.SystemInstruction = genai.NewContentFromText(req.System, genai.RoleUser)
	}
	if len(req.Tools) > 0 {
		var tool genai.Tool
		for _, t := range req.Tools {
			tool.FunctionDeclarations = append(tool.FunctionDeclarations,
				&genai.FunctionDeclaration{Name: t.Name, Description: t.Description, ParametersJsonSchema: t.Schema})
		}
		r.Tools = []genai.Tool{tool}
		if req.NoCalls {
			r.ToolConfig = &genai.ToolConfig{FunctionCallingConfig: &genai.FunctionCallingConfig{Mode: genai.FunctionCallingConfigModeNone}}
		}
	}
	if a.Effort != "" {
		r.GenerationConfig = &genai.GenerationConfig{ThinkingConfig: a.thinking()}
	}
	return r
}

// thinking maps the effort to the nearest that the model offers.
func (a adapter) thinking() *genai.ThinkingConfig {
	pro := strings.Contains(a.Model, "-pro")
	if !a.modern {
		budget := map[string]int32{"none": 0, "low": 2048, "medium": 8192, "high": 16_384, "xhigh": 24_576, "max": 24_576}[a.Effort]
		if pro {
			budget = max(budget, 128) // it always thinks
		}
		return &genai.ThinkingConfig{ThinkingBudget: &budget}
	}
	level := genai.ThinkingLevelHigh
	switch a.Effort {
	case "none", "low":
		level = genai.ThinkingLevelLow
	case "medium":
		level = genai.ThinkingLevelMedium
	}
	return &genai.ThinkingConfig{ThinkingLevel: level}
}

func (a adapter) items(turn wire.Turn) []any {
	c := content{Role: genai.RoleUser}
	if turn.Role == model.Assistant {
		c.Role = genai.RoleModel
	}
	called := false
	for _, p := range turn.Parts {
		out := part{Signature: p.Opaque}
		switch {
		case p.Result != nil:
			key := "output"
			if p.Result.Failed {
				key = "error"
			}
			out.Response = &genai.FunctionResponse{ID: a.id(p.Result.ID), Name: p.Result.Name, Response: map[string]any{key: p.Result.Output}}
		case p.Call != nil:
			out.Call = &call{a.id(p.Call.ID), p.Call.Name, p.Call.Args}
			if a.modern && !called && p.Opaque == nil {
				out.Signature = json.RawMessage(foreignSignature)
			}
			called = true
		default:
			out.Text = &p.Text
		}
		c.Parts = append(c.Parts, out)
	}
	return []any{c}
}

func (a adapter) id(id string) string {
	if a.modern {
		return id
	}
	return ""
}
