package hooks

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxText = 10_000 // bytes of a hook's words that are passed on
	// maxOutput leaves room for a whole file in an updated input.
	maxOutput = 1 << 20
)

// An Event is what hooks are told. The fields of other events are left out.
type Event struct {
	Name string `json:"hook_event_name"`
	// Names are what a matcher is tried on. Without any, every matcher fits.
	Names []string `json:"-"`
	// Subject is the command or path that a hook's "if" is tried on.
	Subject string `json:"-"`

	// The Runner fills these in. The transcript stays empty, since the sandbox hides it.
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Dir        string `json:"cwd"`
	Mode       string `json:"permission_mode"`

	Source      string                     `json:"source,omitzero"`
	Prompt      string                     `json:"prompt,omitzero"`
	Tool        string                     `json:"tool_name,omitzero"`
	Input       map[string]json.RawMessage `json:"tool_input,omitzero"`
	Call        string                     `json:"tool_use_id,omitzero"`
	Response    *Response                  `json:"tool_response,omitzero"`
	SentBack    *bool                      `json:"stop_hook_active,omitzero"`
	LastMessage string                     `json:"last_assistant_message,omitzero"`
}

// Response is the result of a call, under the names that scripts look for.
type Response struct {
	Success  bool   `json:"success"`
	FilePath string `json:"filePath,omitzero"`
	Stdout   string `json:"stdout"`
}

// An Answer is what the hooks of one event said. Its texts are clean, redacted and capped.
type Answer struct {
	Objection string // the reason, if a hook refuses or blocks
	Context   string // for the model
	Ask       bool   // the user must approve the call
	Input     json.RawMessage
}

// Runner runs the hooks of one run. It is safe for concurrent use.
type Runner struct {
	Hooks              []Hook
	Session, Workspace string
	Shell              func() string
	Start              exec.Runner
	// Record runs do, and counts what it changes as the run's.
	Record func(ctx context.Context, do func() error) error
	// Explain names the sandbox's likely part in a failure, if it had one.
	Explain func(output string) string
	Warn    func(message string)
	Redact  func(string) string
	// Halt ends the run before its next request.
	Halt func(reason string)

	warned sync.Map
}

// Has reports whether an event has any hook. A nil Runner has none.
func (r *Runner) Has(event string) bool {
	return r != nil && slices.ContainsFunc(r.Hooks, func(h Hook) bool { return h.event == event })
}

// Fire runs the hooks that fit an event, one after the other. One that is slow
// or broken costs a notice, and has no say.
func (r *Runner) Fire(ctx context.Context, e Event) (a Answer) {
	var due []Hook
	for _, h := range r.Hooks {
		if h.fits(e) && !slices.ContainsFunc(due, func(other Hook) bool { return other.line() == h.line() }) {
			due = append(due, h)
		}
	}
	if due == nil {
		return a
	}
	e.Session = r.Session
	e.Dir = r.Workspace
	e.Mode = "default"
	input := encode(e, "")
	err := r.Record(ctx, func() error {
		for _, h := range due {
			if err := r.run(ctx, h, input, &a); err != nil && ctx.Err() == nil {
				r.warnOnce(fmt.Sprintf("the %s hook `%s` failed, so the run goes on without its answer: %v", e.Name, text.Line(h.line(), 80), err))
			}
		}
		return nil
	})
	if err != nil && ctx.Err() == nil {
		r.warnOnce(fmt.Sprintf("the %s hooks failed: %v", e.Name, err))
	}
	return a
}

func (r *Runner) warnOnce(message string) {
	if _, told := r.warned.LoadOrStore(message, true); !told {
		r.Warn(message)
	}
}

// run adds what one hook says to a.
func (r *Runner) run(ctx context.Context, h Hook, input string, a *Answer) error {
	result, err := r.Start(ctx, exec.Command{
		Argv: h.argv(r.Shell(), r.Workspace), Env: []string{"CLAUDE_PROJECT_DIR=" + r.Workspace},
		Stdin: input, Timeout: h.timeout, MaxOutput: maxOutput,
	})
	switch {
	case err != nil:
		return err
	case result.TimedOut:
		return fmt.Errorf("it took longer than its timeout of %s", h.timeout)
	}
	said, err := readReply(h.event, result)
	if said.Message != "" {
		r.Warn("a hook says: " + r.safe(said.Message))
	}
	if said.halts() {
		r.Halt(cmp.Or(r.safe(said.StopReason), noReason))
	}
	a.add(said, r.safe)
	if result.ExitCode != 0 && err != nil {
		printed := r.safe(cmp.Or(strings.TrimSpace(result.Stderr), result.Stdout, "it printed nothing"))
		printed += "\n" + r.Explain(result.Stderr)
		return fmt.Errorf("%w: %s", err, text.Line(text.Tail(printed, 400), 400))
	}
	return err
}

// safe redacts before it cuts, which could leave half a secret.
func (r *Runner) safe(words string) string {
	return text.Clip(strings.TrimSpace(r.Redact(text.Clean(words))), maxText)
}
