package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/eval"
	"github.com/helixcoder/helix/internal/eval/compare"
	"github.com/helixcoder/helix/internal/eval/outside"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/workbench/demo"
)

// evalFlags say what to run, and what to write about it.
type evalFlags struct {
	agentFlags
	request     eval.Request
	agent       string
	variants    []string
	modelsGiven int
	minPass     float64
	gated, json bool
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
  helix eval compare ../opus ../sonnet
  helix eval --suite ../suite.json --workspace . --autonomy --allow-net --out ../contest \
    --variant agent=helix --variant agent=claude --variant agent=codex`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.check(cmd, a.env); err != nil {
				return err
			}
			return a.evaluate(cmd.Context(), &flags, nil)
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&flags.request.Isolate, "isolate", false, "reset the workspace to HEAD before each attempt; uncommitted work is saved first")
	cmd.AddCommand(a.evalMineCommand(), a.evalImportCommand(), a.evalCheckCommand(), a.evalRewriteCommand(), a.evalCompareCommand(), a.evalReportCommand())
	return cmd
}

func (f *evalFlags) register(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.request.Suite, "suite", "", "the JSON `file` of tasks (default: a demo suite)")
	f.agentFlags.register(cmd, "the repository that the tasks are about (default: an offline demo)")
	watch(cmd, "model", func() error {
		f.modelsGiven++
		return nil
	})
	set.StringArrayVar(&f.variants, "variant", nil, "run this `spec` too, and compare it with the first: name=,agent=,provider=,model=,effort=,instructions=")
	set.StringVar(&f.agent, "agent", "", "have another agent make the attempts: "+strings.Join(outside.Presets(), ", "))
	set.StringVar(&f.request.Agent.Command, "agent-cmd", "", "have this `command` make the attempts; it gets the prompt on stdin")
	_ = cmd.RegisterFlagCompletionFunc("agent", cobra.FixedCompletions(outside.Presets(), cobra.ShellCompDirectiveNoFileComp))
	set.IntVar(&f.request.MaxTasks, "max-tasks", 0, "run only the first `N` tasks")
	countFlag(cmd, &f.request.Samples, "samples", 1, eval.MaxSamples, fmt.Sprintf("attempts at each task, 1 to %d", eval.MaxSamples))
	countFlag(cmd, &f.request.Jobs, "jobs", 0, eval.MaxJobs, "give each attempt a private copy, and run `N` at a time")
	set.Float64Var(&f.request.MaxTotalCost, "max-total-cost", 0, "start no attempt once the suite has cost this many `USD`")
	set.Float64Var(&f.minPass, "min-pass", 0, "exit with 1 if pass@1 is below this `rate`, from 0 to 1")
	set.StringVar(&f.request.Out, "out", "", "keep every attempt and the report in this `folder`; give it again to resume")
	set.BoolVar(&f.json, "json", false, "print the report as one line of JSON")
	set.StringVar(&f.request.JUnit, "junit", "", "also write the report to this `file` as JUnit XML")
	set.StringVar(&f.request.HTML, "html", "", "also write the report to this `file` as a web page")
	set.StringVar(&f.request.Predictions, "predictions", "", "also write the patches to this `file` as SWE-bench predictions")
}

// watchedValue is a flag's value that calls afterSet each time that it is given.
type watchedValue struct {
	pflag.Value
	afterSet func() error
}

func (v watchedValue) Set(value string) error {
	if err := v.Value.Set(value); err != nil {
		return err
	}
	return v.afterSet()
}

func watch(cmd *cobra.Command, name string, afterSet func() error) {
	flag := cmd.Flags().Lookup(name)
	flag.Value = watchedValue{flag.Value, afterSet}
}

// countFlag adds a flag that takes a number from 1 to most.
func countFlag(cmd *cobra.Command, count *int, name string, byDefault, most int, help string) {
	cmd.Flags().IntVar(count, name, byDefault, help)
	watch(cmd, name, func() error {
		if *count < 1 || *count > most {
			return fmt.Errorf("it must be from 1 to %d", most)
		}
		return nil
	})
}

// check finds bad usage, and completes the request.
func (f *evalFlags) check(cmd *cobra.Command, env *config.Env) (err error) {
	given := cmd.Flags().Changed
	f.gated = given("min-pass")
	switch {
	case !(f.minPass >= 0 && f.minPass <= 1):
		return usage("--min-pass must be a rate from 0 to 1, such as 0.8")
	case given("max-total-cost") && !(f.request.MaxTotalCost > 0 && f.request.MaxTotalCost < math.Inf(1)):
		return usage("--max-total-cost must be an amount above 0")
	case given("max-tasks") && f.request.MaxTasks < 1:
		return usage("--max-tasks must be 1 or more")
	case given("agent") && given("agent-cmd"):
		return usage("give --agent or --agent-cmd, not both")
	case given("predictions") && len(f.variants) > 1:
		return usage("--predictions is of one eval: once the contest is done, run it again with only the --variant that you want")
	}
	if given("agent") {
		if f.request.Agent, err = outside.Named(f.agent); err != nil {
			return usage("--agent: %w", err)
		}
	}
	if f.request.Variants, err = eval.ParseVariants(f.variants); err != nil {
		return usageError{err}
	}
	files := f.request.Files()
	for i, file := range files {
		if slices.ContainsFunc(files[:i], func(other string) bool { return env.Abs(other) == env.Abs(file) }) {
			return usage("%s is given for two options, so one would overwrite the other", file)
		}
	}
	return nil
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

// machine is this process, as an eval sees it.
func (a *app) machine() eval.Machine {
	connect := func(env *config.Env, isDemo bool) *client.Client {
		a.env = env
		if isDemo {
			return a.connect(engine.Config{Script: demo.Model})
		}
		return a.connect(engine.Config{})
	}
	streams := []io.Writer{a.stdout.direct, a.stderr.direct}
	return eval.Machine{Env: a.env, Connect: connect, Warn: a.warn, Stderr: a.stderr, Streams: streams}
}

// evaluate runs an eval on this machine or, given a queue, on its workers.
func (a *app) evaluate(ctx context.Context, flags *evalFlags, queue Queue) (err error) {
	request := flags.request
	if request.Options, err = flags.options(a.env); err != nil {
		return err
	}
	if flags.modelsGiven > 1 {
		a.warn(fmt.Sprintf("--model is given %d times, and only the last, %s, counts: to compare models, give --variant model=NAME for each", flags.modelsGiven, flags.Model))
	}
	e := eval.New(a.machine(), request)
	defer e.Close()
	if queue == nil {
		err = e.Prepare(ctx)
	} else {
		err = e.PrepareFleet(ctx, queue)
	}
	if err != nil {
		return asUsage(err)
	}
	reports := e.Run(ctx)
	if err := errors.Join(e.Write(reports), a.printReports(reports, flags)); err != nil {
		return err
	}
	if slices.ContainsFunc(reports, func(r report.Named) bool { return !r.Meets(flags.minPass) }) {
		return errFailed
	}
	return nil
}

func (a *app) printReports(reports []report.Named, flags *evalFlags) (err error) {
	if !flags.json {
		fmt.Fprintln(a.stderr)
	}
	if len(flags.variants) > 0 {
		contest := compare.NewContest(reports)
		err = a.printFindings(contest, flags.json, contest.Warnings)
	} else {
		s := reports[0].Summary
		if s.Incomplete {
			s.Warnings = append(s.Warnings, "the eval is incomplete: "+s.Stopped)
		}
		err = a.printFindings(reports[0].Report, flags.json, s.Warnings)
	}
	if flags.gated && !flags.json {
		a.printf("\n")
		for _, r := range reports {
			if r.Summary.Variant != "" {
				a.printf("%s: ", r.Summary.Variant)
			}
			a.printf("%s\n", gateLine(r.Report, flags.minPass))
		}
	}
	unfinished := func(r report.Named) bool { return r.Summary.Incomplete || r.Summary.Errors > 0 }
	if out := flags.request.Out; out != "" && slices.ContainsFunc(reports, unfinished) {
		fmt.Fprintf(a.stderr, "Finished attempts are in %s. Run the same command again to make the rest.\n", text.Clean(out))
	}
	return err
}

// findings are a report, a comparison or a contest.
type findings interface{ WriteText(io.Writer) error }

// printFindings repeats the warnings on stderr if it prints JSON, where nobody would see them.
func (a *app) printFindings(f findings, asJSON bool, warnings []string) error {
	if !asJSON {
		return f.WriteText(a.stdout)
	}
	a.warn(warnings...)
	return json.NewEncoder(a.stdout).Encode(f)
}

func gateLine(r report.Report, minPass float64) string {
	rate := report.Show(r.Summary.PassAt1, report.Percent)
	switch {
	case r.Meets(minPass):
		return fmt.Sprintf("gate passed: pass@1 of %s meets --min-pass %g", rate, minPass)
	case r.Summary.Incomplete:
		return "gate failed: the eval is incomplete"
	}
	return fmt.Sprintf("gate failed: pass@1 of %s is below --min-pass %g", rate, minPass)
}
