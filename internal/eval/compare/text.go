package compare

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/eval/stats"
)

// maxListed is how many tasks the text names for each side. JSON has them all.
const maxListed = 30

// WriteText writes the comparison for people, with its conclusion last.
func (c Comparison) WriteText(w io.Writer) error {
	var page bytes.Buffer
	fmt.Fprintf(&page, "Paired on %s: both solved %d, only A %d, only B %d, neither %d.\n", text.Count(c.Tasks, "task"), c.Both, c.OnlyA, c.OnlyB, c.Neither)
	row := func(title string, cell func(Side) string) []string { return []string{title, cell(c.A), cell(c.B)} }
	rows := [][]string{
		{"", "A: " + c.A.Name, "B: " + c.B.Name},
		row("model", func(s Side) string { return s.Label }),
		row("pass@1", func(s Side) string { return fmt.Sprintf("%s (%d)", report.Show(s.PassAt1, report.Percent), s.Passed) }),
		row("95% interval", func(s Side) string { return report.Show(s.CI95, report.Range) }),
		row("cost per solved task", Side.CostPerSolved),
		row("tokens per attempt", func(s Side) string { return report.Show(s.MeanTokens, report.Tokens.Short) }),
		row("false ok", func(s Side) string { return strconv.Itoa(s.FalseOK) }),
		row("latency p50", func(s Side) string { return report.Show(s.LatencyP50MS, report.Latency) }),
		row("latency p95", func(s Side) string { return report.Show(s.LatencyP95MS, report.Latency) }),
	}
	if all := c.AllSamples; all != nil {
		rows = slices.Insert(rows, 4, []string{"all samples", report.Percent(all.RateA), report.Percent(all.RateB)})
	}
	report.Table(&page, rows)
	page.WriteString("\n")
	if c.OnlyA > 0 {
		fmt.Fprintf(&page, "Only A solved: %s\n", text.List(c.A.Alone, maxListed))
	}
	if c.OnlyB > 0 {
		fmt.Fprintf(&page, "Only B solved: %s\n", text.List(c.B.Alone, maxListed))
	}
	for _, warning := range c.Warnings {
		fmt.Fprintf(&page, "warning: %s\n", warning)
	}
	if c.OnlyA+c.OnlyB+len(c.Warnings) > 0 {
		page.WriteString("\n")
	}
	fmt.Fprintf(&page, "%s\n%s\n", strings.Join(c.Evidence("A", "B"), "\n"), c.Conclusion("A", "B"))
	_, err := io.WriteString(w, text.Clean(page.String()))
	return err
}

// Evidence states the difference and its uncertainty, calling the sides a and b.
func (c Comparison) Evidence(a, b string) []string {
	gap := func(difference float64, bounds stats.Interval) string {
		return fmt.Sprintf("%+.1f points, 95%% interval %+.1f to %+.1f", 100*difference, 100*bounds[0], 100*bounds[1])
	}
	sentences := []string{fmt.Sprintf("%s minus %s: %s; exact McNemar %s.", b, a, gap(c.Difference, c.CI95), showP(c.PValue))}
	if all := c.AllSamples; all != nil {
		sentences = append(sentences, fmt.Sprintf("That is of first attempts. Of all samples: %s; paired permutation %s.", gap(all.Difference, all.CI95), showP(all.PValue)))
	}
	if c.Adjusted != nil {
		sentences = append(sentences, fmt.Sprintf("As one of %d comparisons: %s.", c.Adjusted.Comparisons, showP(c.Adjusted.PValue)))
	}
	return sentences
}

func showP(pValue float64) string {
	if pValue < 0.001 {
		return "p < 0.001"
	}
	return fmt.Sprintf("p = %.3f", pValue)
}

// Conclusion states the decision, calling the sides a and b.
func (c Comparison) Conclusion(a, b string) string {
	switch {
	case c.Decision() == ABetter:
		return fmt.Sprintf("%s solves more than %s, by more than chance explains.", a, b)
	case c.Decision() == BBetter:
		return fmt.Sprintf("%s solves more than %s, by more than chance explains.", b, a)
	case c.AllSamples != nil || c.Verdict != TooClose:
		return "This is too close to call."
	case c.TasksNeeded != nil:
		return fmt.Sprintf("This is too close to call. If the gap is real, about %d tasks would settle it.", *c.TasksNeeded)
	}
	return "This is too close to call: both solved as many tasks, so there is no gap to size a larger suite by."
}
