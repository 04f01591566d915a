package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

// conclude turns the last verdict, and whatever stopped the run, into its result.
func (r *run) conclude(ctx context.Context, verdict verify.Verdict, stopped error) protocol.RunCompleted {
	result := protocol.RunCompleted{
		Status: verdict.Status, Proof: cmp.Or(verdict.Proof, protocol.ProofNone), Reason: verdict.Reason, Tests: verdict.Tests,
		Summary: r.summary, CostUSD: r.cost.USD, Iterations: r.iterations,
		RetrievedFiles: append([]string{}, r.retrieved...), ChangedFiles: ChangedFiles(r.snapshot),
		OpenRisks: append([]string{}, slices.Concat(verdict.Risks, r.snapshot.Gaps())...),
	}
	changed := len(result.ChangedFiles) > 0
	if stopped != nil {
		result.Proof = protocol.ProofNone
		result.Status, result.Reason, result.Permanent = explain(ctx, stopped)
		if changed && verdict.Status == "" {
			result.OpenRisks = append(result.OpenRisks, "The run stopped before its changes were verified: see `helix diff`, or `helix undo`.")
		}
	}
	// A run that was kept from all its work is neither a success nor the model's failure.
	hindered := func(status protocol.Status, reason, risk string) {
		if changed || result.Status != protocol.StatusOK && result.Status != protocol.StatusFailed {
			result.OpenRisks = append(result.OpenRisks, risk)
		} else {
			result.Status, result.Proof, result.Reason = status, protocol.ProofNone, reason
		}
	}
	if r.unrecorded != nil {
		why := fmt.Sprintf("A change failed: %v.", r.unrecorded)
		hindered(protocol.StatusError, why, why)
	}
	if r.denied != "" {
		hindered(protocol.StatusBlocked,
			fmt.Sprintf("A call to %s was denied and nothing was changed. %s", r.denied, r.wayPastDenial()),
			fmt.Sprintf("A call to %s was denied, so the work may be incomplete.", r.denied))
	}
	return result
}

// ChangedFiles lists the paths that a run changed. It is never nil.
func ChangedFiles(run *snapshot.Run) []string {
	paths := []string{}
	for _, change := range run.Changes() {
		paths = append(paths, change.Path)
	}
	return paths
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

func (r *run) wayPastDenial() string {
	switch {
	case r.Options.ReadOnly:
		return "The run was read-only."
	case r.gateShut.Load():
		return "To approve calls in advance, use --allow (such as --allow write) or --autonomy."
	}
	return "Its error: " + r.denial
}
