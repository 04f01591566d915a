package report

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/stats"
)

const notMeasured = "not measured"

// WriteText writes the report for people: a row for each task, then the figures.
func (r Report) WriteText(w io.Writer) error {
	s := r.Summary
	var page bytes.Buffer
	if s.Variant != "" {
		page.WriteString(s.Variant + ": ")
	}
	fmt.Fprintf(&page, "%s on %s\n", s.Suite, s.Label())
	if s.Demo {
		page.WriteString("This is the offline demo host: it measures no model. Pass --workspace and --suite for a real eval.\n")
	}
	if len(r.Tasks) > 0 {
		rows := [][]string{{"RESULT", "TASK", "STATUS", "COST", "TIME", "WHY NOT"}}
		for _, task := range r.Tasks {
			rows = append(rows, task.row())
		}
		Table(&page, rows)
	}
	Table(&page, s.rows())
	if len(s.Warnings) > 0 || s.Incomplete {
		page.WriteString("\n")
	}
	for _, warning := range s.Warnings {
		fmt.Fprintf(&page, "warning: %s\n", warning)
	}
	if s.Incomplete {
		fmt.Fprintf(&page, "incomplete: %s\n", s.Stopped)
	}
	_, err := io.WriteString(w, text.Clean(page.String()))
	return err
}

// Label names what was measured.
func (a About) Label() string {
	label := strings.Trim(a.Provider+"/"+a.Model, "/")
	switch {
	case a.Demo:
		label = "the demo host"
	case a.Agent != "" && a.Model == "":
		label = text.Line(a.Agent, 60)
	case a.Agent != "":
		label = text.Line(a.Agent, 60) + " with " + label
	}
	var notes []string
	if a.Effort != "" {
		notes = append(notes, a.Effort+" effort")
	}
	if a.Instructions != "" {
		notes = append(notes, a.Instructions)
	}
	if a.Agent == "" && len(a.Options.Escalate) > 0 {
		notes = append(notes, "then "+strings.Join(a.Options.Escalate, ", then "))
	}
	if len(notes) == 0 {
		return label
	}
	return fmt.Sprintf("%s (%s)", label, strings.Join(notes, ", "))
}

// Short gives the tokens that went in, cached ones included, and came out.
func (t Tokens) Short() string {
	return fmt.Sprintf("%s in, %s out", humanCount(t.Total()-t.Output), humanCount(t.Output))
}

func humanCount(n int64) string {
	switch {
	case n >= 999_950:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	case n >= 1000:
		return fmt.Sprintf("%.1fk", float64(n)/1e3)
	}
	return strconv.FormatInt(n, 10)
}

// Outcome is "pass", "fail" or "error".
func (a Attempt) Outcome() string {
	switch {
	case a.Passed:
		return "pass"
	case a.Error:
		return "error"
	}
	return "fail"
}

// Cost formats what the attempt cost.
func (a Attempt) Cost() string {
	switch {
	case a.Unpriced:
		return "unpriced"
	case a.CostUSD == nil:
		return "-"
	}
	return USD(*a.CostUSD)
}

// Time formats how long its run took.
func (a Attempt) Time() string {
	if a.LatencyMS == nil {
		return "-"
	}
	return Latency(*a.LatencyMS)
}

// row shows the first attempt, and the first reason for a failure among all.
func (t Task) row() []string {
	first := t.Attempts[0]
	result, reason := first.Outcome(), ""
	if len(t.Attempts) > 1 {
		result += fmt.Sprintf(" %d/%d", t.Passes(), len(t.Attempts))
	}
	if i := slices.IndexFunc(t.Attempts, func(a Attempt) bool { return !a.Passed }); i >= 0 {
		reason = t.Attempts[i].Reason
		if i > 0 {
			reason = fmt.Sprintf("sample %d: %s", i+1, reason)
		}
	}
	return []string{result, t.ID, string(first.Status), first.Cost(), first.Time(), reason}
}

