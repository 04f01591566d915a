package google

import (
	"encoding/json"
	"strings"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

func read(d *wire.Draft) wire.Reader {
	return func(data []byte) error {
		var c chunk
		if err := json.Unmarshal(data, &c); err != nil {
			return err
		}
		if u := c.UsageMetadata; u.PromptTokenCount > 0 {
			d.Usage = model.Usage{
				Input:     max(0, u.PromptTokenCount-u.CachedContentTokenCount),
				CacheRead: u.CachedContentTokenCount,
				Output:    u.CandidatesTokenCount + u.ThoughtsTokenCount,
			}
		}
		switch {
		case wire.Present(c.Error):
			return wire.ErrReported
		case c.PromptFeedback.BlockReason != "":
			d.Fail(model.Refused, c.PromptFeedback.BlockReason)
		case len(c.Candidates) > 0:
			candidate := c.Candidates[0]
			for _, p := range candidate.Content.Parts {
				add(d, p)
			}
			finish(d, candidate.FinishReason, candidate.FinishMessage)
		}
		return nil
	}
}

// add keeps a signed part apart from its neighbours, as Gemini wants it back.
func add(d *wire.Draft, p part) {
	var text string
	if p.Text != nil && !p.Thought {
		text = *p.Text
	}
	var signature any
	if wire.Present(p.Signature) {
		signature = p.Signature
	}
	switch {
	case p.Call != nil:
		d.Add(&wire.Block{Call: true, ID: p.Call.ID, Name: p.Call.Name, Args: p.Call.Args, Opaque: signature})
	case signature != nil:
		d.Write(d.Add(&wire.Block{Opaque: signature}), text)
	default:
		d.Say(text)
	}
}

func finish(d *wire.Draft, reason, message string) {
	why := strings.TrimSpace(reason + " " + message)
	switch reason {
	case "", "FINISH_REASON_UNSPECIFIED":
	case "STOP":
		d.Stop()
	case "MAX_TOKENS", "CONTINUATION":
		d.Fail(model.Truncated, why)
	case "SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "ESCALATION", "MODEL_ARMOR", "PUP_LIMITED_DISABLED":
		d.Fail(model.Refused, why)
	case "MALFORMED_FUNCTION_CALL":
		d.Fail(model.Malformed, why)
	default:
		d.Fail(model.Broken, why)
	}
}
