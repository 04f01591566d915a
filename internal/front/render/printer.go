package render

import (
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

const redrawEvery = 100 * time.Millisecond

// Printer writes a run as it happens. On a terminal it keeps a line at the
// bottom that says what is going on, for how long, and at what cost.
type Printer struct {
	out   io.Writer
	style Style

	mu       sync.Mutex
	err      error
	midLine  bool // the model's text has left a line open
	calls    Calls
	activity Activity
	noModel  bool
	drawn    bool
	redraw   *time.Timer
}

// NewPrinter returns a Printer. It needs no closing once its run has ended.
func NewPrinter(out io.Writer, style Style) *Printer { return &Printer{out: out, style: style} }

// Event prints an event. It fails once the output does.
func (p *Printer) Event(event protocol.Event) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	payload := event.Payload()
	p.activity.Track(payload)
	switch e := payload.(type) {
	case protocol.RunStarted:
		p.noModel = isVerifyOnly(e)
		p.lines(p.style.Event(e))
	case protocol.TextDelta:
		p.text(text.Clean(e.Text))
	case protocol.RunCompleted:
		cost := Cost(p.activity.Cost)
		if p.noModel {
			cost = ""
		}
		p.lines("\n" + p.style.Result(e, cost))
	default:
		p.lines(p.calls.Event(p.style, event.Parent, e))
	}
	p.draw()
	return p.err
}

// Pause clears the status line until the next event, so that others can write.
// gated names the call, if any, whose diff they show.
func (p *Printer) Pause(gated string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.activity.Start("")
	p.calls.diffShown = gated
	p.endLine()
}

// text streams the model's words, indented so that they cannot pass for ours.
func (p *Printer) text(words string) {
	var out strings.Builder
	for line := range strings.Lines(words) {
		if !p.midLine && line != "\n" {
			out.WriteString("  ")
		}
		out.WriteString(line)
		p.midLine = !strings.HasSuffix(line, "\n")
	}
	p.write(out.String())
}

func (p *Printer) lines(whole string) {
	if whole != "" {
		p.endLine()
		p.write(whole)
	}
}

func (p *Printer) endLine() {
	if p.midLine {
		p.midLine = false
		p.write("\n")
	}
	p.write("")
}

// write puts s in the place of the status line.
func (p *Printer) write(s string) {
	if p.drawn {
		s = "\r" + ansi.EraseEntireLine + s
		p.drawn = false
	}
	if s != "" && p.err == nil {
		_, p.err = io.WriteString(p.out, s)
	}
}

func (p *Printer) draw() {
	if p.style.Width == 0 || p.activity.doing == "" || p.midLine || p.err != nil {
		return
	}
	status := p.activity.Status(seconds)
	if cost := p.activity.Cost; cost != (protocol.CostUpdated{}) {
		status += " · " + Cost(cost)
	}
	p.write(p.style.Paint(Faint, ansi.Truncate(status, p.style.Width-1, "…")))
	p.drawn = true
	if p.redraw == nil {
		p.redraw = time.AfterFunc(redrawEvery, func() {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.redraw = nil
			p.draw()
		})
	}
}
