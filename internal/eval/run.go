package eval

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/report"
)

// Runner makes the attempts of a plan.
type Runner struct {
	// Attempt makes one. An error stops the eval.
	Attempt func(context.Context, attempt.Job) (attempt.Result, error)
	// Jobs is how many are made at a time; at least one is.
	Jobs int
	// MaxCost, unless it is 0, is the spending in USD after which none is started.
	// Attempts that the store already has count towards it.
	MaxCost float64
	// Store may be nil.
	Store    *Store
	Progress io.Writer
}

// Run makes every attempt that the store does not have, and reports on all.
// However it ends, it waits for the attempts that it started.
func (r Runner) Run(ctx context.Context, plan *Plan) report.Report {
	records := make([]*report.Attempt, plan.Len())
	if r.Store != nil {
		records = r.Store.Finished(plan)
	}
	var todo []int
	spent := 0.0
	for n, record := range records {
		spent += cost(record)
		if record == nil {
			todo = append(todo, n)
		}
	}
	jobs := max(r.Jobs, 1)
	progress := newProgress(r.Progress, plan, len(todo), jobs)

	type outcome struct {
		n      int
		record *report.Attempt
		err    error
	}
	outcomes := make(chan outcome)
	stopped := ""
	for running := 0; len(todo) > 0 && stopped == "" || running > 0; {
		switch {
		case len(todo) == 0 || stopped != "" || running == jobs:
			o := <-outcomes
			running--
			records[o.n] = o.record
			spent += cost(o.record)
			if o.record != nil {
				progress.add(o.n, *o.record, spent)
			}
			stopped = cmp.Or(stopped, whyStop(ctx, o.record, o.err))
		case ctx.Err() != nil:
			stopped = interrupted
		case r.MaxCost > 0 && spent >= r.MaxCost:
			stopped = fmt.Sprintf("%s was spent, which reaches --max-total-cost %g", report.USD(spent), r.MaxCost)
		default:
			go func(n int) {
				record, err := r.make(ctx, plan, n)
				outcomes <- outcome{n, record, err}
			}(todo[0])
			todo = todo[1:]
			running++
		}
	}
	return plan.Report(records, stopped)
}

// make returns a record that could not be stored beside the error.
func (r Runner) make(ctx context.Context, plan *Plan, n int) (*report.Attempt, error) {
	result, err := r.Attempt(ctx, plan.Job(n))
	if err != nil {
		return nil, err
	}
	record := result.Record
	if r.Store != nil {
		record, err = r.Store.Save(plan, n, result)
	}
	return &record, err
}

const interrupted = "it was interrupted"

func whyStop(ctx context.Context, record *report.Attempt, err error) string {
	switch {
	case err != nil && ctx.Err() != nil:
		return interrupted
	case err != nil:
		return err.Error()
	case record.Permanent:
		return "every attempt would meet this fault: " + record.Reason
	}
	return ""
}

func cost(record *report.Attempt) float64 {
	if record == nil || record.CostUSD == nil {
		return 0
	}
	return *record.CostUSD
}
