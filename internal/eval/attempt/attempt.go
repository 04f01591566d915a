// Package attempt runs and grades one try at one task. Its input and output are
// plain data, so an attempt can be planned on one machine and run on another.
package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/outside"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/protocol"
)

// How much of a reason, and of a command's output, a record keeps.
const (
	maxReasonBytes = 400
	maxOutputBytes = 2000
)

// Job is one attempt to make. It holds no key and no solution.
type Job struct {
	Task suite.Task `json:"task"`
	// Sample counts from 1.
	Sample int `json:"sample"`
	// Options are the session's, apart from its workspace.
	Options protocol.Options `json:"options"`
	// InPlace runs it in the workspace itself, and not in a private copy.
	InPlace bool `json:"in_place,omitempty"`
	// Variant tells apart the jobs of a contest.
	Variant string        `json:"variant,omitempty"`
	Agent   outside.Agent `json:"agent,omitzero"`
	// Instructions, unless it is nil, is the text that stands in for the repository's.
	Instructions *string `json:"instructions,omitempty"`
}

// Varied reports whether the job has an outside agent, instructions or images.
func (j Job) Varied() bool {
	return !j.Agent.IsHelix() || j.Instructions != nil || len(j.Options.Image) > 0
}

// Result is what came of a [Job].
type Result struct {
	Record report.Attempt `json:"record"`
	// Events are the run's, one line of JSON each.
	Events []byte `json:"events,omitempty"`
	Patch  []byte `json:"patch,omitempty"`
	// Varied confirms that the job's agent, instructions or images were used. An older
	// worker would pass over them in silence.
	Varied bool `json:"varied,omitempty"`
}

// Fault is the result of a job that never reached a [Host].
func Fault(job Job, cause error) Result {
	reason := text.Line(cause.Error(), maxReasonBytes)
	return Result{Record: report.Attempt{Sample: job.Sample, Status: protocol.StatusError, Error: true, Reason: reason}}
}

// Host is a machine's means to run attempts. It is safe for concurrent use.
type Host struct {
	// Client is of an engine on this machine. A [Trial] needs none to be graded.
	Client *client.Client
	// Env holds the keys of outside agents.
	Env    *config.Env
	Source *checkout.Source
	// Sandbox runs setup commands and graders.
	Sandbox  *sandbox.Sandbox
	Redactor *redact.Redactor
}

// Run makes the attempt. A provider or set-up fault is part of the result: the
// only error is that of ctx, and then the result tells what was spent until then.
func (h *Host) Run(ctx context.Context, job Job) (Result, error) {
	result := Result{Record: report.Attempt{Sample: job.Sample, Status: protocol.StatusError}, Varied: job.Varied()}
	err := h.run(ctx, job, &result)
	record := &result.Record
	var interruption error
	if err != nil {
		interruption = ctx.Err()
		record.Error = true
		record.Reason = err.Error()
		record.Output = FailureOutput(err)
	}
	record.Reason = text.Line(h.Redactor.String(record.Reason), maxReasonBytes)
	return result, interruption
}

func (h *Host) run(ctx context.Context, job Job, result *Result) error {
	p, err := h.prepare(ctx, job)
	if err != nil {
		return err
	}
	defer p.close()
	record := &result.Record
	record.Warnings = p.warnings()

	drive := p.driveHelix
	if !job.Agent.IsHelix() {
		drive = p.driveOutside
	}
	seen := &evidence{}
	err = cmp.Or(drive(ctx, seen, result), ctx.Err())
	result.Events = seen.log.Bytes()
	if err != nil {
		return err
	}
	grade := job.Task.Grade
	wanted := grade.Type == suite.StatusIs && grade.Value == string(seen.Status) && !seen.Permanent
	// Dependencies that cannot be downloaded say nothing about the model.
	unprepared := seen.Status == protocol.StatusBlocked && p.sandbox.Explain(seen.baseline).Download
	faulted := unprepared || seen.Status == protocol.StatusError || seen.Status == protocol.StatusCancelled
	if faulted && !wanted {
		record.Permanent = seen.Permanent
		return errors.New(seen.Reason)
	}
	verdict, err := p.grade(ctx, seen)
	record.Passed = verdict.Passed
	record.Reason = verdict.Reason
	record.Output = verdict.Output
	record.Vacuous = verdict.Passed && len(seen.ChangedFiles) == 0 && trustsTheRun(grade)
	return err
}

// driveHelix has Helix make the attempt, and measures it.
func (p *place) driveHelix(ctx context.Context, seen *evidence, result *Result) error {
	o := p.options()
	if p.Instructions != nil {
		dir, err := p.host.Source.TempDir()
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		o.Instructions = filepath.Join(dir, "AGENTS.md")
		if err := os.WriteFile(o.Instructions, []byte(*p.Instructions), 0o600); err != nil {
			return err
		}
	}
	h := p.host
	return h.InSession(ctx, o, func(info protocol.SessionInfo) error {
		if _, err := h.Client.Run(ctx, info.Session, p.Task.Prompt, seen.observe); err != nil {
			return err
		}
		seen.measure(p.Task, &result.Record)
		if len(seen.ChangedFiles) == 0 {
			return nil
		}
		diff, err := h.Client.Diff(context.WithoutCancel(ctx), protocol.Target{Session: info.Session})
		result.Patch = diff.Patch
		if err != nil {
			result.Record.Warnings = append(result.Record.Warnings, fmt.Sprintf("the patch could not be kept: %v", err))
		}
		return nil
	})
}

// InSession opens a session for use. Once it returns, all the session's processes have ended.
func (h *Host) InSession(ctx context.Context, o protocol.Options, use func(protocol.SessionInfo) error) error {
	// Creating or closing a session must not be abandoned half way.
	steady := context.WithoutCancel(ctx)
	info, err := h.Client.Create(steady, o)
	if err != nil {
		return err
	}
	return cmp.Or(use(info), h.Client.Close(steady, info.Session))
}
