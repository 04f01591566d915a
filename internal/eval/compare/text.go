package compare

import (
	"bytes"
	"fmt"
	"io"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/report"
)

// maxListed is how many tasks the text names for each side. JSON has them all.
const maxListed = 30

// WriteText writes the comparison for people, with its conclusion last.
func (c Comparison) WriteText(w io.Writer) error {
	var page bytes.Buffer
	fmt.Fprintf(&page, "Paired on %s: both solved %d, only A %d, only B %d, neither %d.\n", text.Count(c.Tasks, "task"), c.Both, c.OnlyA, c.OnlyB, c.Neither)
	row := func(title string, cell func(Side) string) []string { return []string{title, cell(c.A), cell(c.B)} }
	report.Table(&page, [][]string{
		{"", "A: " + c.A.Name, "B: " + c.B.Name},
		row("model", func(s Side) string { return s.Label }),
		row("pass@1", func(s Side) string { return fmt.Sprintf("%s (%d)", report.Show(s.PassAt1, report.Percent), s.Passed) }),
		row("95% interval", func(s Side) string { return report.Show(s.CI95, report.Range) }),
		row("cost per solved task", Side.CostPerSolved),
		row("latency p50", func(s Side) string { return report.Show(s.LatencyP50MS, report.Latency) }),
		row("latency p95", func(s Side) string { return report.Show(s.LatencyP95MS, report.Latency) }),
	})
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
	fmt.Fprintf(&page, "%s\n%s\n", c.Evidence("A", "B"), c.Conclusion("A", "B"))
	_, err := io.WriteString(w, text.Clean(page.String()))
	return err
}

// Evidence states the difference and its uncertainty, calling the sides a and b.
func (c Comparison) Evidence(a, b string) string {
	p := fmt.Sprintf("p = %.3f", c.PValue)
	if c.PValue < 0.001 {
		p = "p < 0.001"
	}
	return fmt.Sprintf("%s minus %s: %+.1f points, 95%% interval %+.1f to %+.1f; exact McNemar %s.", b, a, 100*c.Difference, 100*c.CI95[0], 100*c.CI95[1], p)
}

// Conclusion states the verdict, calling the sides a and b.
func (c Comparison) Conclusion(a, b string) string {
	switch {
	case c.Verdict == ABetter:
		return fmt.Sprintf("%s solves more than %s, by more than chance explains.", a, b)
	case c.Verdict == BBetter:
		return fmt.Sprintf("%s solves more than %s, by more than chance explains.", b, a)
	case c.TasksNeeded != nil:
		return fmt.Sprintf("This is too close to call. If the gap is real, about %d tasks would settle it.", *c.TasksNeeded)
	}
	return "This is too close to call: both solved as many tasks, so there is no gap to size a larger suite by."
}
