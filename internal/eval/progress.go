package eval

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/report"
)

// forecastAfter is how many attempts must have a cost before the total is estimated.
const forecastAfter = 2

// progress counts what is spent, and writes a line for each finished attempt,
// which suits a terminal and a CI log alike.
type progress struct {
	out     io.Writer
	entries []Entry
	start   time.Time
	jobs    int

	total, kept, made, left int
	spent                   float64
	costed                  int // attempts with a known cost
	forecasted              bool
}

func newProgress(out io.Writer, entries []Entry, todo, jobs int) *progress {
	p := &progress{out: out, entries: entries, start: time.Now(), jobs: jobs, left: todo}
	for _, s := range entries {
		p.total += len(s.records)
		for _, record := range s.records {
			p.count(record)
		}
	}
	p.kept = p.total - todo
	subject := entries[0].Plan.About.Label()
	if len(entries) > 1 {
		subject = text.Count(len(entries), "variant")
	}
	line := fmt.Sprintf("%s on %s", text.Count(p.total, "attempt"), subject)
	if p.kept > 0 {
		line += fmt.Sprintf("; %d already finished", p.kept)
	}
	if jobs > 1 && todo > 1 {
		line += fmt.Sprintf("; %d at a time", jobs)
	}
	fmt.Fprintln(out, text.Clean(line))
	return p
}

func (p *progress) count(record *report.Attempt) {
	if record != nil && record.CostUSD != nil {
		p.spent += *record.CostUSD
		p.costed++
	}
}

// drop notes an attempt that will not be made.
func (p *progress) drop() { p.left-- }

// add notes an attempt that was made.
func (p *progress) add(s slot) {
	p.made++
	p.left--
	record := s.records[s.n]
	p.count(record)
	task, sample := s.Plan.at(s.n)
	total := strconv.Itoa(p.total)
	line := fmt.Sprintf("[%*d/%s] %-5s %s", len(total), p.kept+p.made, total, record.Outcome(), task.ID)
	if s.Plan.About.Samples > 1 {
		line += fmt.Sprintf(" (sample %d)", sample)
	}
	if variant := s.Plan.About.Variant; variant != "" {
		line += " · " + variant
	}
	if record.LatencyMS != nil {
		line += " · " + record.Time()
	}
	if p.spent > 0 {
		line += " · " + report.USD(p.spent) + " so far"
	}
	if left := p.timeLeft(); left >= time.Second {
		line += fmt.Sprintf(" · about %s left", left.Round(time.Second))
	}
	if record.Error {
		line += " · " + record.Reason
	}
	fmt.Fprintln(p.out, line)
}

// timeLeft counts in rounds, since attempts that run together end together.
func (p *progress) timeLeft() time.Duration {
	rounds := func(attempts int) time.Duration { return time.Duration((attempts + p.jobs - 1) / p.jobs) }
	return time.Since(p.start) / rounds(p.made) * rounds(p.left)
}

// forecast estimates the whole cost, once, as soon as each entry has an attempt
// to go by. Each has its own mean, since one model may cost many times another.
func (p *progress) forecast(maxCost float64) {
	if p.forecasted || p.left == 0 || p.costed < forecastAfter || p.entries[0].Plan.About.Demo {
		return
	}
	total := p.spent
	var unknown []string
	for _, s := range p.entries {
		if s.stopped != "" {
			continue
		}
		var made []report.Attempt
		missing := 0
		for _, record := range s.records {
			if record == nil {
				missing++
			} else if !record.Error {
				made = append(made, *record)
			}
		}
		mean := report.Measure([]report.Task{{Attempts: made}}).MeanCostUSD
		switch {
		case missing == 0:
		case len(made) == 0:
			return
		case mean == nil:
			unknown = append(unknown, s.Plan.About.Variant)
		default:
			total += *mean * float64(missing)
		}
	}
	p.forecasted = true
	line := fmt.Sprintf("Estimated cost: about %s in all, going by %s", report.USD(total), text.Count(p.costed, "attempt"))
	if len(unknown) > 0 {
		line += fmt.Sprintf(", and leaving out %s, whose cost is unknown", text.List(unknown, len(unknown)))
	}
	if maxCost > 0 && total > maxCost {
		line += fmt.Sprintf(". That is above --max-total-cost %g, which would cut the eval short", maxCost)
	}
	fmt.Fprintln(p.out, line+".")
}
