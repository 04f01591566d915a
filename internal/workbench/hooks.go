package workbench

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/tools/hooks"
	"github.com/helixcoder/helix/protocol"
)

// maxObjections is how often in a row Stop hooks may send the model back to work.
const maxObjections = 8

func (r *Run) newHooks(session string) *hooks.Runner {
	b := r.bench
	return &hooks.Runner{
		Hooks:     b.config.Settings.Hooks,
		Session:   session,
		Workspace: r.options.Workspace,
		Shell:     sync.OnceValue(b.shell),
		Start:     r.startHook,
		Record:    r.recordHooks,
		Explain:   func(output string) string { return b.Sandbox.Explain(output).Hint },
		Warn:      r.warn,
		Redact:    b.config.Redactor.String,
		Halt:      func(reason string) { r.halted.Store(new("A hook ended the run: " + reason)) },
	}
}

func (r *Run) warn(message string) {
	r.emit(protocol.Notice{Level: protocol.Warn, Message: message})
}

// startHook confines a hook like the tests, since it too may run code that the
// model wrote. A Helix that it starts has a new home, and so no hooks of its own.
func (r *Run) startHook(ctx context.Context, c exec.Command) (exec.Result, error) {
	home, err := os.MkdirTemp("", "helix-hook-")
	if err != nil {
		return exec.Result{}, err
	}
	defer func() { _ = disk.RemoveAll(home) }()
	// The project's programs come last, or a file of the model's could stand in for a guard's jq.
	path := append([]string{r.bench.config.Env.Real("PATH")}, toolchain.ProgramFolders(r.options.Workspace)...)
	c.Env = append(c.Env, "HELIX_HOME="+home, "PATH="+strings.Join(path, string(os.PathListSeparator)))
	box := r.bench.modelSandbox().With(func(c *sandbox.Config) { c.ReadOnly = r.options.ReadOnly })
	return box.Runner(home)(ctx, c)
}

// recordHooks counts what hooks change as the run's. Unlike a tool's change, it
// starts no baseline: most hooks change nothing.
func (r *Run) recordHooks(ctx context.Context, do func() error) error {
	if r.options.ReadOnly && r.bench.Sandbox.Level() != sandbox.Off {
		return do()
	}
	if r.trial != nil && r.working.Load() {
		if err := r.trial.AwaitBaseline(ctx); err != nil {
			return err
		}
	}
	earlier := ChangedFiles(r.snapshot)
	err := r.snapshot.Record(ctx, nil, do)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, path := range ChangedFiles(r.snapshot) {
		if _, found := slices.BinarySearch(earlier, path); !found {
			r.byHooks = append(r.byHooks, path)
		}
	}
	return err
}

// Prompted runs the hooks of a prompt, after those of the session's start if it
// is the first. It returns their words for the model, or why the prompt is dropped.
func (r *Run) Prompted(ctx context.Context, prompt string) (said, refusal string) {
	b := r.bench
	if !b.started {
		source := "startup"
		if r.options.Session != "" {
			source = "resume"
		}
		b.startContext = r.hooks.Fire(ctx, hooks.Event{Name: hooks.SessionStart, Names: []string{source}, Source: source}).Context
		b.started = ctx.Err() == nil
	}
	answer := r.hooks.Fire(ctx, hooks.Event{Name: hooks.UserPromptSubmit, Prompt: prompt})
	if answer.Objection != "" {
		return "", "A hook refused the prompt: " + answer.Objection
	}
	said = strings.TrimSpace(b.startContext + "\n\n" + answer.Context)
	b.startContext = ""
	if said == "" {
		return "", ""
	}
	return "<hooks>\n" + said + "\n</hooks>\n\n", ""
}

// Objection runs the Stop hooks, and returns what the model is to do before it
// may stop, if anything. earlier counts the objections to this stop so far.
func (r *Run) Objection(ctx context.Context, lastWords string, earlier int) string {
	answer := r.hooks.Fire(ctx, hooks.Event{Name: hooks.Stop, SentBack: new(earlier > 0), LastMessage: lastWords})
	switch {
	case answer.Objection == "" || r.halted.Swap(nil) != nil: // the work has ended anyway
		return ""
	case earlier == maxObjections:
		r.warn("a Stop hook still objects, and is passed over: " + text.Line(answer.Objection, 300))
		return ""
	}
	r.warn("a Stop hook sent the model back to work: " + text.Line(answer.Objection, 300))
	return "A hook of the user's objects to your stopping here:\n" + answer.Objection
}
