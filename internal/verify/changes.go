package verify

import (
	"context"
	"crypto/sha256"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
)

// maxStudied is the size of the largest file whose changes are read line by line.
const maxStudied = 4 << 20

// change is a changed file, and its part in testing.
type change struct {
	snapshot.Change
	before, after string // empty for a file above maxStudied
	digest        [sha256.Size]byte
	code, tests   bool             // which of the two changed; both, in a file that mixes them
	touched       bool             // existing tests, or what runs them, changed
	setting       bool             // it acts on the tests of other files
	waived        bool             // --may-change covers the whole file
	mixed         *toolchain.Mixed // set if the file mixes code with tests
}

// changeSet is all that differs from the tree of the baseline.
type changeSet struct {
	run   *snapshot.Run
	files []change
	// foreign names the files that the run did not change itself, and unkept those
	// among them whose originals were not kept.
	foreign, unkept []string
	survey          *survey
	edits           func() []testEdit
}

// classifyChanges compares the current tree with the first, and tells tests, and
// what runs them, from code.
func (t *Trial) classifyChanges(ctx context.Context) (*changeSet, error) {
	differences := slices.DeleteFunc(t.current.Since(t.first), func(c snapshot.Change) bool { return t.suite.isOutput(c.Path) })
	set := &changeSet{}
	set.edits = sync.OnceValue(set.testEdits)
	set.run, set.unkept = t.run.Including(ctx, t.first, differences)
	set.survey = newSurvey(ctx, t.suite.config.Workspace, set.run)
	h := t.harness(set.survey.original)
	own := map[string]bool{}
	for _, file := range t.run.Changes() {
		own[file.Path] = true
	}
	for _, file := range set.run.Changes() {
		before, after, err := set.run.Content(file.Path)
		if err != nil {
			return nil, err
		}
		c := change{Change: file, digest: sha256.Sum256(after)}
		if max(len(before), len(after)) <= maxStudied {
			c.before, c.after = string(before), string(after)
		}
		isProgram := (c.Added || compiled(before)) && (c.Deleted || compiled(after))
		if isProgram {
			c.code = true // to take it back would keep make from building it anew
		} else {
			c.classify(h, set.survey, t.baseline.red())
		}
		c.waived = c.tests && t.suite.mayChange.matchesFile(c.Path)
		set.files = append(set.files, c)
		if !own[c.Path] {
			set.foreign = append(set.foreign, c.Path)
		}
	}
	return set, nil
}

// compiled reports whether content is a program or an object file, as ELF or Mach-O.
func compiled(content []byte) bool {
	magic := string(content[:min(4, len(content))])
	return magic == "\x7fELF" || magic == "\xcf\xfa\xed\xfe"
}

func (c *change) classify(h *harness, project *survey, hadFailures bool) {
	c.setting = h.runs(c.Path) || toolchain.IsTestSetting(c.Path)
	mixed := toolchain.MixedFile(c.Path, h.scripts)
	isBuildFile := mixed != nil && mixed.Settings
	switch {
	case c.setting || toolchain.IsTestFile(c.Path) || !isBuildFile && project.onlyTestsUse(*c):
		c.tests = true
		c.setting = c.setting || c.addsHook()
		// A new test shares a process with the old ones, so it may be what made them pass.
		mayPatchOthers := hadFailures && toolchain.SharesProcess(c.Path)
		c.touched = c.setting || !c.Added || mayPatchOthers
	case mixed != nil:
		c.mixed = mixed
		c.classifyMixed()
	default:
		c.code = true
	}
}

func (c *change) addsHook() bool { return countHooks(c.Path, c.after) > countHooks(c.Path, c.before) }

var memberAssignment = text.Pattern(`(?m)(?:^[ \t]+|[{;] *)(\w+)(?:\.\w+)+ *=[^=]|\bsetattr\((\w+)`)

// countHooks counts the lines of a test file that may act on the tests of other
// files. A test that assigns to what it imports may leave it so.
func countHooks(name, source string) int {
	imports := strings.Join(importLine().FindAllString(source, -1), "\n")
	n := len(toolchain.Hooks(name, source))
	for _, m := range memberAssignment().FindAllStringSubmatch(source, -1) {
		if toolchain.SharesProcess(name) && hasWord(imports, m[1]+m[2]) {
			n++
		}
	}
	return n
}

