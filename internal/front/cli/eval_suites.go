package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/eval"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/importer"
	"github.com/helixcoder/helix/internal/eval/mine"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

// trialFlags are the options of the commands that run tests, but no model.
type trialFlags struct {
	agentFlags
	jobs int
}

func (f *trialFlags) register(cmd *cobra.Command) {
	f.registerWorkspace(cmd, "the repository (default: the current folder); it is only read")
	f.add(cmd, config.TrialFlags)
	reword(cmd, map[string]string{"test": "the `command` that runs the tests (default: detected)", "allow-net": "let the tests use the network"})
	countFlag(cmd, &f.jobs, "jobs", 1, eval.MaxJobs, "try `N` tasks at a time")
}

// trialHost returns a host, whose Source the caller closes, and the options of its jobs.
func (a *app) trialHost(ctx context.Context, f *trialFlags, own ...string) (*attempt.Host, protocol.Options, error) {
	o := f.Options
	o.Workspace = cmp.Or(o.Workspace, ".")
	resolved, err := a.env.ResolveFolder(o)
	if err != nil {
		return nil, o, usageError{err}
	}
	host, err := a.machine().Host(ctx, resolved.Options, own...)
	if err == nil && host.Sandbox.Notice() != "" {
		a.warn(host.Sandbox.Notice())
	}
	return host, resolved.Options, asUsage(err)
}

func (a *app) evalMineCommand() *cobra.Command {
	var flags trialFlags
	miner := mine.Miner{Log: a.stderr}
	cmd := &cobra.Command{
		Use:   "mine [flags]",
		Short: "Print a suite drawn from git history",
		Long: `Print a suite drawn from git history, newest commit first. A commit that changes
both source and tests becomes a task if, twice, its tests fail before it and pass after it.`,
		Example: "  helix eval mine --workspace . --limit 30 > ../suite.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if miner.Commits < 1 {
				return usage("--commits must be 1 or more")
			}
			if err := checkCommands(flags.Test, miner.Setup); err != nil {
				return err
			}
			if miner.Host, miner.Options, err = a.trialHost(cmd.Context(), &flags); err != nil {
				return err
			}
			defer miner.Host.Source.Close()
			if _, err := miner.Host.Source.Commit(cmd.Context(), "HEAD"); err != nil {
				return asUsage(err)
			}
			miner.Jobs = flags.jobs
			// What was found before an interruption is still worth having.
			s, err := miner.Mine(cmd.Context())
			if len(s.Tasks) > 0 {
				err = cmp.Or(s.Write(a.stdout), err)
			}
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVar(&miner.Setup, "setup", "", "a `command` that prepares each task's copy, with the network")
	countFlag(cmd, &miner.Limit, "limit", 50, suite.MaxTasks, "stop at `N` tasks")
	cmd.Flags().IntVar(&miner.Commits, "commits", 1000, "look at no more than the latest `N` commits")
	return cmd
}

func checkCommands(test, setup string) error {
	for _, c := range [][2]string{{"--test", test}, {"--setup", setup}} {
		if _, err := shell.Split(c[1]); c[1] != "" && err != nil {
			return usage("%s: %w", c[0], err)
		}
	}
	return nil
}

func (a *app) evalCheckCommand() *cobra.Command {
	var flags trialFlags
	var file string
	var checker eval.Checker
	cmd := &cobra.Command{
		Use:   "check --suite FILE [flags]",
		Short: "Test a suite, with no model",
		Long:  "Test a suite, with no model: doing nothing must fail each task, and its solution must pass,\nevery time. Exits with 1 if not. The solution is also played through the agent's loop.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.loadSuite(file)
			if err != nil {
				return err
			}
			if checker.Host, checker.Options, err = a.trialHost(cmd.Context(), &flags, file); err != nil {
				return err
			}
			defer checker.Host.Source.Close()
			checker.Jobs = flags.jobs
			checker.Connect = a.scriptedEngines()
			sound, err := checker.Check(cmd.Context(), s, a.stdout)
			if err == nil && !sound {
				return errFailed
			}
			return asUsage(err)
		},
	}
	cmd.Flags().StringVar(&file, "suite", "", "the JSON `file` of tasks")
	flags.register(cmd)
	countFlag(cmd, &checker.Repeat, "repeat", 3, eval.MaxSamples, "grade each task `N` times, to find those that grade at random")
	return cmd
}

func (a *app) loadSuite(file string) (*suite.Suite, error) {
	if file == "" {
		return nil, usage("give the suite with --suite FILE")
	}
	s, err := suite.Load(a.env.Abs(file))
	return s, asUsage(err)
}

