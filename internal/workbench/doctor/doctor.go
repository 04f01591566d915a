// Package doctor checks what a run needs, with the code that a run uses, but
// goes on past the first fault.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/protocol"
)

// Grade is how much a finding matters.
type Grade int

// The grades.
const (
	Good Grade = iota
	Weak       // a run works, but less well
	Bad        // a run could not start
)

// Finding is the outcome of one check. Unless it is Good, Detail names the fix.
type Finding struct {
	Subject string
	Grade   Grade
	Detail  string
}

type examination struct {
	env      *config.Env
	depth    Depth
	settings config.Settings
	findings []Finding
}

func (x *examination) note(subject string, grade Grade, format string, args ...any) {
	x.findings = append(x.findings, Finding{subject, grade, fmt.Sprintf(format, args...)})
}

// judge notes err as Bad, and else each warning as Weak. It reports whether err is nil.
func (x *examination) judge(subject string, warnings []string, err error) bool {
	if err != nil {
		x.note(subject, Bad, "%v", err)
		return false
	}
	for _, warning := range warnings {
		x.note(subject, Weak, "%s", warning)
	}
	return true
}

// Examine returns the findings for a run with the given options.
func Examine(ctx context.Context, env *config.Env, o protocol.Options, depth Depth) []Finding {
	x := &examination{env: env, depth: depth}
	var err error
	x.settings, err = env.ResolveFolder(o)
	if x.judge("settings", x.settings.Warnings, err) {
		rules, warnings, err := workbench.NewPolicy(env, x.settings)
		x.judge("rules", warnings, err)
		x.model()
		state, err := env.StateFor(x.settings.Options)
		if x.judge("state", nil, err) {
			x.note("state", Good, "sessions and snapshots are kept in %s", state)
		}
		box := x.sandbox(ctx, state)
		if rules != nil {
			box = box.With(func(c *sandbox.Config) { c.HideGlobs = rules.WithheldGlobs() })
		}
		x.tests(ctx, box)
		x.git(ctx)
	}
	return x.findings
}

func (x *examination) model() {
	s := x.settings
	endpoint, err := x.env.Endpoint(s)
	if !x.judge("key", endpoint.Warnings, err) {
		return
	}
	if endpoint.Key == "" {
		x.note("key", Good, "none is needed for a host on this machine")
	} else {
		x.note("key", Good, "found for %s; only a run can show that it is valid", s.Provider)
	}
	if price := endpoint.Info.Price; endpoint.Info.Priced {
		x.note("model", Good, "%s, at $%g in and $%g out per million tokens (built-in prices are of %s)", s.Model, price.Input, price.Output, model.PricesDate)
	} else {
		x.note("model", Weak, "%s has no known price, so costs show as unpriced: give one with --prices FILE", s.Model)
	}
}

func (x *examination) sandbox(ctx context.Context, state string) *sandbox.Sandbox {
	o := x.settings.Options
	box, err := workbench.NewSandbox(x.env, o, state)
	if err == nil {
		_, err = box.Run(ctx, sandbox.Command{Argv: []string{"/bin/sh", "-c", ":"}, Timeout: 10 * time.Second})
	}
	switch {
	case !x.judge("sandbox", nil, err):
		o.Sandbox = "off"
		box, _ = workbench.NewSandbox(x.env, o, state)
	case box.Level() == sandbox.Full:
		x.note("sandbox", Good, "full")
	default:
		x.note("sandbox", Weak, "%s", cmp.Or(box.Notice(), "off, so tests run with all your rights: leave out --sandbox off"))
	}
	return box
}

func (x *examination) tests(ctx context.Context, box *sandbox.Sandbox) {
	s := x.settings
	test := cmp.Or(s.Test, toolchain.Detect(s.Workspace))
	switch {
	case s.NoTest || s.ReadOnly:
		return
	case test == "":
		x.note("tests", Bad, "no test command was found in %s: name one with --test, or use --no-test", s.Workspace)
	}
	for _, command := range []string{test, s.QuickTest} {
		argv, err := shell.Split(command)
		if err != nil || !x.judge("tests", nil, box.LookPath(argv[0])) {
			continue
		}
		if command == test && x.depth == LookOnly {
			x.note("tests", Good, "`%s` is found; --run-tests shows whether it works in the sandbox", command)
			continue
		}
		x.note("tests", Good, "`%s` is found", command)
		if command == test {
			x.baseline(ctx, box, argv)
		}
	}
}

func (x *examination) git(ctx context.Context) {
	repo := git.Repo{Dir: x.settings.Workspace}
	version, err := repo.Run(ctx, "version")
	if err != nil {
		x.note("git", Weak, "git cannot be run: install it for the git skill and for isolated evals")
	} else if _, err := repo.Run(ctx, "rev-parse", "--git-dir"); err != nil {
		x.note("git", Weak, "the workspace is no git repository: runs and undo work, but the git skill and --isolate need `git init`")
	} else {
		x.note("git", Good, "%s", version)
	}
}
