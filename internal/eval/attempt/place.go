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
	// defaultCommandTimeout bounds a setup command or grader when the options name no test timeout.
	defaultCommandTimeout = 10 * time.Minute
	// defaultAgentTimeout stands in for --timeout, since another agent may retry for ever.
	defaultAgentTimeout = time.Hour
)

// place is where one job happens.
type place struct {
	Job
	host    *Host
	dir     string
	copy    *checkout.Copy // nil in the workspace itself
	expose  []string
	hide    []string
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
		p.copy, err = h.Source.Copy(ctx, checkout.Spec{Base: task.Base, Dir: task.Dir, Exclude: task.Exclude, Carry: task.Carry})
		if err != nil {
			return nil, fmt.Errorf("the private copy could not be made: %w", err)
		}
		p.dir = p.copy.Dir
		p.hide = append(p.hide, h.Source.Origins()...)
		p.expose = p.copy.Expose
		env = p.copy.Env
	}
	p.sandbox = h.Sandbox.With(func(c *sandbox.Config) {
		c.Workspace = p.dir
		c.AllowNet = job.Options.AllowNet
		c.Hide = append(c.Hide, p.hide...)
		c.Expose = append(c.Expose, p.expose...)
		c.Env = append(c.Env, env...)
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
	result, err := online.Run(ctx, sandbox.Command{Argv: argv, Timeout: p.commandTimeout()})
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
	o.Workspace = p.dir
	o.Ephemeral = true
	o.Responder = new(false)
	o.Hide = slices.Concat(o.Hide, p.hide)
	o.Expose = slices.Concat(o.Expose, p.expose)
	o.MayChange = slices.Concat(o.MayChange, p.Task.MayChange)
	if p.Variant != "" {
		o.Timeout = protocol.Duration(p.agentTimeout()) // the same as its rivals have
	}
	verified := !o.NoTest && !o.ReadOnly
	if verified && p.Task.Test != "" {
		o.Test = p.Task.Test
	}
	if verified && p.copy != nil && len(p.copy.Env) > 0 {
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
	runsCommands := p.Options.AllowExec || !p.Agent.IsHelix()
	if runsCommands && p.sandbox.Level() == sandbox.Off {
		warnings = append(warnings, "with no sandbox, the agent's commands could read the original workspace and the suite")
	}
	return warnings
}

func (p *place) commandTimeout() time.Duration {
	return cmp.Or(time.Duration(p.Options.TestTimeout), defaultCommandTimeout)
}

func (p *place) agentTimeout() time.Duration {
	return cmp.Or(time.Duration(p.Options.Timeout), defaultAgentTimeout)
}

// ending says how a command that failed ended.
func (p *place) ending(r sandbox.Result) string {
	switch {
	case r.TimedOut:
		return fmt.Sprintf("was stopped after %s (--test-timeout)", p.commandTimeout())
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
