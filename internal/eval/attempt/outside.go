package attempt

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/outside"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

const (
	maxAgentLog = 1 << 20
	// agentHome is writable, is no part of the change, and goes with the agent's history.
	agentHome = ".git/agent-home"
)

// agentRun is what came of an outside agent's process.
type agentRun struct {
	sandbox.Result
	output      outside.Output
	log, stderr string
	changed     []string
}

// driveOutside has the job's outside agent work in the copy, and then gives what
// it left the verdict of `helix verify`.
func (p *place) driveOutside(ctx context.Context, seen *evidence, result *Result) error {
	access, err := p.host.ReachJob(p.Job)
	if err != nil {
		result.Record.Permanent = true
		return err
	}
	if p.Instructions != nil {
		if err := p.copy.Write(map[string]string{"AGENTS.md": *p.Instructions, p.Agent.InstructionsFile(): *p.Instructions}); err != nil {
			return err
		}
	}
	o := p.options() // before the agent can change how the tests are detected
	seen.add(protocol.RunStarted{Prompt: p.clean(p.Task.Prompt), Workspace: p.dir, Provider: o.Provider, Model: o.Model, Sandbox: p.sandbox.Level()})
	run, err := p.recordAgent(ctx, access, result)
	record := &result.Record
	record.Tokens = run.output.Tokens
	record.CostUSD = run.output.Cost(access.Info, run.stderr)
	record.Unpriced = record.Tokens != nil && record.CostUSD == nil
	if err != nil {
		return err
	}
	record.LatencyMS = new(run.Duration.Milliseconds())
	p.transcribe(run, seen)
	if fault := p.agentFault(run); fault != "" {
		record.Permanent = run.output.Tokens == nil && refusedKey().MatchString(fault)
		return commandError{fault, p.tail(run.stderr)}
	}
	record.Warnings = append(record.Warnings, p.agentWarnings(run)...)
	if err := p.verify(ctx, o, seen); err != nil {
		return err
	}
	seen.Summary = p.clean(cmp.Or(run.output.Summary, text.Tail(run.log, 16*maxOutputBytes)))
	seen.ChangedFiles = run.changed
	seen.conclude(record)
	return nil
}

var refusedKey = text.Pattern(`(?i)\b401\b|unauthori[sz]ed|authenticat|api[ _-]key`)

// recordAgent runs the agent, and keeps its patch. The agent may commit, but its
// history is dropped, so that it cannot choose what its change is measured from.
func (p *place) recordAgent(ctx context.Context, access config.Endpoint, result *Result) (run agentRun, err error) {
	aside, err := p.host.Source.TempDir()
	if err != nil {
		return run, err
	}
	defer func() { _ = disk.RemoveAll(aside) }() // closing the source tries again
	rewind, err := p.copy.Checkpoint(ctx, aside)
	if err != nil {
		return run, fmt.Errorf("the copy could not be committed: %w", err)
	}
	snapshots, err := snapshot.Open(aside, p.dir)
	if err != nil {
		return run, err
	}
	changes := snapshots.Begin("eval", "agent")
	err = changes.Record(ctx, nil, func() (err error) {
		run, err = p.runAgent(ctx, access)
		return cmp.Or(err, rewind())
	})
	if err != nil {
		return run, err
	}
	for _, change := range changes.Changes() {
		run.changed = append(run.changed, change.Path)
	}
	result.Patch, err = changes.Patch()
	return run, err
}

func (p *place) runAgent(ctx context.Context, access config.Endpoint) (run agentRun, err error) {
	home := filepath.Join(p.dir, agentHome)
	launch, err := p.Agent.Launch(p.Options, access, home)
	if err != nil {
		return run, err
	}
	files := map[string]string{}
	for name, content := range launch.Files {
		files[path.Join(agentHome, name)] = content
	}
	if err := errors.Join(os.Mkdir(home, 0o700), p.copy.Write(files)); err != nil {
		return run, err
	}
	online := p.sandbox.With(func(c *sandbox.Config) {
		c.AllowNet = true
		c.WritableGit = true
		c.Env = slices.DeleteFunc(c.Env, p.Agent.Withholds)
	})
	log, stderr := sandbox.NewCapture(maxAgentLog), sandbox.NewCapture(16*maxOutputBytes)
	run.output.Log = log
	run.Result, err = online.Run(ctx, sandbox.Command{
		Argv: launch.Argv, Env: launch.Env, Stdin: p.Task.Prompt, Timeout: p.agentTimeout(), Stdout: &run.output, Stderr: stderr,
	})
	run.output.Flush()
	run.log = log.String()
	run.stderr = stderr.String()
	return run, err
}

// transcribe shows the agent's run as one call, whose output is what it printed.
func (p *place) transcribe(run agentRun, seen *evidence) {
	const call = "agent"
	args, _ := json.Marshal(map[string]string{"command": p.clean(p.Agent.String())}) // strings always encode
	seen.add(protocol.ToolRequested{Call: call, Tool: call, Class: protocol.ClassExec, Args: args})
	seen.add(protocol.ToolCompleted{
		Call: call, Tool: call, Class: protocol.ClassExec, OK: run.ExitCode == 0,
		Output: p.clean(run.log + run.stderr), DurationMS: run.Duration.Milliseconds(),
	})
	if run.output.Summary != "" {
		seen.add(protocol.TextDelta{Turn: 1, Text: p.clean(run.output.Summary)})
	}
}

// agentFault says why the run tells nothing about the agent's skill, if it does
// not. What a command means by its exit code is unknown, so that is no fault.
func (p *place) agentFault(run agentRun) string {
	neverStarted := p.Agent.Preset != "" && run.ExitCode != 0 && run.output.Tokens == nil && len(run.changed) == 0
	switch {
	case run.TimedOut:
		return ""
	case run.output.Failure != "":
		return "the agent ended on an error: " + run.output.Failure
	case neverStarted:
		return fmt.Sprintf("%s %s, having done nothing: %s", p.Agent, p.ending(run.Result), cmp.Or(errorLines(run.stderr), p.tail(run.stderr)))
	}
	return ""
}

func (p *place) agentWarnings(run agentRun) (warnings []string) {
	if run.TimedOut {
		warnings = append(warnings, fmt.Sprintf("the agent was stopped after %s (--timeout), and graded on what it left", p.agentTimeout()))
	} else if run.ExitCode != 0 {
		warnings = append(warnings, fmt.Sprintf("the agent %s, and was graded on what it left", p.ending(run.Result)))
	}
	if p.Agent.Preset != "" && run.output.Tokens == nil {
		warnings = append(warnings, "the agent reported no usage, so what it spent is in no figure")
	}
	return warnings
}

func (p *place) verify(ctx context.Context, o protocol.Options, seen *evidence) error {
	if o.NoTest || o.ReadOnly {
		seen.add(protocol.RunCompleted{Status: protocol.StatusOK, Proof: protocol.ProofNone, Reason: "No tests were run."})
		return nil
	}
	o.Base = "HEAD"
	o.AllowExec = false
	o.Format = ""
	o.BaseURL = ""
	return p.host.InSession(ctx, o, func(info protocol.SessionInfo) error {
		run, err := p.host.Client.Verify(context.WithoutCancel(ctx), info.Session)
		if err != nil {
			return err
		}
		run.After++ // the agent's run has started already
		_, err = p.host.Client.Follow(ctx, info.Session, run, seen.observe)
		return err
	})
}
