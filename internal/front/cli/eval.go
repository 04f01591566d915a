package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/report"
)

// evalFlags say what to run, and what to write about it.
type evalFlags struct {
	agentFlags
	settings                 eval.Settings
	suite, out               string
	junit, html, predictions string
	minPass, maxTotalCost    float64
	gated, json              bool
}

func (a *app) evalCommand() *cobra.Command {
	var flags evalFlags
	cmd := &cobra.Command{
		Use:   "eval [flags]",
		Short: "Measure a model on a suite of tasks",
		Long: `Measure a model on a suite of tasks: pass rate, cost and latency.
Exits with 1 if pass@1 is below --min-pass or the eval was cut short, and 2 on bad usage.`,
		Example: `  helix eval                                     # an offline demo
  helix eval mine --workspace . > ../suite.json  # tasks from git history
  helix eval --suite ../suite.json --workspace . --autonomy --jobs 4 --out ../opus
  helix eval compare ../opus ../sonnet`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.check(cmd, a.env); err != nil {
				return err
			}
			return a.eval(cmd.Context(), &flags)
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&flags.settings.Isolate, "isolate", false, "reset the workspace to HEAD before each attempt; uncommitted work is saved first")
	cmd.AddCommand(a.evalMineCommand(), a.evalImportCommand(), a.evalCheckCommand(), a.evalCompareCommand(), a.evalReportCommand())
	return cmd
}

func (f *evalFlags) register(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.suite, "suite", "", "the JSON `file` of tasks (default: a demo suite)")
	f.agentFlags.register(cmd, "the repository that the tasks are about (default: an offline demo)")
	set.IntVar(&f.settings.MaxTasks, "max-tasks", 0, "run only the first `N` tasks")
	set.IntVar(&f.settings.Samples, "samples", 1, fmt.Sprintf("attempts at each task, 1 to %d", eval.MaxSamples))
	set.IntVar(&f.settings.Jobs, "jobs", 0, "give each attempt a private copy, and run `N` at a time")
	set.Float64Var(&f.maxTotalCost, "max-total-cost", 0, "start no attempt once the suite has cost this many `USD`")
	set.Float64Var(&f.minPass, "min-pass", 0, "exit with 1 if pass@1 is below this `rate`, from 0 to 1")
	set.StringVar(&f.out, "out", "", "keep every attempt and the report in this `folder`; give it again to resume")
	set.BoolVar(&f.json, "json", false, "print the report as one line of JSON")
	set.StringVar(&f.junit, "junit", "", "also write the report to this `file` as JUnit XML")
	set.StringVar(&f.html, "html", "", "also write the report to this `file` as a web page")
	set.StringVar(&f.predictions, "predictions", "", "also write the patches to this `file` as SWE-bench predictions")
}

func (f *evalFlags) check(cmd *cobra.Command, env *config.Env) error {
	given := cmd.Flags().Changed
	switch f.gated = given("min-pass"); {
	case !(f.minPass >= 0 && f.minPass <= 1):
		return usage("--min-pass must be a rate from 0 to 1, such as 0.8")
	case given("max-total-cost") && !(f.maxTotalCost > 0 && f.maxTotalCost < math.Inf(1)):
		return usage("--max-total-cost must be an amount above 0")
	case given("jobs") && f.settings.Jobs == 0:
		return usage("--jobs must be from 1 to %d", eval.MaxJobs)
	case given("max-tasks") && f.settings.MaxTasks == 0:
		return usage("--max-tasks must be 1 or more")
	}
	files := slices.DeleteFunc([]string{f.suite, f.out, f.junit, f.html, f.predictions}, func(file string) bool { return file == "" })
	for i, file := range files {
		if slices.ContainsFunc(files[:i], func(other string) bool { return env.Abs(other) == env.Abs(file) }) {
			return usage("%s is given for two options, so one would overwrite the other", file)
		}
	}
	return asUsage(f.settings.Check())
}

// asUsage makes an error end with exit code 2, unless the user interrupted.
func asUsage(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, context.Canceled):
		return errFailed
	}
	return usageError{err}
}

func (a *app) eval(ctx context.Context, flags *evalFlags) error {
	e := &evaluation{app: a, flags: flags}
	defer e.close()
	if err := e.prepare(ctx); err != nil {
		return asUsage(err)
	}
	run := e.host.Run
	if e.start != nil {
		ref, err := e.start.Save(ctx)
		if err != nil {
			return asUsage(fmt.Errorf("--isolate could not save uncommitted work, and changed nothing: %w", err))
		}
		if ref != "" {
			a.warn("uncommitted work was saved before the reset. To set the last attempt's edits aside and get it back, run: git stash && git stash apply " + ref)
		}
		run = func(ctx context.Context, job attempt.Job) (attempt.Result, error) {
			if job.InPlace {
				if err := e.start.Reset(ctx); err != nil {
					return attempt.Result{}, fmt.Errorf("the workspace could not be reset: %w", err)
				}
			}
			return e.host.Run(ctx, job)
		}
	}
	runner := eval.Runner{Attempt: run, Jobs: flags.settings.Jobs, MaxCost: flags.maxTotalCost, Store: e.store, Progress: a.stderr}
	return e.finish(runner.Run(ctx, e.plan))
}

// finish writes the report in every form that was asked for, and applies the gate.
func (e *evaluation) finish(r report.Report) error {
	err := e.write(r)
	if e.flags.json {
		err = errors.Join(err, r.WriteJSON(e.stdout))
	} else {
		fmt.Fprintln(e.stderr)
		err = errors.Join(err, r.WriteText(e.stdout))
	}
	s, met := r.Summary, r.Meets(e.flags.minPass)
	if e.flags.gated && !e.flags.json {
		switch rate := report.Show(s.PassAt1, report.Percent); {
		case met:
			e.printf("\ngate passed: pass@1 of %s meets --min-pass %g\n", rate, e.flags.minPass)
		case s.Incomplete:
			e.printf("\ngate failed: the eval is incomplete\n")
		default:
			e.printf("\ngate failed: pass@1 of %s is below --min-pass %g\n", rate, e.flags.minPass)
		}
	}
	if e.flags.json {
		if e.warn(s.Warnings...); s.Incomplete {
			e.warn("the eval is incomplete: " + s.Stopped)
		}
	}
	if e.flags.out != "" && (s.Incomplete || s.Errors > 0) {
		fmt.Fprintf(e.stderr, "Finished attempts are in %s. Run the same command again to make the rest.\n", text.Clean(e.flags.out))
	}
	if err == nil && !met {
		return errFailed
	}
	return err
}
