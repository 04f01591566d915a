package cli

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/eval"
	"github.com/helixcoder/helix/internal/eval/compare"
	"github.com/helixcoder/helix/internal/eval/page"
	"github.com/helixcoder/helix/internal/eval/report"
)

func (a *app) evalCompareCommand() *cobra.Command {
	var asJSON, gate bool
	var html string
	cmd := &cobra.Command{
		Use:   "compare [flags] A B",
		Short: "Say whether two evals differ by more than chance",
		Long:  "Compare two evals, task by task. Each is an --out folder, a variant's folder in one,\nor a file of what --json printed.",
		Args:  cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			reports, err := a.loadReports(args)
			if err != nil {
				return err
			}
			if len(reports) > 2 {
				return usage("a contest has several evals: compare two, as OUT/NAME, or show all with `helix eval report`")
			}
			c, err := compare.Reports(reports[0], reports[1])
			if err != nil {
				return usageError{err}
			}
			if html != "" {
				if err := a.savePage(html, reports); err != nil {
					return err
				}
			}
			err = a.printFindings(c, asJSON, c.Warnings)
			switch {
			case err != nil || !gate:
				return err
			case c.Decision() == compare.ABetter:
				return fmt.Errorf("%s is a significant regression from %s", c.B.Name, c.A.Name)
			case reports[1].Summary.Incomplete:
				return fmt.Errorf("%s is incomplete, so it cannot rule out a regression: finish it first", c.B.Name)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the comparison as one line of JSON")
	cmd.Flags().BoolVar(&gate, "fail-on-regression", false, "exit with 1 if B is significantly worse than A, or incomplete")
	cmd.Flags().StringVar(&html, "html", "", "also write both evals to this `file` as a web page")
	return cmd
}

func (a *app) evalReportCommand() *cobra.Command {
	var html string
	cmd := &cobra.Command{
		Use:   "report [flags] EVAL...",
		Short: "Show finished evals again, or as one web page",
		Long:  "Show finished evals. Each is an --out folder, or a file of what --json printed.\nA contest must be given as its folder.",
		Args:  cobra.RangeArgs(1, page.MaxRuns),
		RunE: func(_ *cobra.Command, args []string) error {
			reports, err := a.loadReports(args)
			if err != nil {
				return err
			}
			if html != "" {
				return a.savePage(html, reports)
			}
			for i, r := range reports {
				if i > 0 {
					a.printf("\n")
				}
				err = errors.Join(err, r.WriteText(a.stdout))
			}
			if isContest := len(args) == 1 && len(reports) > 1; isContest {
				a.printf("\n")
				err = errors.Join(err, compare.NewContest(reports).WriteText(a.stdout))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&html, "html", "", "write them to this `file` as one web page, with each transcript and diff")
	return cmd
}

func (a *app) loadReports(paths []string) (reports []report.Named, err error) {
	for _, path := range paths {
		found, err := eval.Load(a.env.Abs(path))
		if err != nil {
			return nil, usageError{err}
		}
		if len(found) == 1 {
			found[0].Name = filepath.Clean(path)
		}
		reports = append(reports, found...)
	}
	return reports, nil
}

func (a *app) savePage(path string, reports []report.Named) error {
	machine := a.machine()
	file, err := machine.Create("--html", path)
	if err != nil {
		return usageError{err}
	}
	return errors.Join(machine.WritePage(file, reports...), file.Close())
}
