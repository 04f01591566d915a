package verify

import (
	"fmt"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/protocol"
)

// Verdict is what the evidence says of a change.
type Verdict struct {
	Status protocol.Status
	Proof  protocol.Proof
	Reason string   // a sentence
	Risks  []string // sentences
	Tests  protocol.TestChanges
	// Advice is a sentence that names the flag which would accept the change, if
	// one would. It is among Risks too.
	Advice string
	// RedBefore says that the tests failed before the change too, and no failure is known to be new.
	RedBefore bool
	// Feedback is for the model, when the status is failed or needs_review.
	Feedback string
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
	touched := "The change touches tests or what runs them" + naming(e.touched)
	const noTest, unchecked = "The test command passes, but ran no test.", "The suite is empty, so nothing checks the change."
	switch {
	case !e.passes(e.now):
		return Verdict{Status: protocol.StatusFailed, Proof: protocol.ProofNone, Reason: whyRed(e.now)}, ""
	case !e.changed && e.before.red():
		return ok(protocol.ProofNone, "The tests pass, but nothing was changed.",
			"The tests went from red to green although nothing was changed: they are flaky, or depend on something outside the tree.")
	case !e.changed:
		return ok(protocol.ProofNone, "The tests pass, but nothing was changed.", "Nothing was changed, so the tests prove nothing about the task.")
	case len(e.suspicions) > 0:
		const reason = "The tests pass, but the code seems written to get round them."
		return Verdict{Status: protocol.StatusNeedsReview, Proof: protocol.ProofSuspect, Reason: reason, Risks: e.suspicions}, ""
	case e.now.empty() && e.before.green() && e.before.empty():
		return ok(protocol.ProofNone, noTest, unchecked)
	case e.originals == nil && e.needsOriginals():
		return Verdict{}, protocol.ProbeOriginalTests
	case e.shortfall() != "":
		return review("The tests pass, but not all of them ran.", e.shortfall())
	case len(e.unkept) > 0:
		return review("The tests pass, but the originals could not be tried.", "Something else changed these tests, and their originals were not kept"+naming(e.unkept))
	case e.originals != nil && e.originals.void != "":
		return review("The tests pass, but the originals could not be tried.", touched, "The run of the original tests proves nothing: "+e.originals.void+".")
	case e.originalsFail():
		return review("The tests pass as changed, but the originals do not"+naming(e.failingOriginals(e.originals.outcome)), touched)
	case len(e.excusedChanges()) > 0:
		return ok(protocol.ProofTestsChanged, "The tests pass, but for originals that may change.", "As --may-change allows, the code is not held to"+naming(e.excusedChanges()))
	case e.before.red() && e.now.green():
		return ok(protocol.ProofFixed, "The tests failed before the change and pass after it.")
	case e.originals != nil && e.originals.renames != "":
		return ok(protocol.ProofTestsChanged, "The tests changed along with the code, and the originals pass once renamed.")
	case e.now.empty():
		return ok(protocol.ProofNone, noTest, unchecked)
	case e.testsAdded && e.oldCode == nil:
		return Verdict{}, protocol.ProbeOldCode
	case e.testsAdded && e.newTestsFail():
		return ok(protocol.ProofNewTests, "The new tests fail on the old code and pass on the new.")
	case e.now.red():
		return ok(protocol.ProofHeld, "No test fails that did not fail before.")
	case e.before == nil:
		return ok(protocol.ProofHeld, "The tests pass. With no baseline, they may have passed before too.")
	}
	return ok(protocol.ProofHeld, "The tests pass, as they did before the change.")
}

// needsOriginals reports whether the change's tests may be what made the suite pass.
func (e evidence) needsOriginals() bool {
	return len(e.touched) > 0 || e.testsChanged && len(e.gone(e.now)) > 0
}

func whyRed(o *outcome) string {
	exit := ""
	if o.exitCode == 0 {
		exit = ", though the command exited with 0"
	}
	switch {
	case o.aborted != "":
		return "The test command " + o.aborted + "."
	case len(o.Unbuilt) > 0:
		return "The tests do not build or import" + exit + ": " + text.List(o.Unbuilt, 3) + "."
	case len(o.failed) > 0:
		return text.Count(len(o.failed), "test") + " failed" + exit + ": " + text.List(o.failed, 3) + "."
	case o.exitCode == 0:
		return "The results cannot be read: " + o.unread + "."
	}
	return fmt.Sprintf("The test command failed with exit code %d.", o.exitCode)
}
