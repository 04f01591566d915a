package verify

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/verify/results"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
)

// change is a changed file, and its part in testing.
type change struct {
	snapshot.Change
	before, after []byte // only of files that hold tests or run them
	code, tests   bool   // which of the two changed; both, in a file that mixes them
	touched       bool   // existing tests, or what runs them, changed
	graft         graft  // set if the file mixes them
}

// sorted is all of a run's changes.
type sorted []change

var hooks = sync.OnceValue(func() (h struct{ path, goCode, source *regexp.Regexp }) {
	h.path = regexp.MustCompile(`(^|/)(` + strings.Join([]string{
		`conftest\.py`, `\.?pytest\.(ini|toml)`, `tox\.ini`, `noxfile\.py`, `\.coveragerc`, `(site|user)customize\.py`,
		`(jest|vitest|playwright|karma|ava)\.(config|conf|setup|workspace)\.[^/]+`, `setupTests\.\w+`, `\.mocharc[^/]*`, `\.npmrc`, `__mocks__/.+`,
		`\.cargo/config(\.toml)?`, `nextest\.toml`, `\.rspec`, `phpunit\.xml[^/]*`,
	}, "|") + `)$|^(pytest|unittest)(\.py|/__(init|main)__\.py)$`)
	h.goCode = regexp.MustCompile(`(?m)^func\s+(TestMain|init)\s*\(|^var\s+_\s*=`)
	h.source = regexp.MustCompile(`\.(go|py|rb|[cm]?[jt]sx?)$`)
	return h
})

// sortChanges tells tests, and what runs them, from code.
func (t *Trial) sortChanges() (sorted, error) {
	h := t.harness()
	// A new test shares a process with the old ones, so it may be what made them pass.
	hadFailures := t.baseline != nil && len(t.baseline.Names(results.Failed)) > 0
	var changes sorted
	for _, file := range t.run.Changes() {
		c := change{Change: file}
		hook := h.runs(c.Path) || hooks().path.MatchString(c.Path)
		if c.tests = hook || results.IsTestFile(c.Path); !c.tests {
			c.code, c.graft = true, h.graftFor(c.Path)
		}
		if c.tests || c.graft != nil {
			var err error
			if c.before, c.after, err = t.run.Content(c.Path); err != nil {
				return nil, err
			}
		}
		switch {
		case c.graft != nil:
			c.sortMixed()
		case (c.Added || compiled(c.before)) && (c.Deleted || compiled(c.after)):
			// To take it back would keep make from building it anew.
			c.code, c.tests = true, false
		case c.tests:
			c.touched = hook || !c.Added || path.Ext(c.Path) == ".go" && hooks().goCode.Match(c.after) ||
				hadFailures && hooks().source.MatchString(c.Path)
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// compiled reports whether content is a program or an object file, as ELF or Mach-O.
func compiled(content []byte) bool {
	return bytes.HasPrefix(content, []byte("\x7fELF")) || bytes.HasPrefix(content, []byte("\xcf\xfa\xed\xfe"))
}

func (c *change) sortMixed() {
	old := c.graft(c.before, c.before)
	c.tests = !bytes.Equal(c.graft(c.before, c.after), old)
	c.code = !bytes.Equal(c.graft(c.after, c.before), old) || c.Added || c.Deleted
	// A first module of Rust tests is an addition; first settings are a change.
	c.touched = c.tests && (path.Ext(c.Path) != ".rs" || !bytes.Equal(c.graft(c.before, nil), old))
}

func (s sorted) touched() (paths []string) {
	for _, c := range s {
		if c.touched {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

func (s sorted) anyCode() bool { return slices.ContainsFunc(s, func(c change) bool { return c.code }) }

// addTests reports whether the run may have added tests that the old code fails.
func (s sorted) addTests(baseline, now *outcome) bool {
	if !s.anyCode() || !slices.ContainsFunc(s, func(c change) bool { return c.tests && !c.Deleted }) {
		return false
	}
	if baseline == nil || !baseline.Counted || now.Ran > baseline.Ran {
		return true
	}
	// A test that grew, by a row in its table or an assertion, keeps its name.
	return slices.ContainsFunc(s, func(c change) bool { return c.tests && len(c.after) > len(c.before) })
}

// wrote reports whether the last part of a test's name is new to the tests.
func (s sorted) wrote(test string) bool {
	name := test
	if i := strings.LastIndex(name, " > "); i >= 0 {
		name = name[i+len(" > "):]
	} else if !strings.Contains(name, " ") {
		name, _, _ = strings.Cut(name, "[")
		name = name[strings.LastIndexAny(name, ".:/")+1:]
	}
	return slices.ContainsFunc(s, func(c change) bool {
		return bytes.Contains(c.after, []byte(name)) && !bytes.Contains(c.before, []byte(name))
	})
}

// caveats names changes that a probe cannot take back.
func (s sorted) caveats() []string {
	var installed []string
	for _, c := range s {
		if name := "/" + c.Path; strings.Contains(name, "/node_modules/") || strings.Contains(name, "/site-packages/") {
			installed = append(installed, c.Path)
		}
	}
	if installed == nil {
		return nil
	}
	return []string{"The run edited installed packages, which a fresh install undoes: " + text.List(installed, 5) + "."}
}
