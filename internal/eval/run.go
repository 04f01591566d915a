package eval

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/report"
)

// Entry is a plan, and where its attempts are kept. A contest has one for each
// variant, all of the same length.
type Entry struct {
	Plan *Plan
	// Store may be nil.
	Store *Store

	// records has a place for each attempt, which is nil until it is made.
	records []*report.Attempt
	// stopped says why no more of its attempts are started.
	stopped string
}

// Runner makes the attempts of an eval.
type Runner struct {
	// Attempt makes one. An error stops the eval.
	Attempt func(context.Context, attempt.Job) (attempt.Result, error)
	// Jobs is how many are made at a time; at least one is.
	Jobs int
	// MaxCost, unless it is 0, is the spending in USD after which none is started.
	// All that the stores know to have been spent counts towards it.
	MaxCost  float64
	Progress io.Writer
}

// slot is attempt n of an entry.
type slot struct {
	*Entry
	n int
}

type outcome struct {
	slot
	record *report.Attempt
	err    error
}

// Run makes every attempt that the stores do not have, and reports on each entry.
// However it ends, it waits for the attempts that it started.
func (r Runner) Run(ctx context.Context, entries ...Entry) []report.Report {
	todo, lostUSD := resume(entries)
	jobs := max(r.Jobs, 1)
	progress := newProgress(r.Progress, entries, len(todo), jobs)
	progress.spent += lostUSD
	progress.forecast(r.MaxCost)
	outcomes := make(chan outcome)
	running := 0
	stopped := ""
	mayStart := func() bool { return len(todo) > 0 && stopped == "" }
	for mayStart() || running > 0 {
		switch {
		case !mayStart() || running == jobs:
			o := <-outcomes
			running--
			stopped = cmp.Or(stopped, o.settle(ctx))
			if o.record != nil {
				progress.add(o.slot)
				progress.forecast(r.MaxCost)
			}
		case ctx.Err() != nil:
			stopped = interrupted
		case todo[0].stopped != "":
			todo = todo[1:]
			progress.drop()
		case r.MaxCost > 0 && progress.spent >= r.MaxCost:
			stopped = fmt.Sprintf("%s was spent, which reaches --max-total-cost %g", report.USD(progress.spent), r.MaxCost)
		default:
			go func(s slot) { outcomes <- r.attempt(ctx, s) }(todo[0])
			todo = todo[1:]
			running++
		}
	}
	var reports []report.Report
	for _, s := range entries {
		if slices.Contains(s.records, nil) {
			s.stopped = cmp.Or(s.stopped, stopped)
		}
		reports = append(reports, s.Plan.Report(s.records, s.stopped))
	}
	return reports
}

// resume takes up what the stores have, and lists the missing attempts so that the
// entries take turns. Then a provider's bad hour falls on all, and a contest that
// is cut short is still paired.
func resume(entries []Entry) (todo []slot, lostUSD float64) {
	for i, entry := range entries {
		entries[i].records = make([]*report.Attempt, entry.Plan.Len())
	}
	for n := range entries[0].records {
		for i := range entries {
			entry := &entries[i]
			if entry.Store != nil {
				record, lost := entry.Store.Recall(entry.Plan, n)
				entry.records[n] = record
				lostUSD += lost
			}
			if entry.records[n] == nil {
				todo = append(todo, slot{entry, n})
			}
		}
	}
	return todo, lostUSD
}

// attempt returns a record that could not be stored beside the error.
func (r Runner) attempt(ctx context.Context, s slot) outcome {
	result, err := r.Attempt(ctx, s.Plan.Job(s.n))
	record := result.Record
	if err != nil {
		if s.Store != nil && record.Error && record.CostUSD != nil {
			_, _ = s.Store.Save(s.Plan, s.n, result) // only for its cost, and the eval is ending anyway
		}
		return outcome{slot: s, err: err}
	}
	if s.Store != nil {
		record, err = s.Store.Save(s.Plan, s.n, result)
	}
	return outcome{s, &record, err}
}

const interrupted = "it was interrupted"

// settle enters the outcome in its entry, and returns a reason to stop every
// entry, if it gives one. A wrong key stops only the entry that needs it.
func (o outcome) settle(ctx context.Context) (stopAll string) {
	o.records[o.n] = o.record
	switch {
	case o.err != nil && ctx.Err() != nil:
		stopAll = interrupted
	case o.err != nil:
		stopAll = o.err.Error()
	case o.record.Permanent:
		o.stopped = cmp.Or(o.stopped, "every attempt would meet this fault: "+o.record.Reason)
	}
	o.stopped = cmp.Or(o.stopped, stopAll)
	return stopAll
}
