package outside

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/model"
)

// maxMessage is the size of the largest JSON object that is read.
const maxMessage = 16 << 20

// Output reads an agent's stdout as it is written. It knows the JSON of every
// preset, so a command that wraps one of them is understood too.
type Output struct {
	// Log gets what is worth keeping of the stream.
	Log io.Writer

	// Summary is the agent's last message, if it is known.
	Summary string
	// Failure is the provider's error that it ended on, if any.
	Failure string
	// Tokens is nil if it reported none.
	Tokens *report.Tokens
	usd    float64

	line, object []byte
}

func (o *Output) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if len(o.line) < maxMessage {
			o.line = append(o.line, piece...)
		}
		if bytes.HasSuffix(piece, []byte("\n")) {
			o.Flush()
		}
	}
	return len(p), nil
}

// Flush ends a line. Call it once the agent has ended.
func (o *Output) Flush() {
	line := o.line
	o.line = o.line[:0]
	// Each of these repeats the whole of pi's message so far.
	if bytes.HasPrefix(line, []byte(`{"type":"message_update"`)) {
		return
	}
	_, _ = o.Log.Write(line) // a lost log is no reason to lose the figures
	// An object is one line, or else indented between a line that opens it and one that closes it.
	opens, closes := bytes.HasPrefix(line, []byte("{")), bytes.HasPrefix(line, []byte("}"))
	if opens || len(o.object) > maxMessage {
		o.object = o.object[:0]
	}
	o.object = append(o.object, line...)
	if opens || closes {
		o.read(o.object)
	}
}

// Cost is what the agent said that it spent, or else the price of its tokens. It
// is nil if neither is known: agents report 0 for a model that they cannot price.
func (o *Output) Cost(info model.Info, stderr string) *float64 {
	// pi says this when it goes on with the price of another model.
	guessed := strings.Contains(stderr, "Using custom model id")
	switch {
	case o.usd > 0 && !guessed:
		return &o.usd
	case o.Tokens == nil || !info.Priced:
		return nil
	}
	info.Long = model.Tier{} // totals do not tell how long each prompt was
	return new(info.Cost(model.Usage(*o.Tokens)))
}

func (o *Output) spend(tokens report.Tokens, usd float64) {
	if min(tokens.Input, tokens.CacheRead, tokens.CacheWrite, tokens.Output) < 0 || usd < 0 {
		return
	}
	o.usd += usd
	if tokens.Total() > 0 {
		o.Tokens = cmp.Or(o.Tokens, &report.Tokens{})
		o.Tokens.Add(tokens)
	}
}

// decode takes what fits, since the formats gain and change fields often.
func decode[T any](object []byte) (value T) {
	_ = json.Unmarshal(object, &value)
	return value
}

func (o *Output) read(object []byte) {
	switch decode[struct{ Type string }](object).Type {
	case "result":
		o.readClaude(object)
	case "item.completed", "turn.completed", "turn.failed":
		o.readCodex(object)
	case "":
		o.readGemini(object)
	case "text", "step_finish", "error":
		o.readOpencode(object)
	case "message_end":
		o.readPi(object)
	}
}

func (o *Output) readClaude(object []byte) {
	m := decode[struct {
		Result, Subtype string
		IsError         bool    `json:"is_error"`
		USD             float64 `json:"total_cost_usd"`
		Usage           struct {
			Input      int64 `json:"input_tokens"`
			CacheRead  int64 `json:"cache_read_input_tokens"`
			CacheWrite int64 `json:"cache_creation_input_tokens"`
			Output     int64 `json:"output_tokens"`
		}
		ModelUsage map[string]struct {
			Input      int64 `json:"inputTokens"`
			CacheRead  int64 `json:"cacheReadInputTokens"`
			CacheWrite int64 `json:"cacheCreationInputTokens"`
			Output     int64 `json:"outputTokens"`
		}
	}](object)
	// A result has the totals so far. Only those by model take in subagents.
	o.Tokens = nil
	o.usd = max(m.USD, 0)
	for _, usage := range m.ModelUsage {
		o.spend(report.Tokens(usage), 0)
	}
	if o.Tokens == nil {
		o.spend(report.Tokens(m.Usage), 0)
	}
	o.Summary = m.Result
	o.Failure = ""
	if reachedLimit := strings.HasPrefix(m.Subtype, "error_max_"); m.IsError && !reachedLimit {
		o.Failure = cmp.Or(m.Result, m.Subtype)
	}
}

func (o *Output) readCodex(object []byte) {
	m := decode[struct {
		Item  struct{ Type, Text string }
		Error struct{ Message string }
		Usage struct {
			Prompt     int64 `json:"input_tokens"`
			CacheRead  int64 `json:"cached_input_tokens"`
			CacheWrite int64 `json:"cache_write_input_tokens"`
			Output     int64 `json:"output_tokens"`
		}
	}](object)
	if m.Item.Type == "agent_message" {
		o.Summary = m.Item.Text
	}
	o.Failure = m.Error.Message
	u := m.Usage
	o.spend(report.Tokens{Input: u.Prompt - u.CacheRead - u.CacheWrite, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output}, 0)
}

func (o *Output) readGemini(object []byte) {
	m := decode[struct {
		Response string
		Error    struct{ Message string }
		Stats    struct {
			Models map[string]struct {
				Tokens struct{ Prompt, Cached, Candidates, Thoughts int64 }
			}
		}
	}](object)
	if m.Stats.Models == nil {
		return // any command may print an object with no type
	}
	o.Summary = m.Response
	o.Failure = m.Error.Message
	for _, stats := range m.Stats.Models {
		t := stats.Tokens
		o.spend(report.Tokens{Input: t.Prompt - t.Cached, CacheRead: t.Cached, Output: t.Candidates + t.Thoughts}, 0)
	}
}

func (o *Output) readOpencode(object []byte) {
	m := decode[struct {
		Error struct{ Data struct{ Message string } }
		Part  struct {
			Text   string
			Cost   float64
			Tokens struct {
				Input, Output, Reasoning int64
				Cache                    struct{ Read, Write int64 }
			}
		}
	}](object)
	o.Summary = cmp.Or(m.Part.Text, o.Summary)
	o.Failure = m.Error.Data.Message
	t := m.Part.Tokens
	o.spend(report.Tokens{Input: t.Input, CacheRead: t.Cache.Read, CacheWrite: t.Cache.Write, Output: t.Output + t.Reasoning}, m.Part.Cost)
}

func (o *Output) readPi(object []byte) {
	m := decode[struct {
		Message struct {
			Role, ErrorMessage string
			Content            []struct{ Text string }
			Usage              struct {
				Input, Output, CacheRead, CacheWrite int64
				Cost                                 struct{ Total float64 }
			}
		}
	}](object).Message
	if m.Role != "assistant" {
		return
	}
	var summary strings.Builder
	for _, part := range m.Content {
		summary.WriteString(part.Text)
	}
	o.Summary = summary.String()
	o.Failure = m.ErrorMessage
	u := m.Usage
	o.spend(report.Tokens{Input: u.Input, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output}, u.Cost.Total)
}