func (s Summary) rows() [][]string {
	rate := notMeasured
	if s.PassAt1 != nil && s.CI95 != nil {
		rate = fmt.Sprintf("%s (%d of %d), 95%% interval %s", Percent(*s.PassAt1), s.Passed, s.Tasks, Range(*s.CI95))
	}
	rows := [][]string{{"pass@1", rate}}
	for _, k := range slices.Sorted(maps.Keys(s.PassAtK)) {
		rows = append(rows, []string{"pass@" + k, Percent(s.PassAtK[k])})
	}
	cost, latency, context := notMeasured, notMeasured, notMeasured
	if s.Unpriced {
		cost = "unpriced: give the model's price with --prices"
	} else if s.MeanCostUSD != nil {
		cost = fmt.Sprintf("%s per attempt, %s in all", USD(*s.MeanCostUSD), Show(s.TotalCostUSD, USD))
		if s.CostPerSolvedUSD != nil {
			cost += ", " + USD(*s.CostPerSolvedUSD) + " per solved task"
		}
	}
	if s.LatencyP50MS != nil {
		latency = fmt.Sprintf("p50 %s, p95 %s", Latency(*s.LatencyP50MS), Show(s.LatencyP95MS, Latency))
	}
	if s.ContextRecall != nil {
		context = fmt.Sprintf("precision %s, recall %s", Show(s.ContextPrecision, Percent), Percent(*s.ContextRecall))
	}
	edits := Show(s.EditsToGreen, func(n float64) string { return strconv.FormatFloat(n, 'f', 1, 64) })
	rows = append(rows, []string{"cost", cost}, []string{"latency", latency}, []string{"edits to green", edits}, []string{"context", context})
	if s.MeanTokens != nil {
		rows = append(rows, []string{"tokens", s.MeanTokens.Short() + " per attempt"})
	}
	if s.FalseOK > 0 {
		rows = append(rows, []string{"false ok", text.Count(s.FalseOK, "attempt") + " ended ok, and failed the grader"})
	}
	if s.Errors > 0 {
		rows = append(rows, []string{"errors", text.Count(s.Errors, "attempt") + " lost to provider or set-up faults, counted as not passed"})
	}
	if s.Skipped > 0 {
		rows = append(rows, []string{"skipped", text.Count(s.Skipped, "task") + " beyond --max-tasks"})
	}
	if s.NotRun > 0 {
		rows = append(rows, []string{"not run", text.Count(s.NotRun, "task") + ", left out of these figures"})
	}
	return rows
}

// Table writes an empty line, then aligned rows.
func Table(page *bytes.Buffer, rows [][]string) {
	var aligned strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i := range row {
			row[i] = text.Line(row[i], 300)
		}
		fmt.Fprintln(w, strings.Join(row, "\t"))
	}
	_ = w.Flush() // into memory
	page.WriteString("\n")
	for line := range strings.Lines(aligned.String()) {
		page.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
}

// Show formats a figure, or says that it was not measured.
func Show[T any](value *T, format func(T) string) string {
	if value == nil {
		return notMeasured
	}
	return format(*value)
}

// Percent formats a rate.
func Percent(rate float64) string { return fmt.Sprintf("%.1f%%", 100*rate) }

// USD formats a known cost.
func USD(usd float64) string { return text.USD(usd, true) }

// Latency formats milliseconds with the precision that suits them.
func Latency(ms int64) string {
	d := time.Duration(ms) * time.Millisecond
	switch {
	case d >= time.Minute:
		d = d.Round(time.Second)
	case d >= time.Second:
		d = d.Round(100 * time.Millisecond)
	}
	return d.String()
}

// Range formats an interval of rates.
func Range(rates stats.Interval) string { return Percent(rates[0]) + " to " + Percent(rates[1]) }

// CostPerSolved formats that figure, or says why there is none.
func (f Figures) CostPerSolved() string {
	switch {
	case f.Unpriced:
		return "unpriced"
	case f.CostPerSolvedUSD == nil && f.TotalCostUSD != nil:
		return "none solved"
	}
	return Show(f.CostPerSolvedUSD, USD)
}
