package attempt

import (
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/text"
	"github.com/helixcoder/helix/protocol"
)

// Fault is the result of a job that never reached a [Host].
func Fault(job Job, cause error) Result {
	return Result{Record: report.Attempt{Sample: job.Sample, Status: protocol.StatusError, Error: true, Reason: text.Line(cause.Error(), maxReasonBytes)}}
}
