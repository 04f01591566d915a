package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/protocol"
)

// ending stops a run early, with a status of its own.
type ending struct {
	status protocol.Status
	reason string
}

func (e *ending) Error() string { return e.reason }

func end(status protocol.Status, format string, args ...any) error {
	return &ending{status, fmt.Sprintf(format, args...)}
}

// modelFailed reports whether err stopped a model that was getting nowhere.
func modelFailed(err error) bool {
	e, ok := errors.AsType[*ending](err)
	return ok && e.status == protocol.StatusFailed
}

func isFault(err error, kind model.Kind) bool {
	fault, ok := errors.AsType[*model.Error](err)
	return ok && fault.Kind == kind
}

// conclude turns the last verdict, and whatever stopped the run, into its result.
func (r *run) conclude(ctx context.Context, verdict verify.Verdict, stopped error) protocol.RunCompleted {
	changes := r.Verifier.Changes()
	result := protocol.RunCompleted{
		Status:         verdict.Status,
		Proof:          cmp.Or(verdict.Proof, protocol.ProofNone),
		Reason:         verdict.Reason,
		Tests:          verdict.Tests,
		GaveUp:         r.gaveUp,
		Summary:        r.summary,
		CostUSD:        r.cost.USD,
		Iterations:     r.iterations,
		RetrievedFiles: append([]string{}, r.retrieved...),
		ChangedFiles:   changes.Files,
		OpenRisks:      append([]string{}, slices.Concat(verdict.Risks, changes.Caveats)...),
	}
	if stopped != nil {
		result.Proof = protocol.ProofNone
		result.Status, result.Reason, result.Permanent = explain(ctx, stopped)
		result.Refused = isFault(stopped, model.Refused)
		if len(changes.Files) > 0 && verdict.Status == "" {
			result.OpenRisks = append(result.OpenRisks, "The run stopped before its changes were verified: see `helix diff`, or `helix undo`.")
		}
	}
	if changes.Unrecorded != nil {
		why := fmt.Sprintf("A change failed: %v.", changes.Unrecorded)
		noteObstacle(&result, changes, protocol.StatusError, why, why)
	}
	if r.deniedTool != "" {
		noteObstacle(&result, changes, protocol.StatusBlocked,
			fmt.Sprintf("A call to %s was denied and nothing was changed. %s", r.deniedTool, r.denialAdvice()),
			fmt.Sprintf("A call to %s was denied, so the work may be incomplete.", r.deniedTool))
	}
	return result
}

// noteObstacle notes what kept a run from its work. One that was kept from all of it
// is neither a success nor the model's failure; for any other, it is a risk.
func noteObstacle(result *protocol.RunCompleted, changes workbench.Changes, status protocol.Status, reason, risk string) {
	judged := result.Status == protocol.StatusOK || result.Status == protocol.StatusFailed
	if !judged || changes.ByModel {
		result.OpenRisks = append(result.OpenRisks, risk)
		return
	}
	result.Status = status
	result.Proof = protocol.ProofNone
	result.Reason = reason
}

func explain(ctx context.Context, stopped error) (status protocol.Status, reason string, permanent bool) {
	if ctx.Err() != nil {
		stopped = context.Cause(ctx)
	}
	if e, ok := errors.AsType[*ending](stopped); ok {
		return e.status, e.reason, false
	}
	if ctx.Err() != nil {
		return protocol.StatusCancelled, "The run was cancelled.", false
	}
	fault, ok := errors.AsType[*model.Error](stopped)
	return protocol.StatusError, stopped.Error(), ok && fault.Permanent()
}

func (r *run) denialAdvice() string {
	switch {
	case r.Options.ReadOnly:
		return "The run was read-only."
	case r.declined:
		return "To approve calls in advance, use --allow (such as --allow write) or --autonomy."
	}
	return "Its error: " + r.denial
}
