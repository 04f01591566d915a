package hooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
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

	Source      string                     `json:"source,omitzero"`
	Prompt      string                     `json:"prompt,omitzero"`
	Tool        string                     `json:"tool_name,omitzero"`
	Input       map[string]json.RawMessage `json:"tool_input,omitzero"`
	Call        string                     `json:"tool_use_id,omitzero"`
	Response    *Response                  `json:"tool_response,omitzero"`
	StoppedYet  *bool                      `json:"stop_hook_active,omitzero"`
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
	Warn   func(message string)
	Redact func(string) string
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
	input := r.encode(e)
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

func (r *Runner) encode(e Event) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // guards search this text for && and >
	_ = encoder.Encode(struct {
		Session    string `json:"session_id"`
		Transcript string `json:"transcript_path"` // the sandbox hides it
		Dir        string `json:"cwd"`
		Mode       string `json:"permission_mode"`
		Event
	}{r.Session, "", r.Workspace, "default", e})
	return out.String()
}

// run adds what one hook says to a.
func (r *Runner) run(ctx context.Context, h Hook, input string, a *Answer) error {
	argv := []string{r.Shell(), "-c", h.command}
	if h.args != nil {
		argv = nil
		for _, word := range append([]string{h.command}, h.args...) {
			argv = append(argv, strings.ReplaceAll(word, "${CLAUDE_PROJECT_DIR}", r.Workspace))
		}
	}
	result, err := r.Start(ctx, exec.Command{
		Argv: argv, Env: []string{"CLAUDE_PROJECT_DIR=" + r.Workspace}, Stdin: input, Timeout: h.timeout, MaxOutput: maxOutput,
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
		return fmt.Errorf("%w: %s", err, text.Line(text.Tail(printed, 400), 400))
	}
	return err
}

const noReason = "it gave no reason"

// reply is what a hook may print.
type reply struct {
	Continue   *bool  `json:"continue"`
	StopReason string `json:"stopReason"`
	Message    string `json:"systemMessage"`
	Decision   string `json:"decision"`
	Reason     string `json:"reason"`
	Specific   struct {
		Context  string          `json:"additionalContext"`
		Decision string          `json:"permissionDecision"`
		Reason   string          `json:"permissionDecisionReason"`
		Input    json.RawMessage `json:"updatedInput"`
	} `json:"hookSpecificOutput"`
}

func (r reply) halts() bool { return r.Continue != nil && !*r.Continue }

// missingScript is what dash and Python say of one. They end with code 2, as a refusal does.
var missingScript = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\S*(sh: 0|[Pp]ython[\d.]*): (?i:can't|cannot) open `)
})

// readReply returns what a hook said, and an error too if it is broken.
func readReply(event string, result exec.Result) (said reply, err error) {
	stdout := strings.TrimSpace(result.Stdout)
	switch {
	case strings.HasPrefix(stdout, "{"):
		if err = json.Unmarshal([]byte(stdout), &said); err != nil {
			err = errors.New("its output starts with { but is not the JSON that a hook answers with")
		}
	case result.ExitCode == 0 && (event == SessionStart || event == UserPromptSubmit):
		said.Specific.Context = stdout
	}
	switch {
	case result.ExitCode == 2 && event != SessionStart && !missingScript().MatchString(result.Stderr):
		said.Decision = "block"
		said.Reason = cmp.Or(strings.TrimSpace(result.Stderr), said.Reason)
		return said, nil
	case result.ExitCode != 0:
		return said, fmt.Errorf("exit code %d", result.ExitCode)
	}
	return said, err
}

// add takes no notice of an approval: a hook may be a script that the model can edit.
func (a *Answer) add(said reply, safe func(string) string) {
	decision := said.Specific.Decision
	if said.halts() || said.Decision == "block" || decision == "deny" {
		reason := safe(cmp.Or(said.Reason, said.Specific.Reason, said.StopReason))
		a.Objection = paragraphs(a.Objection, cmp.Or(reason, noReason))
	}
	a.Context = paragraphs(a.Context, safe(said.Specific.Context))
	a.Ask = a.Ask || decision == "ask"
	if bytes.HasPrefix(said.Specific.Input, []byte("{")) {
		a.Input = said.Specific.Input
	}
}

func paragraphs(earlier, next string) string {
	return strings.TrimSpace(earlier + "\n\n" + next)
}

// safe redacts before it cuts, which could leave half a secret.
func (r *Runner) safe(words string) string {
	return text.Clip(strings.TrimSpace(r.Redact(text.Clean(words))), maxText)
}
