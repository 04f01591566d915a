package google

import (
	"encoding/json"
	"strings"

	"google.golang.org/genai"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/wire"
)

// chunk is the part of the SDK's GenerateContentResponse that matters here.
type chunk struct {
	Candidates []struct {
		Content       content
		FinishReason  genai.FinishReason
		FinishMessage string
	}
	PromptFeedback genai.GenerateContentResponsePromptFeedback
	UsageMetadata  genai.GenerateContentResponseUsageMetadata
	Error          json.RawMessage
}

func read(d *wire.Draft) wire.Reader {
	return func(data []byte) error {
		var c chunk
		if err := json.Unmarshal(data, &c); err != nil {
			return err
		}
		if u := c.UsageMetadata; u.PromptTokenCount > 0 {
			d.Usage = model.Usage{
				Input:     int64(max(0, u.PromptTokenCount-u.CachedContentTokenCount)),
				CacheRead: int64(u.CachedContentTokenCount),
				Output:    int64(u.CandidatesTokenCount) + int64(u.ThoughtsTokenCount),
			}
		}
		switch {
		case wire.Present(c.Error):
			return wire.ErrReported
		case c.PromptFeedback.BlockReason != "":
			d.Fail(model.Refused, string(c.PromptFeedback.BlockReason))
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

func finish(d *wire.Draft, reason genai.FinishReason, message string) {
	why := strings.TrimSpace(string(reason) + " " + message)
	switch reason {
	case "", genai.FinishReasonUnspecified:
	case genai.FinishReasonStop:
		d.Stop()
	case genai.FinishReasonMaxTokens, "CONTINUATION":
		d.Fail(model.Truncated, why)
	case genai.FinishReasonSafety, genai.FinishReasonRecitation, genai.FinishReasonLanguage, genai.FinishReasonBlocklist,
		genai.FinishReasonProhibitedContent, genai.FinishReasonSPII, "ESCALATION", "MODEL_ARMOR", "PUP_LIMITED_DISABLED":
		d.Fail(model.Refused, why)
	default: // such as a malformed call, which another try usually mends
		d.Fail(model.Broken, why)
	}
}
