// Package workbench builds all that work in one folder needs: the policy, the
// sandbox, the tools, the tests and the snapshots. It knows no model and no client.
package workbench

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/tools/plugins"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workbench/brief"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
)

// Config says where and how to work.
type Config struct {
	Env      *config.Env
	Settings config.Settings
	StateDir string
	Redactor *redact.Redactor
	// Warn hears of a plugin's faults, from any goroutine.
	Warn func(message string)
}

// Bench is the means of work in one folder, for any number of runs. [Bench.Begin]
// and [Bench.Configure] are called from one goroutine at a time.
type Bench struct {
	Policy    *policy.Policy
	Sandbox   *sandbox.Sandbox
	Snapshots *snapshot.Store
	// Test is the command that verifies a run, or empty if runs go unverified.
	Test string
	// Warnings are for the user, from opening.
	Warnings []string

	config  Config
	suite   *verify.Suite
	tools   *tools.Box
	plugins *plugins.Set
	sources func() toolchain.Sources

	jobs sandbox.Jobs

	started      bool   // the SessionStart hooks have run
	startContext string // what they said, until the model has been told

	status     *brief.Status
	statusRead time.Time
}

// Open builds a bench. An error is bad usage, found before any file is changed.
func Open(c Config) (_ *Bench, err error) {
	b := &Bench{config: c}
	o := c.Settings.Options
	if !o.Interactive && o.Session == "" {
		b.readStatus()
	}
	b.Sandbox, err = NewSandbox(c.Env, o, c.StateDir)
	if err != nil {
		return nil, err
	}
	b.Snapshots, err = snapshot.Open(c.StateDir, o.Workspace)
	if err != nil {
		return nil, err
	}
	b.Policy, b.Warnings, err = NewPolicy(c.Env, c.Settings)
	if err != nil {
		return nil, err
	}
	if o.Interactive && b.Sandbox.Level() == sandbox.Full {
		b.Policy.FreeLookups()
	}
	b.suite, b.Test, err = b.newSuite(o, b.Policy)
	if err != nil {
		return nil, err
	}
	if err := b.checkFormat(o); err != nil {
		return nil, err
	}
	if b.suite == nil && !o.NoTest && !o.ReadOnly {
		b.Warnings = append(b.Warnings, "no test command was found, so changes go unverified: name one with --test")
	}
	if err := b.openTools(); err != nil {
		return nil, err
	}
	return b, nil
}

// Close ends the plugins and the background commands, and releases the folder.
func (b *Bench) Close() {
	b.jobs.StopAll()
	b.tools.Close()
	b.plugins.Close()
}

// Configure adds rules and sets the role: all of that or, on an error, none of it.
func (b *Bench) Configure(allow, deny []string, readOnly bool) error {
	next := b.config.Settings
	next.Allow = slices.Concat(next.Allow, allow)
	next.Deny = slices.Concat(next.Deny, deny)
	next.ReadOnly = readOnly
	rules, _, err := NewPolicy(b.config.Env, next)
	if err != nil {
		return err
	}
	// The suite's sandbox hides what the rules withhold.
	if len(deny) > 0 || readOnly != b.config.Settings.ReadOnly {
		suite, test, err := b.newSuite(next.Options, rules)
		if err != nil {
			return err
		}
		b.suite, b.Test = suite, test
	}
	b.config.Settings = next
	b.Policy.SetReadOnly(readOnly)
	return b.Policy.Add(allow, deny)
}

// openTools also starts the plugins, in the background.
func (b *Bench) openTools() (err error) {
	c := b.config
	b.sources = sync.OnceValue(func() toolchain.Sources { return b.host().Sources(context.Background()) })
	b.plugins = plugins.Start(plugins.Config{
		Workspace: c.Settings.Workspace,
		UserHome:  c.Env.Home(),
		Servers:   c.Settings.Servers,
		Env:       c.Env.ChildEnv(),
		Withhold:  b.Policy.Withheld,
		Notice:    c.Warn,
	})
	b.tools, err = tools.New(tools.Config{
		Workspace:    c.Settings.Workspace,
		Policy:       b.Policy,
		Redactor:     c.Redactor,
		Plugins:      b.plugins,
		Toolchain:    b.host(),
		Sandbox:      func() *sandbox.Sandbox { return b.confined(b.Policy) },
		Run:          b.runForModel,
		Start:        b.startForModel,
		Jobs:         &b.jobs,
		Dependencies: b.dependencies,
		Shell:        sync.OnceValue(b.shell),
	})
	if err != nil {
		b.plugins.Close()
		return err
	}
	go tools.Caller{Box: b.tools}.Specs() // derives the schemas while the first request waits for git
	return nil
}

// shell prefers bash, since that is what models write for.
func (b *Bench) shell() string {
	if b.Sandbox.LookPath("bash") == nil {
		return "bash"
	}
	return "sh"
}
