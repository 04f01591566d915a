package fleet

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/helixcoder/helix/internal/eval/attempt"
)

const (
	// faultType marks the failure of a workflow whose attempt met a provider or
	// set-up fault. It carries the result, and lets a resume use the ID again.
	faultType = "HelixFault"
	// maxWorkers is how many may be lost on one attempt.
	maxWorkers = 5
	maxAttempt = 24 * time.Hour
	// heartbeatsPerTimeout leaves room for some to be late. Temporal Cloud bills
	// each, but only a heartbeat tells an attempt that it is cancelled.
	heartbeatsPerTimeout = 4
)

func attemptWorkflow(ctx workflow.Context, job attempt.Job, lostAfter time.Duration) (result attempt.Result, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: maxAttempt, HeartbeatTimeout: lostAfter,
		RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: maxWorkers},
	})
	err = workflow.ExecuteActivity(ctx, activityName, job).Get(ctx, &result)
	if err == nil && result.Record.Error {
		return attempt.Result{}, temporal.NewNonRetryableApplicationError(result.Record.Reason, faultType, nil, result)
	}
	return result, err
}

// Work makes attempts with run, slots at a time, until ctx ends. Those that it
// then has to drop go to other workers.
func (t *Temporal) Work(ctx context.Context, slots int, run func(context.Context, attempt.Job) (attempt.Result, error)) error {
	failed := make(chan error, 1)
	w := worker.New(t.client, t.queue, worker.Options{
		MaxConcurrentActivityExecutionSize: slots, MaxHeartbeatThrottleInterval: time.Second,
		BackgroundActivityContext: ctx, WorkerStopTimeout: time.Minute,
		OnFatalError: func(err error) { failed <- err },
	})
	w.RegisterWorkflowWithOptions(attemptWorkflow, workflow.RegisterOptions{Name: workflowName})
	w.RegisterActivityWithOptions(func(ctx context.Context, job attempt.Job) (attempt.Result, error) {
		defer keepAlive(ctx)()
		result, err := run(ctx, job)
		return fitted(result), err
	}, activity.RegisterOptions{Name: activityName})
	if err := w.Start(); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		w.Stop()
		return nil
	case err := <-failed:
		return err
	}
}

// keepAlive tells the server that the attempt is alive, and learns if it is cancelled.
func keepAlive(ctx context.Context) (stop func()) {
	done := make(chan struct{})
	var heartbeats sync.WaitGroup
	heartbeats.Go(func() {
		ticks := time.Tick(activity.GetInfo(ctx).HeartbeatTimeout / heartbeatsPerTimeout)
		for {
			select {
			case <-ticks:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	})
	return func() {
		close(done)
		heartbeats.Wait()
	}
}

// fitted gives up the transcript, and then the patch, rather than the grade.
func fitted(result attempt.Result) attempt.Result {
	for _, part := range []struct {
		name    string
		content *[]byte
	}{{"transcript", &result.Events}, {"patch", &result.Patch}} {
		if fits(result) {
			break
		}
		*part.content = nil
		result.Record.Warnings = append(slices.Clip(result.Record.Warnings), "the "+part.name+" was dropped, since the result was too large for Temporal")
	}
	return result
}
