package eval

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/compare"
	"github.com/helixcoder/helix/internal/eval/report"
)

// contestFile lies in a contest's --out folder, beside a folder for each variant.
const contestFile = "contest.json"

type contestIndex struct {
	Version  int      `json:"version"`
	Variants []string `json:"variants"`
}

// checkContestFolder refuses a folder that is in other use. Its content is kept
// from the attempts, so it must hold nothing of the project.
func checkContestFolder(dir, workspace string) error {
	dir = disk.Resolve(dir)
	entries, _ := os.ReadDir(dir)
	isOther := func(entry os.DirEntry) bool { return !exists(filepath.Join(dir, entry.Name(), markFile)) }
	switch {
	case disk.Within(dir, workspace):
		return fmt.Errorf("%s holds the workspace: give a folder of its own", dir)
	case exists(filepath.Join(dir, markFile)):
		return fmt.Errorf("%s holds an eval with no variants: give another folder", dir)
	case disk.Within(workspace, dir) && !exists(filepath.Join(dir, contestFile)) && slices.ContainsFunc(entries, isOther):
		return fmt.Errorf("%s holds files that no eval wrote: give a new or empty folder", dir)
	}
	return nil
}

func exists(file string) bool {
	_, err := os.Stat(file)
	return err == nil
}

func saveContest(dir string, variants []config.Spec) error {
	index := contestIndex{Version: report.Version}
	for _, variant := range variants {
		index.Variants = append(index.Variants, variant.Name)
	}
	data, err := json.Marshal(index)
	if err != nil {
		return err
	}
	return disk.Replace(filepath.Join(dir, contestFile), append(data, '\n'), 0o600)
}

// Load reads the reports at path: one for each variant if it is a contest's --out
// folder, and otherwise what [report.Load] finds there.
func Load(path string) (reports []report.Named, err error) {
	var index contestIndex
	file := filepath.Join(path, contestFile)
	if !exists(file) {
		r, err := report.Load(path)
		return []report.Named{r}, err
	}
	_, err = jsonfile.Read(file, 1<<20, &index)
	switch {
	case index.Version > report.Version:
		return nil, fmt.Errorf("%s is of version %d, and this Helix reads up to %d: upgrade Helix", file, index.Version, report.Version)
	case err != nil:
		return nil, err
	case len(index.Variants) == 0:
		return nil, fmt.Errorf("%s names no variant: run the contest again", file)
	}
	for _, name := range index.Variants {
		r, err := report.Load(filepath.Join(path, folderName(name)))
		if err != nil {
			return nil, err
		}
		r.Name = name
		reports = append(reports, r)
	}
	return reports, nil
}

// Contest is the reports of several variants, and how each compares with the first.
type Contest struct {
	Version     int                  `json:"version"`
	Variants    []report.Report      `json:"variants"`
	Comparisons []compare.Comparison `json:"comparisons"`
	Warnings    []string             `json:"warnings,omitempty"`
}

// NewContest compares the reports.
func NewContest(reports []report.Named) Contest {
	c := Contest{Version: report.Version, Comparisons: []compare.Comparison{}}
	for _, r := range reports {
		c.Variants = append(c.Variants, r.Report)
		c.Warnings = append(c.Warnings, r.Doubts()...)
	}
	for i, match := range compare.WithFirst(reports) {
		if match.Err != nil {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s has no task in common with %s yet", reports[i+1].Name, reports[0].Name))
			continue
		}
		c.Comparisons = append(c.Comparisons, match.Comparison)
	}
	return c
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
	first, all := "not run", "not run"
	if len(r.Tasks) > 0 {
		first = fmt.Sprintf("%s (%d of %d)", report.Show(s.PassAt1, report.Percent), s.Passed, s.Tasks)
		all = report.Percent(report.MeanRate(r.Tasks))
	}
	return []string{
		s.Variant, first, all, strconv.Itoa(s.FalseOK), s.CostPerSolved(),
		report.Show(s.MeanTokens, report.Tokens.Short), report.Show(s.LatencyP50MS, report.Latency), s.Label(),
	}
}
