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
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/outside"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

const (
	// defaultAgentTimeout stands in for --timeout, since an agent may retry for ever.
	defaultAgentTimeout = time.Hour
	maxAgentLog         = 1 << 20
	// agentHome is writable, is no part of the change, and goes with the agent's history.
	agentHome = ".git/agent-home"
)

// CanStart returns the access of an outside agent, or why it cannot run here.
func (h *Host) CanStart(agent outside.Agent, o protocol.Options) (outside.Access, error) {
	if !o.NoTest {
		return outside.Access{}, errors.New("another agent is only graded, not verified: add --no-test")
	}
	o.Workspace = h.Source.Dir()
	access, err := outside.FindAccess(h.Env, o)
	if err != nil {
		return access, err
	}
	program, err := agent.Program()
	if err != nil {
		return access, err
	}
	return access, h.Sandbox.LookPath(program)
}

// agentRun is what came of an outside agent's process.
type agentRun struct {
	sandbox.Result
	output      outside.Output
	log, stderr string
	changed     []string
}

// driveOutside has the job's outside agent work in the copy, and then verifies
// what it left.
func (p *place) driveOutside(ctx context.Context, result *Result) (*evidence, error) {
	access, err := p.host.CanStart(p.Agent, p.Options)
	if err != nil {
		result.Record.Permanent = true
		return nil, err
	}
	options := p.options() // before the agent can change how the tests are detected
	if p.Instructions != nil {
		if err := p.copy.Write(map[string]string{"AGENTS.md": *p.Instructions, p.Agent.InstructionsFile(): *p.Instructions}); err != nil {
			return nil, err
		}
	}
	seen := &evidence{}
	defer func() { result.Events = seen.log.Bytes() }()
	seen.add(protocol.RunStarted{Prompt: p.host.Redactor.String(p.Task.Prompt), Workspace: p.dir, Provider: options.Provider, Model: options.Model, Sandbox: p.sandbox.Level()})
	run, err := p.recordAgent(ctx, access, result)
	if err != nil {
		return nil, err
	}
	summary := p.host.Redactor.String(cmp.Or(run.output.Summary, text.Tail(run.log, 16*maxOutputBytes)))
	p.transcribe(run, seen)
	record := &result.Record
	record.LatencyMS = new(run.Duration.Milliseconds())
	record.Tokens = run.output.Tokens
	record.CostUSD = run.output.Cost(access.Info)
	record.Unpriced = record.Tokens != nil && record.CostUSD == nil
	if fault := p.agentFault(run); fault != "" {
		record.Output = p.tail(run.stderr)
		return nil, errors.New(fault)
	}
	record.Warnings = append(slices.Clip(record.Warnings), p.agentWarnings(run)...)
	if err := p.verify(ctx, options, seen); err != nil {
		return nil, err
	}
	seen.Summary = summary
	seen.ChangedFiles = run.changed
	record.Status, record.Proof = seen.Status, seen.Proof
	record.Iterations = 1
	record.ChangedFiles = len(run.changed)
	return seen, nil
}

// recordAgent runs the agent, and keeps its patch. The agent may commit, but its
// history is dropped, so that it cannot choose what its change is measured from.
func (p *place) recordAgent(ctx context.Context, access outside.Access, result *Result) (run agentRun, err error) {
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

func (p *place) runAgent(ctx context.Context, access outside.Access) (run agentRun, err error) {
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
	run.log, run.stderr = log.String(), stderr.String()
	return run, err
}

func (p *place) agentTimeout() time.Duration {
	return cmp.Or(time.Duration(p.Options.Timeout), defaultAgentTimeout)
}

// transcribe shows the agent's run as one call, whose output is what it printed.
func (p *place) transcribe(run agentRun, seen *evidence) {
	const call = "agent"
	clean := func(s string) string { return p.host.Redactor.String(text.Clean(s)) }
	args, _ := json.Marshal(map[string]string{"command": clean(p.Agent.String())}) // strings always encode
	seen.add(protocol.ToolRequested{Call: call, Tool: call, Class: protocol.ClassExec, Args: args})
	seen.add(protocol.ToolCompleted{
		Call: call, Tool: call, Class: protocol.ClassExec, OK: run.ExitCode == 0,
		Output: clean(run.log + run.stderr), DurationMS: run.Duration.Milliseconds(),
	})
	if run.output.Summary != "" {
		seen.add(protocol.TextDelta{Turn: 1, Text: clean(run.output.Summary)})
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
		return fmt.Sprintf("%s %s, having done nothing: %s", p.Agent, p.ending(run.Result), text.Tail(p.tail(run.stderr), maxReasonBytes/2))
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
	if p.sandbox.Level() == sandbox.Off {
		warnings = append(warnings, "with no sandbox, the agent could read the original workspace and the suite")
	}
	return warnings
}

// verify gives the verdict of `helix verify` on the copy.
func (p *place) verify(ctx context.Context, o protocol.Options, seen *evidence) (err error) {
	if o.NoTest || o.ReadOnly {
		seen.RunCompleted = protocol.RunCompleted{Status: protocol.StatusOK, Proof: protocol.ProofNone, Reason: "No tests were run."}
		seen.add(seen.RunCompleted)
		return nil
	}
	return errors.ErrUnsupported
}
