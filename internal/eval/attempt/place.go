package attempt

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/protocol"
)

const (
	// defaultTimeout bounds a setup command or grader when the options name no test timeout.
	defaultTimeout = 10 * time.Minute
	// defaultTimeLimit stands in for --timeout, since another agent may retry for ever.
	defaultTimeLimit = time.Hour
)

// place is where one job happens.
type place struct {
	Job
	host    *Host
	dir     string
	copy    *checkout.Copy // nil in the workspace itself
	hide    []string
	expose  []string
	sandbox *sandbox.Sandbox
}

// prepare does all that comes before the agent, so that a task that cannot be
// graded costs nothing.
func (h *Host) prepare(ctx context.Context, job Job) (_ *place, err error) {
	task := job.Task
	if err := cmp.Or(task.Validate(), h.CanGrade(task)); err != nil {
		return nil, err
	}
	p := &place{Job: job, host: h, dir: h.Source.Dir(), hide: h.Source.Own()}
	var env []string
	if !job.InPlace || task.NeedsCopy() {
		if p.copy, err = h.Source.Copy(ctx, checkout.Spec{Base: task.Base, Dir: task.Dir, Exclude: task.Exclude, Carry: task.Carry}); err != nil {
			return nil, fmt.Errorf("the private copy could not be made: %w", err)
		}
		p.dir, p.hide, p.expose, env = p.copy.Dir, append(p.hide, h.Source.Origins()...), p.copy.Expose, p.copy.Env
	}
	p.sandbox = h.Sandbox.With(func(c *sandbox.Config) {
		c.Workspace, c.AllowNet = p.dir, job.Options.AllowNet
		c.Hide, c.Expose, c.Env = append(c.Hide, p.hide...), append(c.Expose, p.expose...), append(c.Env, env...)
	})
	if task.Grade.Patch != "" {
		if err = p.copy.Fits(ctx, task.Grade.Patch); err != nil {
			err = fmt.Errorf("grade.patch does not fit the task's tree: %w", err)
		}
	}
	if err == nil && task.Setup != "" {
		err = p.setUp(ctx)
	}
	if err != nil {
		p.close()
		return nil, err
	}
	return p, nil
}

// CanGrade returns an error if the task's grader names a program that is not
// installed. One that is named by its path may be the attempt's own work.
func (h *Host) CanGrade(task suite.Task) error {
	if task.Grade.Type != suite.Command {
		return nil
	}
	argv, err := shell.Split(task.Grade.Value)
	if err != nil || strings.Contains(argv[0], "/") {
		return err
	}
	return h.Sandbox.LookPath(argv[0])
}

func (p *place) setUp(ctx context.Context) error {
	argv, err := shell.Split(p.Task.Setup)
	if err != nil {
		return err
	}
	online := p.sandbox.With(func(c *sandbox.Config) { c.AllowNet = true })
	result, err := online.Run(ctx, sandbox.Command{Argv: argv, Timeout: p.timeout()})
	switch {
	case err != nil:
		return fmt.Errorf("setup: %w", err)
	case result.ExitCode != 0:
		return commandError{"setup " + p.ending(result), p.tail(result.Output)}
	}
	return nil
}

func (p *place) close() {
	if p.copy != nil {
		p.copy.Remove()
	} else {
		p.host.Source.Edited()
	}
}

// options are those of the job's session.
func (p *place) options() protocol.Options {
	o := p.Options
	o.Workspace, o.Ephemeral, o.Responder = p.dir, true, new(false)
	o.Hide, o.Expose = slices.Concat(o.Hide, p.hide), slices.Concat(o.Expose, p.expose)
	o.MayChange = slices.Concat(o.MayChange, p.Task.MayChange)
	if p.Variant != "" {
		o.Timeout = protocol.Duration(p.timeLimit()) // the same as its rivals have
	}
	if p.Task.Test != "" && !o.NoTest && !o.ReadOnly {
		o.Test = p.Task.Test
	}
	if p.copy != nil && len(p.copy.Env) > 0 && !o.NoTest && !o.ReadOnly {
		o.Test = p.withEnv(cmp.Or(o.Test, toolchain.Detect(p.dir)))
		o.QuickTest = p.withEnv(o.QuickTest)
	}
	if p.copy == nil {
		for _, pattern := range p.host.Source.OwnPatterns() {
			o.Deny = append(slices.Clip(o.Deny), "read(./"+pattern+")", "write(./"+pattern+")")
		}
	}
	return o
}

// withEnv carries the copy's variables to a command that the engine starts. Their
// paths become relative, so that a side run, in a copy of its own, uses its own source.
func (p *place) withEnv(command string) string {
	if command == "" {
		return ""
	}
	words := []string{"env"}
	for _, variable := range p.copy.Env {
		word := strings.ReplaceAll(variable, p.dir, ".")
		if paths, ok := strings.CutPrefix(variable, "PYTHONPATH="); ok {
			word += string(filepath.ListSeparator) + paths // for a test that starts Python in another folder
		}
		words = append(words, word)
	}
	return shell.Join(words) + " " + command
}

func (p *place) warnings() []string {
	if p.copy == nil {
		return nil
	}
	warnings := slices.Clone(p.copy.Warnings)
	if len(p.copy.Env) > 0 && p.Options.AllowExec {
		warnings = append(warnings, "an editable install points at the original source: verify and the grader import the copy's instead, but the agent's own commands may not")
	}
	if p.Options.AllowExec && p.sandbox.Level() == sandbox.Off {
		warnings = append(warnings, "with no sandbox, the agent's commands could read the original workspace and the suite")
	}
	return warnings
}

func (p *place) timeout() time.Duration {
	return cmp.Or(time.Duration(p.Options.TestTimeout), defaultTimeout)
}

func (p *place) timeLimit() time.Duration {
	return cmp.Or(time.Duration(p.Options.Timeout), defaultTimeLimit)
}

// ending says how a command that failed ended.
func (p *place) ending(r sandbox.Result) string {
	switch {
	case r.TimedOut:
		return fmt.Sprintf("was stopped after %s (--test-timeout)", p.timeout())
	case r.Signal != "":
		return "was ended by " + r.Signal
	}
	return fmt.Sprintf("exited %d", r.ExitCode)
}

// clean makes text fit to be kept and shown.
func (p *place) clean(s string) string { return p.host.Redactor.String(text.Clean(s)) }

// tail is the clean end of a command's output.
func (p *place) tail(output string) string {
	return strings.Clone(text.Tail(p.clean(output), maxOutputBytes))
}
