package render

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// maxInnerReads is how many reads of one subagent or script are shown. The rest are counted.
const maxInnerReads = 5

// lookups end at once, so a call and its result can share a line.
var lookups = []string{"read_file", "search_files", "list_files", "search_skills"}

// Calls draws the events of a run, with what happens within a call indented
// below it. The zero value is ready.
type Calls struct {
	open      map[string]*openCall
	within    string // the call that the next indented line would seem to belong to
	diffShown string // the call whose diff a gate has shown
}

type openCall struct {
	protocol.ToolRequested
	depth int
	held  bool // its line waits for its result
	reads int  // within it
}

// Event returns the whole lines that stand for an event with this parent, if any.
func (c *Calls) Event(s Style, parent string, payload protocol.Payload) string {
	outer := c.open[parent]
	if outer == nil {
		outer = &openCall{depth: -1}
	}
	depth := outer.depth + 1
	bars := strings.Repeat(s.Paint(Faint, "  │ "), depth)
	s.Width -= ansi.StringWidth(bars)
	lines, next := s.Event(payload), parent
	switch p := payload.(type) {
	case protocol.ToolRequested:
		isInnerRead := depth > 0 && p.Class == protocol.ClassRead && p.Tool == "call_skill" && script(p) == ""
		held := isInnerRead || (s.Chat || depth > 0) && slices.Contains(lookups, p.Tool)
		if c.open == nil {
			c.open = map[string]*openCall{}
		}
		c.open[p.Call] = &openCall{ToolRequested: p, depth: depth, held: held}
		if held {
			return ""
		}
		next = p.Call
	case protocol.ToolCompleted:
		if p.Call == c.diffShown {
			p.Diff = ""
		}
		if call := c.open[p.Call]; call != nil {
			lines = c.folded(s, call) + call.complete(s, p, outer)
			delete(c.open, p.Call)
		}
	}
	if lines == "" {
		return ""
	}
	if depth > 0 && c.within != parent && c.hasSibling(outer) {
		lines = s.Paint(Faint, outer.label()) + "\n" + lines
	}
	c.within = next
	return hang(bars, bars, strings.TrimSuffix(lines, "\n")) + "\n"
}

func (c *Calls) hasSibling(call *openCall) bool {
	for _, other := range c.open {
		if other != call && other.depth == call.depth && !other.held {
			return true
		}
	}
	return false
}

// folded counts the reads within a call that were not shown.
func (c *Calls) folded(s Style, call *openCall) string {
	if call.reads <= maxInnerReads {
		return ""
	}
	line := "  │ and " + text.Count(call.reads-maxInnerReads, "more read")
	if c.within != call.Call {
		line += " " + call.label()
	}
	return s.Paint(Faint, line) + "\n"
}

func (call *openCall) label() string { return "for: " + shorten(subject(call.Args, maxLine), 40) }

func (call *openCall) complete(s Style, p protocol.ToolCompleted, outer *openCall) string {
	lines := s.Event(p)
	switch {
	case !call.held:
		return lines
	case !p.OK:
		return s.Event(call.ToolRequested) + lines
	}
	outer.reads++
	if outer.reads > maxInnerReads {
		return ""
	}
	if s.Chat {
		return s.called(call.ToolRequested, text.Line(p.Summary, maxArgument))
	}
	return s.Event(call.ToolRequested)
}

// called is the chat's line for a call: its tool, what it is about and, if
// known by now, its result.
func (s Style) called(p protocol.ToolRequested, result string) string {
	if p.Tool == "finish" { // its summary is the model's last words
		return ""
	}
	if code := script(p); code != "" {
		return s.Paint(Cyan, "→") + " " + s.Paint(Bold, "script.run") + "\n" + indent(s.highlight("js", excerpt(code, maxOutputLines)))
	}
	if result != "" {
		result = s.Paint(Faint, " · "+result)
	}
	line := s.Paint(Cyan, "→") + " " + s.Paint(Bold, Name(text.Head(p.Tool, maxArgument))) + " " + subject(p.Args, maxLine)
	if p.Class == protocol.ClassRead { // a command that ran unasked must show whole
		line = ansi.Truncate(line, max(2*minMeasure, s.Width-1-ansi.StringWidth(result)), "…")
	}
	return strings.TrimSpace(line) + result + "\n"
}

// script returns the code that a call runs, if it is one of script.run.
func script(p protocol.ToolRequested) string {
	var call struct {
		Name string
		Args struct{ Code string }
	}
	if p.Tool != "call_skill" || json.Unmarshal(p.Args, &call) != nil || call.Name != "script.run" {
		return ""
	}
	return call.Args.Code
}

// subject returns the arguments that say what a call is about.
func subject(args json.RawMessage, limit int) string {
	var a struct {
		Command, Task, Query, Name, Pattern, Path, Glob string
		Args                                            json.RawMessage
	}
	_ = json.Unmarshal(args, &a) // a field of another type stays empty
	var words []string
	for _, word := range []string{cmp.Or(a.Command, a.Task, a.Query, a.Name, a.Pattern), a.Path, a.Glob} {
		if word != "" {
			words = append(words, Name(shorten(word, limit)))
		}
	}
	if len(words) == 0 {
		a.Args = args
	}
	if rest := arguments(a.Args, maxArgument, inDiff); rest != "{}" {
		words = append(words, rest)
	}
	if a.Pattern != "" && len(words) > 1 {
		words[0] += " in"
	}
	return strings.Join(words, " ")
}
