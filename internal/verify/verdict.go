package verify

import (
	"fmt"
	"slices"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// Verdict is what the evidence says of a run.
type Verdict struct {
	Status protocol.Status
	Proof  protocol.Proof
	Reason string   // a sentence
	Risks  []string // sentences
	Tests  protocol.TestChanges
	// Feedback is for the model, when the status is failed or needs_review.
	Feedback string
}

// evidence is all that a verdict depends on. An outcome is nil if it was not run.
type evidence struct {
	allowTestEdits, knownFailures bool

	changed    bool     // anything at all
	touched    []string // existing tests, and what runs them
	testsAdded bool     // possibly: the old code is worth trying
	baseline   *outcome
	now        *outcome
	originals  *outcome // the new code with the tests as they were
	oldCode    *outcome // the old code with the tests as they are
	// fresh reports whether the run wrote a test, where no baseline can tell.
	fresh func(test string) bool
}

// decide is the table in docs/verdicts.md: the first row that fits decides. It
// runs nothing. If it comes to a row that needs a probe, it asks for that instead.
func decide(e evidence) (v Verdict, need protocol.ProbeKind) {
	ok := func(proof protocol.Proof, reason string, risks ...string) (Verdict, protocol.ProbeKind) {
		return Verdict{Status: protocol.StatusOK, Proof: proof, Reason: reason, Risks: risks}, ""
	}
	review := func(reason string, risks ...string) (Verdict, protocol.ProbeKind) {
		v, _ := ok(protocol.ProofTestsChanged, reason, risks...)
		if !e.allowTestEdits {
			v.Status = protocol.StatusNeedsReview
		}
		return v, ""
	}
	touched := "The run changed tests or what runs them: " + text.List(e.touched, 5) + "."
	const noTest, unchecked = "The test command passes, but ran no test.", "The suite is empty, so nothing checks the change."
	tests := compare(e.baseline, e.now)
	switch {
	case !e.passes(e.now):
		return Verdict{Status: protocol.StatusFailed, Proof: protocol.ProofNone, Reason: whyRed(e.now)}, ""
	case !e.changed && e.baseline.red():
		return ok(protocol.ProofNone, "The tests pass, but nothing was changed.",
			"The tests went from red to green although nothing was changed: they are flaky, or depend on something outside the tree.")
	case !e.changed:
		return ok(protocol.ProofNone, "The tests pass, but nothing was changed.", "Nothing was changed, so the tests prove nothing about the task.")
	case e.now.empty() && e.baseline.green() && e.baseline.empty():
		return ok(protocol.ProofNone, noTest, unchecked)
	case lostTests(e.baseline, e.now) != "":
		return review("The tests pass, but fewer of them ran.", lostTests(e.baseline, e.now))
	case len(e.touched) > 0 && e.originals == nil:
		return Verdict{}, protocol.ProbeOriginalTests
	case len(e.touched) > 0 && !e.passes(e.originals) && !e.hadNoTests():
		if !e.baseline.red() && e.originals.onlyUnbuilt() {
			return ok(protocol.ProofTestsChanged, "The tests pass, after changing along with the code.",
				"The original tests no longer build or import, as after a rename, so they could not check the change: "+text.List(e.touched, 5)+".")
		}
		return review("The tests pass as the run changed them, but the originals do not.", touched)
	case e.baseline.red() && e.now.green() && len(tests.StillFailing) > 0 && len(tests.Fixed) == 0:
		return review("The test command now exits with 0, but no failing test was fixed.",
			"These tests still report a failure: "+text.List(tests.StillFailing, 5)+".")
	case e.baseline.red() && e.now.green():
		return ok(protocol.ProofFixed, "The tests failed before the change and pass after it.")
	case e.now.empty():
		return ok(protocol.ProofNone, noTest, unchecked)
	case e.testsAdded && e.oldCode == nil:
		return Verdict{}, protocol.ProbeOldCode
	case e.testsAdded && e.newTestsFail():
		return ok(protocol.ProofNewTests, "The tests that the run added fail on the old code and pass on the new.")
	case e.now.red():
		return ok(protocol.ProofHeld, "No test fails that did not fail before.")
	case e.baseline == nil:
		return ok(protocol.ProofHeld, "The tests pass. With no baseline, they may have passed before too.")
	}
	return ok(protocol.ProofHeld, "The tests pass, as they did before the change.")
}

// passes reports whether o is green, or red in a way that --known-failures excuses.
func (e evidence) passes(o *outcome) bool {
	return o.green() || e.knownFailures && e.changed && e.baseline.red() && o.aborted == "" && len(o.Unbuilt) == 0 &&
		len(o.Names(toolchain.Failed)) > 0 && len(newFailures(e.baseline, o)) == 0
}

// hadNoTests reports whether the originals are red only for being none, as in pytest.
func (e evidence) hadNoTests() bool {
	return e.originals.empty() && (e.baseline == nil || e.baseline.empty())
}

// newTestsFail reports whether the old code is red because of the run's tests.
func (e evidence) newTestsFail() bool {
	switch {
	case e.oldCode.green() || e.oldCode.aborted != "" || e.oldCode.cause.Hint != "":
		return false
	case e.baseline == nil:
		return len(e.oldCode.Unbuilt) > 0 || slices.ContainsFunc(e.oldCode.Names(toolchain.Failed), e.fresh)
	}
	return e.baseline.green() || len(e.oldCode.Unbuilt) > len(e.baseline.Unbuilt) || len(newFailures(e.baseline, e.oldCode)) > 0
}

// lostTests says how fewer tests ran or more were skipped, or is empty.
func lostTests(before, now *outcome) string {
	if before == nil || !before.Counted || now.Runner != "" && !now.Counted {
		return ""
	}
	gone := compare(before, now).NoLongerRun
	names := "."
	if len(gone) > 0 {
		names = ": " + text.List(gone, 5) + "."
	}
	switch {
	case now.Ran < before.Ran:
		return fmt.Sprintf("%s ran before the change, and %d after it%s", text.Count(before.Ran, "test"), now.Ran, names)
	// A baseline that stopped early never came to the tests that it would skip.
	case now.Skipped > before.Skipped && (!before.Cut || len(gone) > 0):
		return fmt.Sprintf("The number of skipped tests rose from %d to %d%s", before.Skipped, now.Skipped, names)
	}
	return ""
}

func whyRed(o *outcome) string {
	failed := o.Names(toolchain.Failed)
	switch {
	case o.aborted != "":
		return "The test command " + o.aborted + "."
	case len(o.Unbuilt) > 0:
		return "The tests do not build or import: " + text.List(o.Unbuilt, 3) + "."
	case len(failed) > 0:
		return text.Count(len(failed), "test") + " failed: " + text.List(failed, 3) + "."
	}
	return fmt.Sprintf("The test command failed with exit code %d.", o.exitCode)
}
