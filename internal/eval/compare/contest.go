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

// Contest is the reports of several variants, and how each compares with the first.
type Contest struct {
	Version     int             `json:"version"`
	Variants    []report.Report `json:"variants"`
	Comparisons []Comparison    `json:"comparisons"`
	Warnings    []string        `json:"warnings,omitempty"`
}

// NewContest compares the reports.
func NewContest(reports []report.Named) Contest {
	c := Contest{Version: report.Version, Comparisons: []Comparison{}}
	var pValues []float64
	for place, r := range reports {
		c.Variants = append(c.Variants, r.Report)
		c.warn(r.Doubts()...)
		if place == 0 || len(r.Tasks) == 0 || len(reports[0].Tasks) == 0 {
			continue
		}
		match, err := Reports(reports[0], r)
		if err != nil {
			c.warn(err.Error())
			continue
		}
		match.Place = place
		c.Comparisons = append(c.Comparisons, match)
		c.warn(match.Warnings...)
		p, _ := match.fullestTest()
		pValues = append(pValues, p)
	}
	if len(pValues) > 1 {
		for i, p := range stats.Holm(pValues) {
			_, difference := c.Comparisons[i].fullestTest()
			c.Comparisons[i].Adjusted = &Adjusted{len(pValues), p, decide(p, difference)}
		}
	}
	return c
}

func (c *Contest) warn(warnings ...string) {
	for _, warning := range warnings {
		if !slices.Contains(c.Warnings, warning) {
			c.Warnings = append(c.Warnings, warning)
		}
	}
}

// WriteText writes a row for each variant, and then the conclusions.
func (c Contest) WriteText(w io.Writer) error {
	var page bytes.Buffer
	first := c.Variants[0].Summary
	fmt.Fprintf(&page, "%s on %s\n", first.Suite, text.Count(len(c.Variants), "variant"))
	rows := [][]string{{"VARIANT", "PASS@1", "ALL SAMPLES", "FALSE OK", "PER SOLVED", "TOKENS", "P50", "AGENT AND MODEL"}}
	for _, r := range c.Variants {
		rows = append(rows, contestRow(r))
	}
	if first.Samples == 1 {
		for i, row := range rows {
			rows[i] = slices.Delete(row, 2, 3)
		}
	}
	report.Table(&page, rows)
	if len(c.Warnings) > 0 {
		fmt.Fprintf(&page, "\nwarning: %s\n", strings.Join(c.Warnings, "\nwarning: "))
	}
	for _, match := range c.Comparisons {
		a, b := match.A.Name, match.B.Name
		fmt.Fprintf(&page, "\n%s against %s, on %s: %s\n", b, a, text.Count(match.Tasks, "task"), match.Conclusion(a, b))
		fmt.Fprintf(&page, "  %s\n", strings.Join(match.Evidence(a, b), "\n  "))
	}
	_, err := io.WriteString(w, text.Clean(page.String()))
	return err
}

func contestRow(r report.Report) []string {
	s := r.Summary
	first, all := "not run", "not run" // the pass rates of first attempts, and of all
	if len(r.Tasks) > 0 {
		first = fmt.Sprintf("%s (%d of %d)", report.Show(s.PassAt1, report.Percent), s.Passed, s.Tasks)
		all = report.Percent(report.MeanRate(r.Tasks))
	}
	return []string{
		s.Variant, first, all, strconv.Itoa(s.FalseOK), s.CostPerSolved(),
		report.Show(s.MeanTokens, report.Tokens.Short), report.Show(s.LatencyP50MS, report.Latency), s.Label(),
	}
}
