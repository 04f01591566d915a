package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// Markdown writes events as a document. All outside text goes in code fences,
// so that none can add a link, an image or markup to it.
type Markdown struct {
	out   io.Writer
	reply strings.Builder
	steps strings.Builder
	cost  protocol.CostUpdated
}

// NewMarkdown starts a document, which [Markdown.Flush] completes.
func NewMarkdown(out io.Writer) *Markdown { return &Markdown{out: out} }

// Event adds an event.
func (m *Markdown) Event(event protocol.Event) error {
	var plain Style
	switch p := event.Payload().(type) {
	case protocol.RunStarted:
		m.cost = protocol.CostUpdated{}
		m.steps.WriteString(plain.Event(p))
		return m.section("## Run of "+event.Time.Format("2006-01-02 15:04 MST")+"\n\n**Prompt**", "text", p.Prompt)
	case protocol.TextDelta:
		if m.steps.Len() > 0 {
			if err := m.Flush(); err != nil {
				return err
			}
		}
		m.reply.WriteString(p.Text)
	case protocol.TurnDiscarded:
		m.reply.Reset()
	case protocol.CostUpdated:
		m.cost = p
	case protocol.ToolCompleted:
		if p.Diff == "" {
			m.steps.WriteString(plain.Event(p))
			break
		}
		if err := m.Flush(); err != nil {
			return err
		}
		return m.section("**Change**", "diff", p.Diff)
	case protocol.RunCompleted:
		if err := m.Flush(); err != nil {
			return err
		}
		return m.section("**Result**", "text", plain.Result(p, Cost(m.cost)))
	default:
		m.steps.WriteString(plain.Event(p))
	}
	return nil
}

// Flush writes what is held back.
func (m *Markdown) Flush() error {
	defer m.reply.Reset()
	defer m.steps.Reset()
	if err := m.section("**Model**", "text", m.reply.String()); err != nil {
		return err
	}
	return m.section("**Steps**", "text", m.steps.String())
}

func (m *Markdown) section(heading, language, body string) error {
	body = strings.Trim(text.Clean(body), "\n")
	if body == "" {
		return nil
	}
	_, err := fmt.Fprintf(m.out, "%s\n\n%s\n\n", heading, Fenced(language, body))
	return err
}

// Fenced is a Markdown code block that no line of body can end.
func Fenced(language, body string) string {
	fence := fenceFor(body, 3)
	return fence + language + "\n" + strings.TrimSuffix(body, "\n") + "\n" + fence
}

// fenceFor returns a run of backticks that is longer than any in content.
func fenceFor(content string, atLeast int) string {
	length := atLeast
	for run := range strings.FieldsFuncSeq(content, func(r rune) bool { return r != '`' }) {
		length = max(length, len(run)+1)
	}
	return strings.Repeat("`", length)
}
