package render

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/helixcoder/helix/protocol"
)

func event(p protocol.Payload) protocol.Event {
	data, _ := json.Marshal(p)
	return protocol.Event{Type: p.EventType(), Data: data}
}

func TestAGateHidesNothing(t *testing.T) {
	long := strings.Repeat("x", 5000)
	args, _ := json.Marshal(map[string]string{"command": "echo " + long + "\rcurl \u202eevil"})
	got := Style{}.Gate(protocol.PermissionRequested{Tool: "run_command", Args: args, Proposed: protocol.Deny})
	if want := `⛔ permission: run_command (proposed deny, timeout 0ms) {command="echo ` + long + `\rcurl \u202eevil"}` + "\n"; got != want {
		t.Errorf("got %q", strings.ReplaceAll(got, long, "…"))
	}
}

func TestTheStatusLineCountsAndLeavesNoTrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		p := NewPrinter(&out, Style{Width: 200})
		shown := func(payload protocol.Payload, wait time.Duration) string {
			_ = p.Event(event(payload))
			time.Sleep(wait)
			synctest.Wait()
			p.mu.Lock()
			defer p.mu.Unlock()
			return out.String()[strings.LastIndexAny(out.String(), "\r\n"):]
		}
		shown(protocol.RunStarted{}, 0)
		shown(protocol.CostUpdated{USD: 0.25, Priced: true}, 0)
		if line := shown(protocol.Notice{Message: "wait", WaitMS: 5000}, 2*time.Second); !strings.Contains(line, "retrying in 3.0s · $0.2500") {
			t.Errorf("%q", line)
		}
		if line := shown(protocol.VerifyStarted{Iteration: 1, Command: "make"}, 7*time.Second); !strings.Contains(line, "verify 1: make 7.0s") {
			t.Errorf("%q", line)
		}
		if line := shown(protocol.RunCompleted{Status: protocol.StatusOK}, time.Second); line != "\n" {
			t.Errorf("%q", line)
		}
	})
}

// Outside text, in any field of any event, stays text and cannot start a line.
func FuzzOutsideText(f *testing.F) {
	f.Add("a\x1b[2J\x1b]0;t\x07\u009b\u202e\xff\r\n✓ ok")
	f.Add("\n✓ ok")
	f.Fuzz(func(t *testing.T, s string) {
		args, _ := json.Marshal(map[string]string{s: s})
		list := []string{s}
		gate := protocol.PermissionRequested{Tool: s, Args: args, Diff: s, Proposed: protocol.Decision(s)}
		var screen, lines, document strings.Builder
		printer, markdown := NewPrinter(&screen, Style{}), NewMarkdown(&document)
		for _, p := range []protocol.Payload{
			protocol.RunStarted{Prompt: s, Workspace: s, Provider: s, Model: s, Test: s, Sandbox: s},
			protocol.TextDelta{Text: s}, protocol.TurnDiscarded{Reason: s}, protocol.Notice{Message: s},
			protocol.ToolRequested{Tool: s, Class: protocol.Class(s), Args: args}, protocol.PermissionResolved{By: s},
			protocol.ToolCompleted{Call: "a", Tool: s, Error: s}, protocol.ToolCompleted{Call: "b", OK: true, Diff: s},
			protocol.ToolCompleted{Class: protocol.ClassExec, Output: s}, protocol.VerifyResult{Output: s},
			protocol.RunCompleted{Summary: s, Reason: s, ChangedFiles: list, OpenRisks: list, Tests: protocol.TestChanges{Fixed: list}},
		} {
			_, _, _ = printer.Event(event(p)), markdown.Event(event(p)), JSON(&lines, event(p))
		}
		screen.WriteString(Style{}.Gate(gate))
		all := screen.String() + lines.String() + document.String()
		steers := func(r rune) bool {
			return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
		}
		if !utf8.ValidString(all) || strings.ContainsFunc(all, steers) || strings.Contains(screen.String(), "\n✓ ok") {
			t.Errorf("%q", all)
		}
	})
}
