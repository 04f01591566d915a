package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// gatesBeforeHint is how many gates it takes before a rule is worth mentioning.
const gatesBeforeHint = 3

// watcher shows one run, and answers its gates.
type watcher struct {
	*app
	client  *client.Client
	session string
	json    bool
	// Gates are put to the terminal if attended, and approved if selfAnswer.
	attended, selfAnswer bool

	run      string
	gates    int
	evidence render.Evidence
}

// remark prints a line that is no event, where it does not disturb JSON.
func (w *watcher) remark(line string) {
	out := w.notes()
	fmt.Fprintln(out, w.style(out).Paint(render.Bold, line))
}

func (w *watcher) notes() io.Writer {
	if w.json {
		return w.stderr
	}
	return w.stdout
}

func (w *watcher) follow(ctx context.Context, prompt string) (protocol.RunCompleted, error) {
	show, printer := w.show(w.json)
	defer printer.Pause("")
	return w.client.Run(ctx, w.session, prompt, func(event protocol.Event) error {
		w.run = event.Run
		w.evidence.Add(event)
		if err := show(event); err != nil {
			return err
		}
		isGate := event.Type == (protocol.PermissionRequested{}).EventType()
		answers := w.attended || w.selfAnswer
		if !isGate || !answers {
			return nil
		}
		gate, _ := event.Payload().(protocol.PermissionRequested)
		printer.Pause(gate.Call)
		answer := protocol.GateAnswer{Session: w.session, Gate: gate.Gate, Decision: w.decide(ctx, gate, event.Seq)}
		if ctx.Err() != nil {
			// A "no" could arrive before the cancellation, and set the model going again.
			return nil
		}
		// A gate that has closed meanwhile, as at the run's timeout, needs no answer.
		if err := w.client.Answer(ctx, answer); ctx.Err() == nil && exitCode(err) == exitFailed {
			return err
		}
		return nil
	})
}

func (w *watcher) decide(ctx context.Context, gate protocol.PermissionRequested, seq int64) protocol.Decision {
	if w.selfAnswer {
		fmt.Fprintf(w.notes(), "%s   With no terminal to ask on, the demo answers its own gate: yes\n", w.style(w.notes()).Gate(gate))
		return protocol.Allow
	}
	style := w.style(w.stderr)
	w.gates++
	if w.gates == gatesBeforeHint {
		fmt.Fprintln(w.stderr, style.Paint(render.Faint, "Tip: --allow write approves every edit in the workspace, and --allow 'exec.run(go test *)' a kind of command."))
	}
	fmt.Fprintf(w.stderr, "%s   allow %s? [y]es / [a]lways (session) / [N]o (default deny): ", style.Gate(gate), render.Name(gate.Tool))
	open, closed := context.WithCancel(ctx)
	defer closed()
	go w.awaitResolved(open, gate.Gate, seq, closed)
	answer, err := w.readAnswer(open)
	if err != nil {
		fmt.Fprintln(w.stderr)
		return protocol.Deny
	}
	switch answer {
	case "y", "yes":
		return protocol.Allow
	case "a", "always":
		return protocol.Always
	}
	return protocol.Deny
}

// awaitResolved calls closed if the gate ends without us, as at the run's timeout.
func (w *watcher) awaitResolved(ctx context.Context, gate string, seq int64, closed func()) {
	defer closed()
	for event := range w.client.Events(ctx, w.session, seq) {
		if resolved, ok := event.Payload().(protocol.PermissionResolved); ok && resolved.Gate == gate {
			return
		}
	}
}

// readAnswer reads a line from the terminal, in lower case. A terminal gives one
// line to each read, so no buffer needs to outlast the call.
func (a *app) readAnswer(ctx context.Context) (string, error) {
	line, err := interruptible(ctx, func() (string, error) { return bufio.NewReader(a.stdin).ReadString('\n') })
	return strings.ToLower(strings.TrimSpace(line)), err
}
