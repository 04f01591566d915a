package verify

import (
	"bytes"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
)

// change is a changed file, and its part in testing.
type change struct {
	snapshot.Change
	before, after []byte           // only of files that hold tests or run them
	code, tests   bool             // which of the two changed; both, in a file that mixes them
	touched       bool             // existing tests, or what runs them, changed
	mixed         *toolchain.Mixed // set if the file mixes them
}

// changeSet is all of a run's changes.
type changeSet []change

// classifyChanges tells tests, and what runs them, from code.
func (t *Trial) classifyChanges() (changeSet, error) {
	h := t.harness()
	// A new test shares a process with the old ones, so it may be what made them pass.
	hadFailures := t.baseline != nil && len(t.baseline.Names(toolchain.Failed)) > 0
	var changes changeSet
	for _, file := range t.run.Changes() {
		c := change{Change: file}
		hook := h.runs(c.Path) || toolchain.IsTestSetting(c.Path)
		c.tests = hook || toolchain.IsTestFile(c.Path)
		if !c.tests {
			c.code = true
			c.mixed = toolchain.MixedFile(c.Path, h.scripts)
		}
		if c.tests || c.mixed != nil {
			var err error
			c.before, c.after, err = t.run.Content(c.Path)
			if err != nil {
				return nil, err
			}
		}
		switch {
		case c.mixed != nil:
			c.classifyMixed()
		case c.isCompiled():
			// To take it back would keep make from building it anew.
			c.code = true
			c.tests = false
		case c.tests:
			c.touched = hook || !c.Added || len(toolchain.Hooks(c.Path, string(c.after))) > 0 || hadFailures && toolchain.SharesProcess(c.Path)
		}
		changes = append(changes, c)
	}
	return changes, nil
}

// compiled reports whether content is a program or an object file, as ELF or Mach-O.
func compiled(content []byte) bool {
	return bytes.HasPrefix(content, []byte("\x7fELF")) || bytes.HasPrefix(content, []byte("\xcf\xfa\xed\xfe"))
}

func (c *change) isCompiled() bool {
	return (c.Added || compiled(c.before)) && (c.Deleted || compiled(c.after))
}

func (c *change) classifyMixed() {
	graft := c.mixed.Graft
	old := graft(c.before, c.before)
	c.tests = !bytes.Equal(graft(c.before, c.after), old)
	c.code = !bytes.Equal(graft(c.after, c.before), old) || c.Added || c.Deleted
	// A first module of inline tests is an addition; first settings are a change.
	c.touched = c.tests && (c.mixed.Settings || !bytes.Equal(graft(c.before, nil), old))
}

func (s changeSet) touched() (paths []string) {
	for _, c := range s {
		if c.touched {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

func (s changeSet) anyCode() bool {
	return slices.ContainsFunc(s, func(c change) bool { return c.code })
}

// addTests reports whether the run may have added tests that the old code fails.
func (s changeSet) addTests(baseline, now *outcome) bool {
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
func (s changeSet) wrote(test string) bool {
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
func (s changeSet) caveats() []string {
	var installed []string
	for _, c := range s {
		if toolchain.IsInstalled(c.Path) {
			installed = append(installed, c.Path)
		}
	}
	if installed == nil {
		return nil
	}
	return []string{"The run edited installed packages, which a fresh install undoes: " + text.List(installed, 5) + "."}
}
