package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/engine/demo"
	"github.com/helixcoder/helix/internal/eval"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/model/providers"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/protocol"
)

// evaluation is one eval, from its flags to its report.
type evaluation struct {
	*app
	flags *evalFlags

	host    *attempt.Host
	plan    *eval.Plan
	start   *checkout.Start // nil unless the workspace is to be reset
	store   *eval.Store     // nil unless attempts are to be kept
	outputs []output
	cleanup []func() error
}

// output is a further form of the report. Its file is opened before any attempt:
// a bad path then costs nothing, and no link that one plants can redirect it.
type output struct {
	file  *os.File
	write func(report.Named, io.Writer) error
}

func (e *evaluation) close() {
	for _, undo := range slices.Backward(e.cleanup) {
		if err := undo(); err != nil {
			e.warn(err.Error())
		}
	}
}

// prepare finds all bad usage. It spends nothing, and writes nothing before the
// options and the suite are known to be good.
func (e *evaluation) prepare(ctx context.Context) error {
	f := e.flags
	o, err := f.options(e.env)
	if err != nil {
		return err
	}
	settings := f.settings
	settings.Demo, settings.Name = o.Workspace == "", "the demo suite"
	s := demoSuite(settings.Demo)
	if f.suite != "" {
		if s, err = suite.Load(e.env.Abs(f.suite)); err != nil {
			return err
		}
		settings.Name = filepath.Base(f.suite)
	}
	var scripted engine.Config
	if settings.Demo {
		scripted.Script = demo.Model
		err = e.useDemo(&settings, o)
	} else {
		err = e.useWorkspace(&settings, o)
	}
	if err != nil {
		return err
	}
	if e.host, err = e.evalHost(ctx, settings.Options, f.suite, f.out, f.junit, f.html, f.predictions); err != nil {
		return err
	}
	e.cleanup = append(e.cleanup, e.host.Source.Close)
	e.host.Client = e.connect(scripted)
	if e.plan, err = eval.NewPlan(ctx, s, settings, e.host.Source); err != nil {
		return err
	}
	if settings.Isolate && e.plan.InPlace() {
		prices, servers := e.env.Abs(e.plan.Options.Prices), e.env.Abs(e.plan.Options.MCPConfig)
		if e.start, err = e.host.Source.Start(ctx, disk.Resolve(prices), disk.Resolve(servers)); err != nil {
			return fmt.Errorf("--isolate: %w; --jobs 1 isolates attempts with no reset", err)
		}
	}
	warnings, err := eval.Preflight(ctx, e.host, s, e.plan)
	if err != nil {
		return err
	}
	e.warn(warnings...)
	if o := e.plan.Options; !o.Autonomy && !o.ReadOnly && len(o.Allow) == 0 {
		e.warn("nobody answers gates in an eval, so every write will be denied: add --autonomy or --allow write")
	}
	if f.suite == "" && !settings.Demo {
		e.warn("with no --suite, the demo suite runs on your workspace: `helix eval mine` draws a real one from its history")
	}
	return e.openOutputs()
}

// useWorkspace settles the options once, since a private copy is another
// workspace, in which the repository's config would not be trusted.
func (e *evaluation) useWorkspace(settings *eval.Settings, given protocol.Options) error {
	resolved, err := e.resolve(given)
	if err != nil {
		return err
	}
	endpoint, err := e.env.Endpoint(resolved)
	if err != nil {
		return err
	}
	if e.flags.maxTotalCost > 0 && !endpoint.Info.Priced {
		return fmt.Errorf("--max-total-cost cannot be kept, since %s has no known price: give one with --prices FILE", resolved.Model)
	}
	provider, err := providers.Lookup(resolved.Provider)
	host := cmp.Or(given.BaseURL, e.env.Get(provider.BaseURLVar), resolved.BaseURL)
	if host != resolved.BaseURL || provider.Name != "openai" {
		resolved.BaseURL = ""
	}
	settings.Options = resolved.Options
	settings.Unstated = []string{host, fmt.Sprint(endpoint.Info.Price)}
	if servers, err := os.ReadFile(resolved.MCPConfig); err == nil {
		settings.Unstated = append(settings.Unstated, string(servers))
	}
	return err
}

// resolve applies the config files to options that name a workspace.
func (a *app) resolve(o protocol.Options) (_ config.Settings, err error) {
	if o.Workspace, err = a.env.Workspace(o.Workspace); err != nil {
		return config.Settings{}, err
	}
	return a.env.Resolve(o, protocol.Options{})
}

// useDemo sets up the sample project. It reads no config and leaves no state.
func (e *evaluation) useDemo(settings *eval.Settings, o protocol.Options) (err error) {
	if o.Provider+o.Model+o.BaseURL+o.Test+o.QuickTest != "" {
		e.warn("the demo has its own model and tests: add --workspace DIR to use yours")
	}
	home, err := e.tempDir()
	if err != nil {
		return err
	}
	e.env = config.NewEnv(append(e.env.ChildEnv(), "HELIX_HOME="+home, "XDG_CONFIG_HOME="+home), e.env.Dir)
	if o.Workspace, err = demo.Workspace(); err != nil {
		return err
	}
	e.cleanup = append(e.cleanup, func() error { return os.RemoveAll(o.Workspace) })
	o.Provider, o.Model, o.BaseURL, o.Effort, o.QuickTest, o.MCPConfig = "", "", "", "", "", ""
	o.Autonomy, o.AllowExec = true, false
	if o.Test = ""; !o.NoTest && !o.ReadOnly {
		o.Test = demo.Test
	}
	settings.Options, settings.Isolate = o, false
	return nil
}

