package eval

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/report"
)

// progress writes a line for each finished attempt, which suits a terminal and
// a CI log alike.
type progress struct {
	out        io.Writer
	plan       *Plan
	start      time.Time
	jobs       int
	made, left int
}

func newProgress(out io.Writer, plan *Plan, todo, jobs int) *progress {
	line := fmt.Sprintf("%s on %s", text.Count(plan.Len(), "attempt"), plan.About.Label())
	if kept := plan.Len() - todo; kept > 0 {
		line += fmt.Sprintf("; %d already finished", kept)
	}
	if jobs > 1 && todo > 1 {
		line += fmt.Sprintf("; %d at a time", jobs)
	}
	fmt.Fprintln(out, text.Clean(line))
	return &progress{out: out, plan: plan, start: time.Now(), jobs: jobs, left: todo}
}

func (p *progress) add(n int, record report.Attempt, spent float64) {
	p.made++
	p.left--
	task, sample := p.plan.at(n)
	total := strconv.Itoa(p.plan.Len())
	line := fmt.Sprintf("[%*d/%s] %-5s %s", len(total), p.plan.Len()-p.left, total, record.Outcome(), task.ID)
	if p.plan.About.Samples > 1 {
		line += fmt.Sprintf(" (sample %d)", sample)
	}
	if record.LatencyMS != nil {
		line += " · " + record.Time()
	}
	if spent > 0 {
		line += " · " + report.USD(spent) + " so far"
	}
	if left := p.estimate(); left >= time.Second {
		line += fmt.Sprintf(" · about %s left", left.Round(time.Second))
	}
	if record.Error {
		line += " · " + record.Reason
	}
	fmt.Fprintln(p.out, line)
}

// estimate counts in rounds, since attempts that run together end together.
func (p *progress) estimate() time.Duration {
	rounds := func(attempts int) time.Duration { return time.Duration((attempts + p.jobs - 1) / p.jobs) }
	return time.Since(p.start) / rounds(p.made) * rounds(p.left)
}
