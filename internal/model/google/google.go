// Package google speaks Google's Gemini API.
//
// It does without the SDK, whose client cannot be kept from reading the
// environment or from logging to stderr, and whose mere import starts gRPC and
// protobuf in every Helix process. A test holds the two to the same request.
package google

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

// foreignSignature stands in for the signature of a call that another model made.
const foreignSignature = `"skip_thought_signature_validator"`

type adapter struct {
	wire.Config
	// modern is Gemini 3 or later, whose calls have IDs and must be signed, and
	// whose results can hold images.
	modern bool
}

// New returns the model that c names.
func New(c wire.Config) model.Model {
	version := c.Version()
	a := adapter{Config: c, modern: version == 0 || version >= 3}
	return wire.New(c, wire.Format{Name: "google", Field: "contents", Head: a.head, Items: a.items, Post: a.post, Read: read})
}

func (a adapter) post(ctx context.Context, client *wire.Client, body []byte) (*http.Response, error) {
	name := a.Model
	if !strings.HasPrefix(name, "models/") && !strings.HasPrefix(name, "tunedModels/") {
		name = "models/" + name
	}
	endpoint := *a.BaseURL
	endpoint.Path += "v1beta/" + name + ":streamGenerateContent"
	endpoint.RawQuery = "alt=sse"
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
		r.SystemInstruction = &content{Role: "user", Parts: []part{{Text: &req.System}}}
	}
	if len(req.Tools) > 0 {
		r.Tools = make([]tool, 1)
		for _, t := range req.Tools {
			r.Tools[0].Functions = append(r.Tools[0].Functions, function{t.Name, t.Description, t.Schema})
		}
		if req.NoCalls {
			r.ToolConfig.Calling.Mode = "NONE"
		}
	}
	if a.Effort != "" {
		r.GenerationConfig.Thinking = a.thinking()
	}
	return r
}

// thinking maps the effort to the nearest that the model offers.
func (a adapter) thinking() thinking {
	pro := strings.Contains(a.Model, "-pro")
	if !a.modern {
		budget := map[string]int32{"none": 0, "low": 2048, "medium": 8192, "high": 16_384, "xhigh": 24_576, "max": 24_576}[a.Effort]
		if pro {
			budget = max(budget, 128) // it always thinks
		}
		return thinking{Budget: &budget}
	}
	offered := cmp.Or(a.Info.Efforts, "low medium high")
	return thinking{Level: strings.ToUpper(offered.Nearest(a.Effort))}
}

func (a adapter) items(turn wire.Turn) []any {
	c := content{Role: "user"}
	if turn.Role == model.Assistant {
		c.Role = "model"
	}
	called := false
	var afterResults []part
	for _, p := range turn.Parts {
		out := part{Signature: p.Opaque}
		switch {
		case p.Result != nil:
			key := "output"
			if p.Result.Failed {
				key = "error"
			}
			out.Response = &response{ID: a.id(p.Result.ID), Name: p.Result.Name, Result: map[string]string{key: p.Result.Output}}
			if a.modern {
				out.Response.Parts = imageParts(p.Shows...)
			} else {
				afterResults = append(afterResults, imageParts(p.Shows...)...)
			}
		case p.Image != nil:
			out = imageParts(*p.Image)[0]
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
	c.Parts = append(c.Parts, afterResults...)
	return []any{c}
}

func imageParts(images ...model.Image) (parts []part) {
	for _, image := range images {
		parts = append(parts, part{Image: &blob{image.Type, image.Data}})
	}
	return parts
}

func (a adapter) id(id string) string {
	if a.modern {
		return id
	}
	return ""
}
