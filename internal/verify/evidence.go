package verify

import (
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
)

// evidence is all that a verdict depends on. An outcome is nil if it was not run.
type evidence struct {
	allowTestEdits, knownFailures bool

	changed      bool     // anything at all
	testsChanged bool     // new ones included
	testsAdded   bool     // possibly: the old code is worth trying
	touched      []string // the files of existing tests, and of what runs them
	waived       []string // those that --may-change covers, which touched leaves out
	unkept       []string // those whose originals nothing kept
	deleted      []string // the tests whose source went
	suspicions   []string // sentences

	// Each of these takes the name of a test.
	mayChange func(string) bool // --may-change covers it
	edited    func(string) bool // the change wrote or edited it
	wrote     func(string) bool // the change wrote it

	before, now *outcome
	originals   *originals
	oldCode     *outcome // the old code with the tests as they are
	oldCodeVoid string   // why that proves nothing
}

// originals is how the tests as they were fare on the new code.
type originals struct {
	*outcome
	renames string // what was renamed in them first
	void    string // why the outcome proves nothing
}

// passes reports whether o is green, or red only in ways that the user excused.
func (e evidence) passes(o *outcome) bool {
	readable := o.aborted == "" && o.unread == "" && len(o.failures()) > 0
	return o.green() || e.changed && readable && len(e.unexcused(o)) == 0
}

func (e evidence) unexcused(o *outcome) []string {
	return slices.DeleteFunc(o.failures(), func(test string) bool { return e.isKnown(test) || e.isObsolete(test) })
}

func (e evidence) isKnown(test string) bool {
	return e.knownFailures && e.before.status(test) == toolchain.Failed
}

// isObsolete reports whether a test is an original that may fail.
func (e evidence) isObsolete(test string) bool { return e.mayChange(test) && !e.edited(test) }

// failingOriginals returns the failures that count against the new code.
func (e evidence) failingOriginals(o *outcome) []string {
	return slices.DeleteFunc(o.failures(), e.excusesOriginal)
}

func (e evidence) excusesOriginal(test string) bool {
	stillKnown := e.isKnown(test) && e.now.status(test) == toolchain.Failed
	// A test that was expected to fail held the code to nothing.
	cameTrue := e.before.status(test) == toolchain.Skipped && e.now.status(test) == toolchain.Passed
	return stillKnown || cameTrue || e.mayChange(test)
}

// upholds reports whether a run of the original tests shows all that it must.
func (e evidence) upholds(o *outcome) bool {
	if o.aborted != "" || o.unread != "" || len(e.failingOriginals(o)) > 0 {
		return false
	}
	if o.red() && len(o.failures()) == 0 {
		// To find no test is a failure to pytest.
		return o.empty() && !o.narrowed && (e.before == nil || e.before.empty())
	}
	if !o.narrowed {
		return e.lost(o) == "" && len(e.unproven(o)) == 0
	}
	didNotRun := func(test string) bool { return !o.ran(test) }
	return o.Ran > 0 && !o.Cut && !slices.ContainsFunc(e.before.failed, didNotRun)
}

// originalsFail reports whether the original tests were tried, and fell short.
func (e evidence) originalsFail() bool { return e.originals != nil && !e.upholds(e.originals.outcome) }

// gone returns the tests that no longer run in o, and had to.
func (e evidence) gone(o *outcome) []string {
	if e.before == nil {
		return nil
	}
	return slices.DeleteFunc(noLongerRun(e.before, o), e.mayChange)
}

// unproven returns what failed before, and is not seen to run in o.
func (e evidence) unproven(o *outcome) []string {
	if e.before == nil {
		return nil
	}
	owed := slices.DeleteFunc(e.gone(o), func(test string) bool { return !e.before.fails(test) })
	for _, unit := range e.before.Unbuilt {
		if !e.mayChange(unit) && !unitRan(unit, e.before, o) {
			owed = append(owed, unit)
		}
	}
	return owed
}

// lost says how o falls short of the tests that ran before, or is empty. A test
// that was only renamed is not lost.
func (e evidence) lost(o *outcome) string {
	before := e.before
	if before == nil {
		return ""
	}
	gone := e.gone(o)
	skipped := slices.ContainsFunc(gone, func(test string) bool { return o.status(test) == toolchain.Skipped })
	switch {
	case before.Runner != "" && o.Runner == "":
		return "The test runner no longer reports any result" + naming(gone)
	case o.green() && o.Cut && (before.red() || !before.Cut):
		return "The test command exits with 0 before it has tried every test" + naming(gone)
	case !before.Counted || !o.Counted:
		return ""
	case o.Ran+e.released(o) < before.Ran:
		if len(gone) == 0 {
			gone = e.deleted
		}
		return fmt.Sprintf("%s ran before the change, and %d after it%s", text.Count(before.Ran, "test"), o.Ran, naming(gone))
	case skipped || len(gone) > 0 && o.Skipped > before.Skipped:
		return "Tests that ran before the change are skipped after it" + naming(gone)
	}
	return ""
}

// released counts the tests that no longer run in o, and that --may-change lets go.
func (e evidence) released(o *outcome) (n int) {
	if !e.before.NamesAll() {
		return len(e.deleted) - len(e.deletedUnexcused())
	}
	for test, was := range e.before.Tests {
		if was != toolchain.Skipped && !o.ran(test) && e.mayChange(test) {
			n++
		}
	}
	return n
}

func (e evidence) deletedUnexcused() []string {
	return slices.DeleteFunc(slices.Clone(e.deleted), e.mayChange)
}

// shortfall says which tests the change lost or did not prove, or is empty.
func (e evidence) shortfall() string {
	if lost := e.lost(e.now); lost != "" {
		return lost
	}
	// The originals speak for a failing test that has been renamed.
	if owed := e.unproven(e.now); len(owed) > 0 && e.originals == nil {
		return "These failed before the change, and are not seen to run after it" + naming(owed)
	}
	countsTell := e.before != nil && e.before.Counted && !e.before.Cut && e.now.Counted
	if deleted := e.deletedUnexcused(); len(deleted) > 0 && !countsTell {
		return "The change deletes tests" + naming(deleted)
	}
	return ""
}

// naming ends a sentence, with some names if there are any.
func naming(names []string) string {
	if len(names) == 0 {
		return "."
	}
	return ": " + text.List(names, 5) + "."
}

// excusedChanges returns the tests and files for which --may-change was needed.
func (e evidence) excusedChanges() []string {
	tests := slices.Concat(e.now.failures(), e.deleted)
	if e.before != nil {
		tests = append(tests, noLongerRun(e.before, e.now)...)
	}
	if e.originals != nil {
		tests = append(tests, e.originals.failures()...)
	}
	tests = slices.DeleteFunc(tests, func(test string) bool { return !e.mayChange(test) })
	return slices.Compact(slices.Sorted(slices.Values(append(tests, e.waived...))))
}

// newTestsFail reports whether the old code is red because of the change's tests.
func (e evidence) newTestsFail() bool {
	o := e.oldCode
	switch {
	case o.green() || o.aborted != "" || o.cause.Hint != "" || e.oldCodeVoid != "":
		return false
	case e.before == nil:
		return len(o.Unbuilt) > 0 || slices.ContainsFunc(o.failed, e.wrote)
	case o.narrowed && o.Runner != "":
		return len(newFailures(e.before, o)) > 0
	}
	return e.before.green() || len(newFailures(e.before, o)) > 0
}
