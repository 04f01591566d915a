package fleet

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/attempt"
)

// Attempt has a worker make an attempt of the named eval, and waits for it. If
// that attempt is already running or done, it is that one's result that comes
// back; only one that was lost to a fault is made again.
func (t *Temporal) Attempt(ctx context.Context, eval string, job attempt.Job) (attempt.Result, error) {
	if !fits(job) {
		return attempt.Fault(job, fmt.Errorf("the task is larger than %s when compressed, which Temporal cannot carry: run it with `helix eval`", text.Size(maxPayload))), nil
	}
	encoded, err := json.Marshal(job)
	if err != nil {
		return attempt.Result{}, err
	}
	// A start that was abandoned half way could leave an attempt that nobody cancels.
	steady := context.WithoutCancel(ctx)
	run, err := t.client.ExecuteWorkflow(steady, client.StartWorkflowOptions{
		ID: fmt.Sprintf("helix-%s-%.12x", eval, sha256.Sum256(encoded)), TaskQueue: t.queue,
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
	}, workflowName, job, t.lostAfter)
	if err != nil {
		return attempt.Result{}, fmt.Errorf("an attempt could not be submitted: %w", err)
	}
	var result attempt.Result
	err = run.Get(ctx, &result)
	failure, _ := errors.AsType[*temporal.ApplicationError](err)
	_, ended := errors.AsType[*temporal.WorkflowExecutionError](err)
	switch {
	case err == nil:
	case ctx.Err() != nil:
		err = errors.Join(ctx.Err(), t.client.CancelWorkflow(steady, run.GetID(), run.GetRunID()))
	case failure != nil && failure.Type() == faultType:
		err = failure.Details(&result)
	case ended:
		return attempt.Fault(job, fmt.Errorf("no worker finished it: %w", errors.Unwrap(err))), nil
	}
	return result, err
}

// HasWorkers reports whether any worker has polled the queue lately.
func (t *Temporal) HasWorkers(ctx context.Context) (bool, error) {
	queue, err := t.client.DescribeTaskQueue(ctx, t.queue, enums.TASK_QUEUE_TYPE_WORKFLOW)
	return len(queue.GetPollers()) > 0, err
}