// demoSuite asks for one repair, and grades it in three ways.
func demoSuite(onSample bool) *suite.Suite {
	const prompt = `Make the failing tests pass, without changing them. Start your last message with "Fixed" if they do.`
	s := &suite.Suite{Tasks: []suite.Task{
		{ID: "tests-turn-green", Prompt: prompt, Grade: suite.Grade{Type: suite.VerifyPassed}},
		{ID: "run-ends-ok", Prompt: prompt, Grade: suite.Grade{Type: suite.StatusOK}},
		{ID: "reports-the-fix", Prompt: prompt, Grade: suite.Grade{Type: suite.SummaryContains, Value: "Fixed"}},
	}}
	if onSample {
		s.Tasks[0].Gold.Files = []string{demo.File}
	}
	return s
}

func (e *evaluation) tempDir() (string, error) {
	dir, err := os.MkdirTemp("", "helix-")
	if err == nil {
		e.cleanup = append(e.cleanup, func() error { return os.RemoveAll(dir) })
	}
	return dir, err
}

// evalHost returns the means to make copies of o's workspace and to run commands
// there, but no engine. No attempt sees the files named in own. Close its Source.
func (a *app) evalHost(ctx context.Context, o protocol.Options, own ...string) (*attempt.Host, error) {
	state, err := a.env.StateDir()
	if err != nil {
		return nil, err
	}
	box, err := sandbox.New(sandbox.Config{Mode: o.Sandbox, Workspace: o.Workspace, StateDir: state, Hide: a.env.Private(), Env: a.env.ChildEnv()})
	if err != nil {
		return nil, err
	}
	hidden := a.redirected(o.Workspace)
	for _, file := range own {
		if file != "" && !strings.HasPrefix(file, "/dev/") {
			hidden = append(hidden, a.env.Abs(file))
		}
	}
	source, err := checkout.Open(ctx, o.Workspace, hidden)
	if err != nil {
		return nil, err
	}
	return &attempt.Host{Source: source, Sandbox: box, Redactor: redact.New(a.env.Secrets(o.Workspace)...)}, nil
}

// redirected finds the files, here or at the workspace's top, that this
// command's output goes to. A reset would otherwise delete them.
func (a *app) redirected(workspace string) (files []string) {
	for _, stream := range []io.Writer{a.stdout, a.stderr} {
		file, _ := stream.(*os.File)
		open, err := file.Stat()
		if err != nil || !open.Mode().IsRegular() {
			continue
		}
		for _, dir := range []string{a.env.Dir, workspace} {
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				if info, err := entry.Info(); err == nil && os.SameFile(info, open) {
					files = append(files, filepath.Join(dir, entry.Name()))
				}
			}
		}
	}
	return files
}

func (e *evaluation) openOutputs() (err error) {
	f := e.flags
	dir := e.env.Abs(f.out)
	if dir == "" && f.html+f.predictions != "" {
		// They are written from the stored attempts.
		if dir, err = e.host.Source.TempDir(); err != nil {
			return err
		}
	}
	if dir != "" {
		if e.store, err = eval.OpenStore(dir, e.host.Source.Dir()); err != nil {
			return fmt.Errorf("--out: %w", err)
		}
		e.cleanup = append(e.cleanup, e.store.Close)
		if n := e.store.Foreign(e.plan); n > 0 {
			e.warn(fmt.Sprintf("%s also holds attempts at %s with another prompt, tree, model or options; they stay there, but are not in this report", f.out, text.Count(n, "task")))
		}
	}
	open := func(flag, path string, write func(report.Named, io.Writer) error) {
		if path == "" || err != nil {
			return
		}
		var file *os.File
		if file, err = e.create(flag, path); err == nil {
			e.outputs, e.cleanup = append(e.outputs, output{file, write}), append(e.cleanup, file.Close)
		}
	}
	open("--junit", f.junit, report.Named.WriteJUnit)
	open("--html", f.html, func(r report.Named, w io.Writer) error { return e.writePage(w, r) })
	open("--predictions", f.predictions, func(r report.Named, w io.Writer) error {
		return r.WritePredictions(w, filepath.Ext(f.predictions) == ".json")
	})
	return err
}

// create opens the file that a flag names, and makes its folder if need be.
func (a *app) create(flag, path string) (*os.File, error) {
	path = a.env.Abs(path)
	_ = os.MkdirAll(filepath.Dir(path), 0o777) // if it fails, so does Create
	file, err := os.Create(path)
	if err != nil {
		return nil, usage("%s: %w", flag, err)
	}
	return file, nil
}

// write keeps the report, and writes its further forms.
func (e *evaluation) write(r report.Report) (err error) {
	named := report.Named{Report: r, Name: cmp.Or(e.flags.out, "this run")}
	if e.store != nil {
		named.Dir = e.store.Dir()
		if e.flags.out != "" {
			err = e.store.SaveReport(r)
		}
	}
	for _, o := range e.outputs {
		err = errors.Join(err, o.write(named, o.file))
	}
	return err
}
