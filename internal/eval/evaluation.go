package eval

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/internal/workspace/isolate"
	"github.com/helixcoder/helix/protocol"
)

// Request is an eval as its user asks for it. Its paths are as they were typed,
// and with no workspace in its options it is the demo.
type Request struct {
	Settings
	Suite, Out               string
	JUnit, HTML, Predictions string
	MaxTotalCost             float64
	// Variants make it a contest.
	Variants []config.Spec
}

// Files lists the files and folders that the request names.
func (r Request) Files() []string {
	files := []string{r.Suite, r.Out, r.JUnit, r.HTML, r.Predictions}
	return slices.DeleteFunc(files, func(file string) bool { return file == "" })
}

// Evaluation is one eval, from its request to its report. Prepare it, run it,
// write the report, and close it whatever came of those.
type Evaluation struct {
	machine Machine
	request Request

	host    *attempt.Host
	entries []Entry
	runner  Runner
	outputs []output
	cleanup []func() error
}

// New returns an evaluation that has yet to be prepared.
func New(machine Machine, request Request) *Evaluation {
	runner := Runner{Jobs: request.Jobs, MaxCost: request.MaxTotalCost, Progress: machine.Stderr}
	return &Evaluation{machine: machine, request: request, runner: runner}
}

// Run makes the attempts, and returns a report for each variant, or the eval's one.
func (e *Evaluation) Run(ctx context.Context) (reports []report.Named) {
	for i, r := range e.runner.Run(ctx, e.entries...) {
		named := report.Named{Report: r, Name: cmp.Or(r.Summary.Variant, e.request.Out, "this run")}
		if store := e.entries[i].Store; store != nil {
			named.Dir = store.Dir()
		}
		reports = append(reports, named)
	}
	return reports
}

// Close removes the copies, and closes the files.
func (e *Evaluation) Close() {
	for _, undo := range slices.Backward(e.cleanup) {
		if err := undo(); err != nil {
			e.machine.Warn(err.Error())
		}
	}
}

func (e *Evaluation) onClose(undo func() error) { e.cleanup = append(e.cleanup, undo) }

// Prepare gets ready to make the attempts on this machine, and finds all bad
// usage. It spends nothing, and writes nothing before the options and the suite
// are known to be good.
func (e *Evaluation) Prepare(ctx context.Context) error {
	settings := e.request.Settings
	settings.Demo = settings.Options.Workspace == ""
	s, err := e.loadSuite(&settings)
	if err != nil {
		return err
	}
	if settings.Demo {
		if err := e.useDemo(&settings, s); err != nil {
			return err
		}
	}
	variants, err := e.variants(settings)
	if err != nil {
		return err
	}
	if err := e.openHost(ctx, variants[0].Options, variants); err != nil {
		return err
	}
	e.host.Client = e.machine.Connect(e.machine.Env, settings.Demo)
	e.runner.Attempt = e.host.Run
	for _, variant := range variants {
		if err := e.reach(&variant); err != nil {
			return variant.blame(err)
		}
		if err := e.plan(ctx, s, variant); err != nil {
			return err
		}
	}
	if !settings.Isolate || !e.entries[0].Plan.InPlace() {
		return e.admit(ctx, s)
	}
	start, err := e.host.Source.Start(ctx, variants[0].settingsFiles()...)
	if err != nil {
		return fmt.Errorf("--isolate: %w; --jobs 1 isolates attempts with no reset", err)
	}
	if err := e.admit(ctx, s); err != nil {
		return err
	}
	return e.resetBeforeAttempts(ctx, start)
}

func (e *Evaluation) openHost(ctx context.Context, o protocol.Options, variants []Settings) (err error) {
	own := append(e.request.Files(), privateInstructions(variants)...)
	if e.host, err = e.machine.Host(ctx, o, own...); err != nil {
		return err
	}
	e.onClose(e.host.Source.Close)
	return nil
}

func (e *Evaluation) plan(ctx context.Context, s *suite.Suite, variant Settings) error {
	plan, err := NewPlan(ctx, s, variant, e.host.Source)
	if err != nil {
		return err
	}
	plan.About.Agent = e.host.Redactor.String(plan.About.Agent)
	e.entries = append(e.entries, Entry{Plan: plan})
	return nil
}

func (e *Evaluation) loadSuite(settings *Settings) (*suite.Suite, error) {
	if e.request.Suite == "" {
		settings.Name = "the demo suite"
		return demoSuite(settings.Demo), nil
	}
	settings.Name = filepath.Base(e.request.Suite)
	return suite.Load(e.machine.Env.Abs(e.request.Suite))
}

// admit checks that the plans can be carried out and, if so, opens the outputs.
func (e *Evaluation) admit(ctx context.Context, s *suite.Suite) error {
	var warnings []string
	for _, entry := range e.entries {
		found, err := e.preflight(ctx, s, entry.Plan)
		if err != nil {
			return err
		}
		o := entry.Plan.Options
		mayWrite := o.Autonomy || len(o.Allow) > 0 || !entry.Plan.Agent.IsHelix()
		if !mayWrite && !o.ReadOnly {
			found = append(found, "nobody answers gates in an eval, so every write will be denied: add --autonomy or --allow write")
		}
		isRepeat := func(warning string) bool { return slices.Contains(warnings, warning) }
		warnings = append(warnings, slices.DeleteFunc(found, isRepeat)...)
	}
	if e.request.Suite == "" && !e.entries[0].Plan.About.Demo {
		warnings = append(warnings, "with no --suite, the demo suite runs on your workspace: `helix eval mine` draws a real one from its history")
	}
	e.machine.Warn(warnings...)
	return e.openOutputs()
}

// resetBeforeAttempts saves uncommitted work, and has each attempt in the
// workspace itself begin from start.
func (e *Evaluation) resetBeforeAttempts(ctx context.Context, start *checkout.Start) error {
	state, err := e.machine.Env.StateDir()
	if err != nil {
		return err
	}
	workspace, err := isolate.Open(ctx, start, state, e.machine.Warn)
	if err != nil {
		return fmt.Errorf("--isolate: %w", err)
	}
	e.runner.Attempt = func(ctx context.Context, job attempt.Job) (result attempt.Result, err error) {
		if !job.InPlace {
			return e.host.Run(ctx, job)
		}
		err = workspace.Attempt(ctx, func() (err error) {
			result, err = e.host.Run(ctx, job)
			return err
		})
		return result, err
	}
	return nil
}
