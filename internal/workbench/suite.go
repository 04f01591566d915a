package workbench

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/protocol"
)

// fallbackTest is the test command when none is given or detected.
const fallbackTest = "pnpm test"

// newSuite returns the tests and their command, or nothing if runs go unverified.
func (b *Bench) newSuite(o protocol.Options, rules *policy.Policy) (*verify.Suite, string, error) {
	if o.NoTest || o.ReadOnly {
		return nil, "", nil
	}
	known := o.Test
	if known == "" {
		known = toolchain.Detect(o.Workspace)
	}
	if known == "" && o.Interactive {
		return nil, "", nil
	}
	test := cmp.Or(known, fallbackTest)
	if err := b.checkVisible(rules, o.Workspace, test); err != nil {
		return nil, "", err
	}
	suite, err := verify.New(verify.Config{
		Workspace:      o.Workspace,
		Test:           test,
		QuickTest:      o.QuickTest,
		Timeout:        time.Duration(o.TestTimeout),
		TestReport:     o.TestReport,
		MayChange:      o.MayChange,
		AllowNet:       o.AllowNet,
		NoBaseline:     o.NoBaseline,
		AllowTestEdits: o.AllowTestEdits,
		KnownFailures:  o.KnownFailures,
		Sandbox:        b.confined(rules),
		Store:          b.Snapshots,
		Redactor:       b.config.Redactor,
	})
	switch {
	case err != nil && known == "":
		return nil, "", fmt.Errorf("no test command was found in %s, and the default, `%s`, cannot start: name one with --test, or use --no-test", o.Workspace, test)
	case err != nil && o.Test == "" && o.QuickTest == "":
		return nil, "", fmt.Errorf("the project's files suggest `%s` as the test command, but it cannot start: install its program, or name another with --test", test)
	case err != nil:
		return nil, "", err
	}
	return suite, test, nil
}

// checkVisible refuses a test command that names a hidden file: it would find
// the file empty, and an empty script passes.
func (b *Bench) checkVisible(rules *policy.Policy, workspace, test string) error {
	if !b.hidesFiles(rules) {
		return nil
	}
	argv, _ := shell.Split(test)
	for _, word := range argv {
		path := word
		if !filepath.IsAbs(word) {
			path = filepath.Join(workspace, word)
		}
		rel, _ := filepath.Rel(workspace, path)
		withheld := filepath.IsLocal(rel) && rules.Withheld(filepath.ToSlash(rel))
		if _, err := os.Lstat(path); err == nil && withheld {
			return fmt.Errorf("`%s` needs %s, but what may not be read is hidden from the tests too: to protect it, deny write instead of read", test, word)
		}
	}
	return nil
}
