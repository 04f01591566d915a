package acp

import (
	"context"
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"
)

// steerMethod is the extension by which editors send text into a turn that is going.
const steerMethod = "_session/steering"

type steerRequest struct {
	SessionID sdk.SessionId      `json:"sessionId"`
	Prompt    []sdk.ContentBlock `json:"prompt"`
	Meta      struct {
		Steering struct{ IdleBehavior string }
	} `json:"_meta"`
}

type steerResponse struct {
	Outcome string `json:"outcome"`
}

// HandleExtensionMethod starts no turn of its own: what it cannot pass on, the editor must send as a prompt.
func (a *agent) HandleExtensionMethod(ctx context.Context, method string, params json.RawMessage) (any, error) {
	if method != steerMethod {
		return nil, sdk.NewMethodNotFound(method)
	}
	var r steerRequest
	if err := json.Unmarshal(params, &r); err != nil {
		return nil, invalid("%v", err)
	}
	s, err := a.session(r.SessionID)
	if err != nil {
		return nil, err
	}
	prompt, err := s.readPrompt(r.Prompt)
	switch {
	case err != nil:
		return nil, err
	case len(*prompt.Image) == 0 && a.Engine.Steer(ctx, prompt.Session, prompt.Prompt) == nil:
		return steerResponse{"injected"}, nil
	case r.Meta.Steering.IdleBehavior == "promptRequired":
		return steerResponse{"promptRequired"}, nil
	}
	return steerResponse{"failed"}, nil
}
