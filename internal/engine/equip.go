package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine/demo"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/sandbox"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/internal/tools/plugins"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/protocol"
)

// fallbackTest is the test command when none is given or detected.
const fallbackTest = "pnpm test"

func (s *session) connect(settings config.Settings) (config.Endpoint, error) {
	if s.script != nil {
		return config.Endpoint{Model: s.script(), Info: demo.Info}, nil
	}
	return s.env.Endpoint(settings)
}

// equip gives the agent its policy and tools, and starts the plugins.
func (s *session) equip() error {
	rules, warnings, err := s.env.Policy(s.settings)
	if err != nil {
		return err
	}
	s.policy, s.warnings = rules, append(s.warnings, warnings...)
	set := plugins.Start(plugins.Config{
		Workspace: s.settings.Workspace, UserHome: s.env.Home(), Servers: s.settings.Servers,
		Env: s.env.ChildEnv(), Withhold: rules.Withheld, Notice: s.log.warn,
	})
	s.onClose(func() error { set.Close(); return nil })
	runner := func(writableGit bool) exec.Runner {
		return func(ctx context.Context, c exec.Command) (exec.Result, error) {
			return s.confined(writableGit).Runner()(ctx, c)
		}
	}
	box, err := tools.New(tools.Config{
		Workspace: s.settings.Workspace, Policy: rules, Redactor: s.log.redactor, Plugins: set.Skills,
		Run: runner(false), GitWriter: runner(true), Ask: s.gates.ask, Change: s.agent.Change,
		Explain: func(output string) string { return s.sandbox.Explain(output).Hint },
	})
	if err != nil {
		return err
	}
	s.agent.Tools = box
	s.onClose(func() error { box.Close(); return nil })
	return nil
}

// confined is the sandbox under the rules as they are now.
func (s *session) confined(writableGit bool) *sandbox.Sandbox {
	return s.sandbox.With(func(c *sandbox.Config) { c.HideGlobs, c.WritableGit = s.policy.WithheldGlobs(), writableGit })
}

// hidesFiles reports whether deny rules keep some files from the tests.
func (s *session) hidesFiles(rules *policy.Policy) bool {
	return s.sandbox.Level() == sandbox.Full && len(rules.WithheldGlobs()) > 0
}

// checkVisible refuses a test command that names a hidden file: it would find
// the file empty, and an empty script passes.
func (s *session) checkVisible(rules *policy.Policy, workspace, test string) error {
	argv, _ := shell.Split(test)
	for _, word := range argv {
		path := word
		if !filepath.IsAbs(word) {
			path = filepath.Join(workspace, word)
		}
		rel, _ := filepath.Rel(workspace, path)
		if _, err := os.Lstat(path); err == nil && filepath.IsLocal(rel) && s.hidesFiles(rules) && rules.Withheld(filepath.ToSlash(rel)) {
			return fmt.Errorf("`%s` needs %s, but what may not be read is hidden from the tests too: to protect it, deny write instead of read", test, word)
		}
	}
	return nil
}

// newSuite returns the tests and their command, or nothing if runs go unverified.
func (s *session) newSuite(o protocol.Options, rules *policy.Policy) (*verify.Suite, string, error) {
	if o.NoTest || o.ReadOnly {
		return nil, "", nil
	}
	known := o.Test
	if known == "" {
		known = verify.Detect(o.Workspace)
	}
	if known == "" && o.Interactive {
		return nil, "", nil
	}
	test := cmp.Or(known, fallbackTest)
	if err := s.checkVisible(rules, o.Workspace, test); err != nil {
		return nil, "", err
	}
	suite, err := verify.New(verify.Config{
		Workspace: o.Workspace, Test: test, QuickTest: o.QuickTest, Timeout: time.Duration(o.TestTimeout),
		NoBaseline: o.NoBaseline, AllowTestEdits: o.AllowTestEdits, KnownFailures: o.KnownFailures,
		Sandbox: s.confined(false), Store: s.agent.Snapshots, Redactor: s.log.redactor,
	})
	switch {
	case err != nil && known == "":
		return nil, "", fmt.Errorf("no test command was found in %s, and the default, `%s`, cannot start: name one with --test, or use --no-test", o.Workspace, test)
	case err != nil:
		return nil, "", err
	}
	return suite, test, nil
}
