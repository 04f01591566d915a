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
	cost     protocol.CostUpdated
	noModel  bool
	gated    string // the call whose diff a gate has shown
	activity string // empty: no status line
	testing  string // the test command that runs beside it
	since    time.Time
	retryAt  time.Time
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
	p.track(payload)
	switch e := payload.(type) {
	case protocol.TextDelta:
		p.text(text.Clean(e.Text))
	case protocol.RunCompleted:
		cost := Cost(p.cost)
		if p.noModel {
			cost = ""
		}
		p.lines("\n" + p.style.result(e, cost))
	case protocol.ToolCompleted:
		if e.Call == p.gated {
			e.Diff = ""
		}
		p.lines(p.calls.Event(p.style, event.Parent, e))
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
	p.activity = ""
	p.gated = gated
	p.endLine()
}

func (p *Printer) track(payload protocol.Payload) {
	doing := func(activity string) {
		p.activity = activity
		p.since = time.Now()
	}
	switch e := payload.(type) {
	case protocol.RunStarted:
		p.cost = protocol.CostUpdated{}
		p.noModel = isVerifyOnly(e)
		doing(p.idle())
	case protocol.CostUpdated:
		p.cost = e
	case protocol.ToolRequested:
		doing(Name(text.Head(e.Tool, maxArgument)))
	case protocol.PermissionResolved:
		doing("working")
	case protocol.VerifyStarted:
		if e.Iteration == 0 {
			p.testing = " · baseline running"
		} else {
			doing(testLabel(e.Iteration, e.Kind) + ": " + Name(e.Command))
		}
	case protocol.VerifyBaseline:
		p.testing = ""
	case protocol.ToolCompleted, protocol.VerifyResult, protocol.VerifyProbe:
		doing(p.idle())
	case protocol.Notice:
		if e.WaitMS > 0 {
			p.retryAt = time.Now().Add(time.Duration(e.WaitMS) * time.Millisecond)
		}
	case protocol.RunCompleted:
		p.activity = ""
		p.testing = ""
	}
}

// idle is what a run does between its tools and its tests.
func (p *Printer) idle() string {
	if p.noModel {
		return "comparing"
	}
	return "thinking"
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
	if p.style.Width == 0 || p.activity == "" || p.midLine || p.err != nil {
		return
	}
	status := p.activity + " " + seconds(time.Since(p.since))
	if wait := time.Until(p.retryAt); wait > 0 {
		status = "retrying in " + seconds(wait)
	}
	if p.cost != (protocol.CostUpdated{}) {
		status += " · " + Cost(p.cost)
	}
	p.write(p.style.Paint(Faint, ansi.Truncate("… "+status+p.testing, p.style.Width-1, "…")))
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
