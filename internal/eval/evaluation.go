package eval

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/internal/workspace/isolate"
)

// Request is an eval as its user asks for it. Its paths are as they were typed,
// and with no workspace in its options it is the demo.
type Request struct {
	Settings
	Suite, Out               string
	JUnit, HTML, Predictions string
	MaxTotalCost             float64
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
	plan    *Plan
	runner  Runner
	outputs []output
	cleanup []func() error
}

// New returns an evaluation that has yet to be prepared.
func New(machine Machine, request Request) *Evaluation {
	runner := Runner{Jobs: request.Jobs, MaxCost: request.MaxTotalCost, Progress: machine.Stderr}
	return &Evaluation{machine: machine, request: request, runner: runner}
}

// Run makes the attempts.
func (e *Evaluation) Run(ctx context.Context) report.Report { return e.runner.Run(ctx, e.plan) }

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
		err = e.useDemo(&settings)
	} else {
		err = e.useWorkspace(&settings)
	}
	if err != nil {
		return err
	}
	if e.host, err = e.machine.Host(ctx, settings.Options, e.request.Files()...); err != nil {
		return err
	}
	e.onClose(e.host.Source.Close)
	e.host.Client = e.machine.Connect(e.machine.Env, settings.Demo)
	e.runner.Attempt = e.host.Run
	if e.plan, err = NewPlan(ctx, s, settings, e.host.Source); err != nil {
		return err
	}
	if !settings.Isolate || !e.plan.InPlace() {
		return e.admit(ctx, s)
	}
	env, o := e.machine.Env, e.plan.Options
	start, err := e.host.Source.Start(ctx, disk.Resolve(env.Abs(o.Prices)), disk.Resolve(env.Abs(o.MCPConfig)))
	if err != nil {
		return fmt.Errorf("--isolate: %w; --jobs 1 isolates attempts with no reset", err)
	}
	if err := e.admit(ctx, s); err != nil {
		return err
	}
	return e.resetBeforeAttempts(ctx, start)
}

func (e *Evaluation) loadSuite(settings *Settings) (*suite.Suite, error) {
	if e.request.Suite == "" {
		settings.Name = "the demo suite"
		return demoSuite(settings.Demo), nil
	}
	settings.Name = filepath.Base(e.request.Suite)
	return suite.Load(e.machine.Env.Abs(e.request.Suite))
}

// useWorkspace settles the options once, since a private copy is another
// workspace, in which the repository's config would not be trusted.
func (e *Evaluation) useWorkspace(settings *Settings) error {
	env, given := e.machine.Env, settings.Options
	resolved, err := e.machine.Env.ResolveFolder(given)
	if err != nil {
		return err
	}
	endpoint, err := env.Endpoint(resolved)
	if err != nil {
		return err
	}
	if e.request.MaxTotalCost > 0 && !endpoint.Info.Priced {
		return fmt.Errorf("--max-total-cost cannot be kept, since %s has no known price: give one with --prices FILE", resolved.Model)
	}
	provider, err := providers.Lookup(resolved.Provider)
	if err != nil {
		return err
	}
	host := cmp.Or(given.BaseURL, env.Get(provider.BaseURLVar), resolved.BaseURL)
	if host != resolved.BaseURL || provider.Name != "openai" {
		resolved.BaseURL = ""
	}
	settings.Options = resolved.Options
	settings.Unstated = []string{host, fmt.Sprint(endpoint.Info.Price)}
	if servers, err := os.ReadFile(resolved.MCPConfig); err == nil {
		settings.Unstated = append(settings.Unstated, string(servers))
	}
	return nil
}

// admit checks that the plan can be carried out and, if so, opens the outputs.
func (e *Evaluation) admit(ctx context.Context, s *suite.Suite) error {
	warnings, err := Preflight(ctx, e.host, s, e.plan)
	if err != nil {
		return err
	}
	if o := e.plan.Options; !o.Autonomy && !o.ReadOnly && len(o.Allow) == 0 {
		warnings = append(warnings, "nobody answers gates in an eval, so every write will be denied: add --autonomy or --allow write")
	}
	if e.request.Suite == "" && !e.plan.About.Demo {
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