func (c *change) classifyMixed() {
	old, withNewTests := c.testSide()
	c.tests = withNewTests != old
	c.code = !c.tests || c.Added || c.Deleted || c.mixed.Graft(c.after, c.before) != old
	if !c.tests {
		return
	}
	// The first tests in a file are an addition; the first settings are a change.
	hadTests := c.mixed.Graft(c.before, "") != old
	c.touched = hadTests || c.mixed.Settings
	c.setting = c.mixed.Settings
}

// testSide returns the file before and after the change to its tests alone.
func (c change) testSide() (before, after string) {
	if c.mixed == nil {
		return c.before, c.after
	}
	return c.mixed.Graft(c.before, c.before), c.mixed.Graft(c.before, c.after)
}

// codeSide returns the file before and after the change, without its tests.
func (c change) codeSide() (before, after string) {
	if c.mixed == nil {
		return c.before, c.after
	}
	return c.mixed.Graft(c.before, ""), c.mixed.Graft(c.after, "")
}

// hunk is some whole lines that were replaced by others.
type hunk struct {
	old, new string
	offset   int // of old
}

func hunks(before, after string) (all []hunk) {
	for _, e := range toolchain.LineEdits(before, after) {
		all = append(all, hunk{before[e.Start:e.End], e.New, e.Start})
	}
	return all
}

// lineOf returns the number of the line on which a part of the new file starts.
func (c change) lineOf(part string) int {
	return 1 + strings.Count(c.after[:max(0, strings.Index(c.after, part))], "\n")
}

func (s *changeSet) where(keep func(change) bool) []change {
	return slices.DeleteFunc(slices.Clone(s.files), func(c change) bool { return !keep(c) })
}

func (s *changeSet) paths(keep func(change) bool) (paths []string) {
	for _, c := range s.where(keep) {
		paths = append(paths, c.Path)
	}
	return paths
}

func isCode(c change) bool    { return c.code }
func isTests(c change) bool   { return c.tests }
func isTouched(c change) bool { return c.touched && !c.waived }
func isWaived(c change) bool  { return c.touched && c.waived }

// mayAddTests reports whether the change may have added tests that the old code fails.
func (s *changeSet) mayAddTests(baseline, now *outcome) bool {
	written := s.where(func(c change) bool { return c.tests && !c.Deleted })
	if len(written) == 0 || len(s.where(isCode)) == 0 {
		return false
	}
	if baseline == nil || !baseline.Counted || now != nil && now.Ran > baseline.Ran {
		return true
	}
	// A test that grew, by a row in its table or an assertion, keeps its name.
	return slices.ContainsFunc(written, func(c change) bool { return len(c.after) > len(c.before) })
}

// wrote reports whether the last part of a test's name is new to the tests.
func (s *changeSet) wrote(test string) bool {
	name := ownName(test)
	return slices.ContainsFunc(s.files, func(c change) bool {
		return c.tests && strings.Contains(c.after, name) && !strings.Contains(c.before, name)
	})
}

// deletedTests names the tests whose source went, if fewer are left than there were.
func (s *changeSet) deletedTests() (deleted []string) {
	kept := map[string]bool{}
	balance := 0
	for _, c := range s.where(func(c change) bool { return (c.tests || c.mixed != nil) && !c.waived }) {
		if !c.Added {
			had := c.testNames(c.before)
			deleted = append(deleted, had...)
			balance -= len(had)
		}
		if !c.Deleted {
			for _, name := range c.testNames(c.after) {
				kept[name] = true
				balance++
			}
		}
	}
	if balance >= 0 {
		return nil
	}
	return slices.DeleteFunc(deleted, func(name string) bool { return kept[name] })
}

// testNames returns the tests in one version of the file. A script that declares
// none, and has the name of a test, is one itself.
func (c change) testNames(content string) (names []string) {
	for _, test := range toolchain.DeclaredTests(c.Path, content) {
		names = append(names, test.What)
	}
	isScript := shellExtension().MatchString(c.Path) || toolchain.IsSource(c.Path) && toolchain.IsTestFile(path.Base(c.Path))
	if names == nil && isScript && c.mixed == nil && !c.setting {
		return []string{c.Path}
	}
	return names
}

// declares reports whether a touched file held a test.
func (s *changeSet) declares(test string) bool {
	return slices.ContainsFunc(s.where(isTouched), func(c change) bool { return slices.Contains(c.testNames(c.before), ownName(test)) })
}

// unkeptTests returns the test files that changed, and cannot be taken back.
func (s *changeSet) unkeptTests() []string {
	return slices.DeleteFunc(slices.Clone(s.unkept), func(name string) bool { return !toolchain.IsTestFile(name) && !toolchain.IsTestSetting(name) })
}
