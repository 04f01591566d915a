package tools

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/sandbox"
)

const (
	// startWait is long enough for most commands that cannot start to say so.
	startWait = time.Second
	maxWaitS  = 600
)

// commandOutput costs no bytes in the tool list: the result of a start names it.
var commandOutput = defineOwn(spec{
	name: "command_output", offered: func(Caller) bool { return false },
}, helm.Exec, touchesJob, readJob)

type jobInput struct {
	ID    int  `json:"id"`
	WaitS int  `json:"wait_s,omitempty"`
	Stop  bool `json:"stop,omitempty"`
}

const startedFormat = `[call_skill command_output {"id":%d} gives its further output; add "wait_s":N to wait for its end, or "stop":true. ` +
	`Later commands reach %s on localhost, but have their own /tmp]`

// touchesJob has nothing recorded, since the run's snapshot watches every job.
func touchesJob(*call, jobInput) (reach, error) { return reach{unrecorded: true}, nil }

func (c *call) startJob(ctx context.Context, command exec.Command) (Outcome, error) {
	job, err := c.Box.config.Start(command, c.lookup)
	if err != nil {
		return Outcome{}, err
	}
	await(ctx, job, startWait)
	o := c.Box.showJob(job)
	if !job.Ended() {
		o.Output += "\n" + fmt.Sprintf(startedFormat, job.ID, job.Ports)
	} else if !o.Failed {
		o.Output += "\n[all that it started has ended with it: a server needs no & or nohup]"
	}
	return o, nil
}

func readJob(ctx context.Context, c *call, in jobInput) (Outcome, error) {
	job := c.Box.config.Jobs.Get(in.ID)
	switch {
	case job == nil:
		return Outcome{}, fmt.Errorf("there is no background command %d: none outlives Helix, so start it again if you need it", in.ID)
	case in.WaitS < 0 || in.WaitS > maxWaitS:
		return Outcome{}, fmt.Errorf("wait_s must be between 0 and %d", maxWaitS)
	}
	await(ctx, job, time.Duration(in.WaitS)*time.Second)
	if in.Stop {
		job.Stop()
	}
	return c.Box.showJob(job), nil
}

func await(ctx context.Context, job *sandbox.Job, limit time.Duration) {
	select {
	case <-job.Done:
	case <-ctx.Done():
	case <-time.After(limit):
	}
}

// showJob gives what a job has printed since it was last shown, and how it stands.
func (b *Box) showJob(job *sandbox.Job) Outcome {
	ended := job.Ended() // first, so that an ended job's output is whole
	output := hideBinary(job.Output(), false)
	var state, hint string
	failed := false
	switch {
	case !ended:
		state = "is running"
	case errors.Is(job.Err, context.Canceled):
		state = "was stopped"
	case job.Err != nil:
		state = "has ended: " + job.Err.Error()
		failed = true
	default:
		state = fmt.Sprintf("has ended: exit code %d", job.Result.ExitCode)
		failed = job.Result.ExitCode != 0
	}
	if failed {
		hint = b.config.Sandbox().Explain(output).Hint
	}
	parts := append(b.showStreams(exec.Result{Stdout: output}), fmt.Sprintf("[background command %d %s]", job.ID, state), hint)
	return Outcome{Output: strings.TrimSpace(strings.Join(parts, "\n")), Failed: failed}
}
