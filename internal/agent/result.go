package agent

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/protocol"
)

// conclude turns the last verdict, and whatever stopped the run, into its result.
func (r *run) conclude(ctx context.Context, verdict verify.Verdict, stopped error) protocol.RunCompleted {
	result := protocol.RunCompleted{
		Status: verdict.Status, Proof: cmp.Or(verdict.Proof, protocol.ProofNone), Reason: verdict.Reason, Tests: verdict.Tests,
		Summary: r.summary, CostUSD: r.cost.USD, Iterations: r.iterations,
		RetrievedFiles: append([]string{}, r.retrieved...), ChangedFiles: []string{},
		OpenRisks: append([]string{}, slices.Concat(verdict.Risks, r.snapshot.Gaps())...),
	}
	for _, change := range r.snapshot.Changes() {
		result.ChangedFiles = append(result.ChangedFiles, change.Path)
	}
	changed := len(result.ChangedFiles) > 0
	if stopped != nil {
		result.Proof = protocol.ProofNone
		result.Status, result.Reason, result.Permanent = explain(ctx, stopped)
		if changed && verdict.Status == "" {
			result.OpenRisks = append(result.OpenRisks, "The run stopped before its changes were verified: see `helix diff`, or `helix undo`.")
		}
	}
	switch settled := result.Status == protocol.StatusOK || result.Status == protocol.StatusFailed; {
	case r.denied == "":
	case changed || !settled:
		result.OpenRisks = append(result.OpenRisks, fmt.Sprintf("A call to %s was denied, so the work may be incomplete.", r.denied))
	default:
		result.Status, result.Proof = protocol.StatusBlocked, protocol.ProofNone
		result.Reason = fmt.Sprintf("A call to %s was denied and nothing was changed. %s", r.denied, r.wayPastDenial())
	}
	return result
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
	return "Its error names the rule or the missing flag."
}