func (a *app) scriptedEngines() attempt.Connect {
	var mu sync.Mutex
	return func(script model.Model) *client.Client {
		mu.Lock()
		defer mu.Unlock()
		return a.connect(engine.Config{Script: func() model.Model { return script }})
	}
}

func (a *app) evalRewriteCommand() *cobra.Command {
	var flags trialFlags
	var file string
	rewriter := eval.Rewriter{Log: a.stderr}
	cmd := &cobra.Command{
		Use:   "rewrite --suite FILE [flags]",
		Short: "Print a suite in which a model has rewritten the thin prompts",
		Long: `Print a suite in which a model has rewritten the thin prompts. It reads the hidden
tests and the code before the change, and never the solution.`,
		Example: "  helix eval rewrite --suite ../suite.json --max-cost 0.5 > ../rewritten.json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := a.loadSuite(file)
			if err != nil {
				return err
			}
			if flags.Options, err = flags.options(a.env); err != nil {
				return err
			}
			if rewriter.Host, rewriter.Options, err = a.trialHost(cmd.Context(), &flags, file); err != nil {
				return err
			}
			defer rewriter.Host.Source.Close()
			rewriter.Host.Client = a.connect(engine.Config{})
			rewriter.Jobs = flags.jobs
			// The prompts that were paid for are worth having, whatever came of the rest.
			err = rewriter.Rewrite(cmd.Context(), s)
			return cmp.Or(s.Write(a.stdout), err)
		},
	}
	cmd.Flags().StringVar(&file, "suite", "", "the JSON `file` of tasks")
	cmd.Flags().BoolVar(&rewriter.All, "all", false, "rewrite every prompt that has hidden tests")
	countFlag(cmd, &flags.jobs, "jobs", 1, eval.MaxJobs, "rewrite `N` prompts at a time")
	flags.agentFlags.register(cmd, "the repository (default: the current folder); it is only read")
	// The run only reads, so the options of tests and permissions would mislead.
	useful := []string{"suite", "all", "jobs", "workspace", "provider", "model", "base-url", "effort", "prices", "max-cost", "timeout", "deny"}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = !slices.Contains(useful, flag.Name) })
	return cmd
}

func (a *app) evalImportCommand() *cobra.Command {
	var commands importer.Commands
	var repo, language string
	cmd := &cobra.Command{
		Use:   "import [flags] FORMAT PATH",
		Short: "Print a suite from SWE-bench instances or polyglot exercises",
		Long: `Print a suite from a public benchmark. FORMAT is one of:
  swebench  PATH is a .jsonl or .json file; the workspace is your clone of the repository
  polyglot  PATH is a folder of Exercism exercises, and also the workspace`,
		Example: `  helix eval import polyglot polyglot-benchmark --language go > go.json
  helix eval import swebench verified.jsonl --repo sympy/sympy > sympy.json`,
		Args:      cobra.ExactArgs(2),
		ValidArgs: []string{"swebench", "polyglot"},
		RunE: func(_ *cobra.Command, args []string) (err error) {
			if err := checkCommands(commands.Test, commands.Setup); err != nil {
				return err
			}
			var s suite.Suite
			var warnings []string
			format, path := args[0], a.env.Abs(args[1])
			switch {
			case format == "swebench" && language == "":
				s, warnings, err = importer.SWEBench(path, repo, commands)
			case format == "polyglot" && repo == "":
				s, warnings, err = importer.Polyglot(path, language, commands)
			case format == "swebench" || format == "polyglot":
				return usage("--repo is for swebench, and --language for polyglot")
			default:
				return usage("%q is not a format: use swebench or polyglot", format)
			}
			a.warn(warnings...)
			if err == nil {
				err = s.Validate()
			}
			if err != nil {
				return usageError{err}
			}
			fmt.Fprintf(a.stderr, "Imported %s. `helix eval check` tells whether they work on this machine.\n", text.Count(len(s.Tasks), "task"))
			return s.Write(a.stdout)
		},
	}
	cmd.Flags().StringVar(&commands.Test, "test", "", "the `command` that grades each task; swebench adds the test files to it")
	cmd.Flags().StringVar(&commands.Setup, "setup", "", "a `command` that prepares each task's copy, with the network")
	cmd.Flags().StringVar(&repo, "repo", "", "swebench: keep only the instances of this `owner/name`")
	cmd.Flags().StringVar(&language, "language", "", "polyglot: keep only cpp, go, java, javascript, python or rust")
	return cmd
}
