package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/protocol"
)

// judge verifies the work. Unless it is the last time, new words from the user
// come first: it then gives them to the model, and returns errSteered.
func (r *run) judge(ctx context.Context, last bool) (verify.Verdict, error) {
	if last {
		return r.Verifier.Verify(ctx, r.iterations+1)
	}
	for {
		verdict, err := r.judgeUntilSteered(ctx)
		if !errors.Is(err, errSteered) || r.readInbox(ctx) {
			return verdict, err
		}
	}
}

func (r *run) judgeUntilSteered(ctx context.Context) (verify.Verdict, error) {
	ctx, cancel := r.Inbox.untilText(ctx)
	defer cancel(nil)
	if ctx.Err() != nil {
		return verify.Verdict{}, context.Cause(ctx)
	}
	verdict, err := r.Verifier.Verify(ctx, r.iterations+1)
	if err == nil && r.Options.Interactive {
		verdict, err = r.leaveToUser(ctx, verdict)
	}
	if err != nil {
		return verdict, cmp.Or(context.Cause(ctx), err)
	}
	return verdict, nil
}

// leaveToUser keeps from the model what the user is there to decide.
func (r *run) leaveToUser(ctx context.Context, v verify.Verdict) (verify.Verdict, error) {
	findings := slices.DeleteFunc(slices.Clone(v.Risks), func(risk string) bool { return risk == v.Advice })
	switch {
	case v.RedBefore:
		v.Feedback = ""
		v.Risks = append(findings, "The tests failed before the change too, so the model was not sent after them.")
	case strings.HasSuffix(r.summary, "?") && v.Status == protocol.StatusFailed:
		v.Feedback = "" // the model waits for an answer
	case r.Review != nil && v.Status == protocol.StatusNeedsReview && v.Proof == protocol.ProofTestsChanged:
		err := r.Review(ctx, protocol.Review{Reason: v.Reason, Findings: findings})
		if no, declined := errors.AsType[*tools.Declined](err); declined {
			v.Feedback += refusedTestsAdvice + no.Reason
			return v, nil
		}
		v.Status = protocol.StatusOK
		v.Reason = "The tests pass, and the user accepted the change to them."
		v.Risks = nil
		return v, err
	}
	return v, nil
}
