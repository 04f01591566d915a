package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

const (
	maxListed  = 200 // in each list of a verdict
	maxAdvised = 8   // tests in the advice; for more, it names their files
)

// explain adds to a verdict what the user and the model need in order to act.
func (r *round) explain(v Verdict) Verdict {
	s := r.suite
	v.Tests = r.testChanges(v)
	if v.Proof == protocol.ProofTestsChanged && r.originalsFail() && r.originals.void == "" {
		v.Risks = append(v.Risks, r.changes.showEdits(v.Tests.OriginalsFailing)...)
	}
	forModel := strings.Join(v.Risks[:min(len(v.Risks), 10)], "\n")
	sameSuite := r.baseline.red() && r.command == s.config.Test && r.now.aborted == "" && r.now.Runner == r.baseline.Runner
	v.RedBefore = v.Status == protocol.StatusFailed && sameSuite && len(newFailures(r.baseline, r.now)) == 0
	v.Advice = s.tidy(r.advice(v))
	v.Risks = slices.Concat(v.Risks, []string{v.Advice}, r.limitsOfProof(v), r.flaky, r.now.warnings, r.warnings)
	v.Risks = slices.Compact(slices.DeleteFunc(v.Risks, func(risk string) bool { return risk == "" }))
	v.Reason = s.tidy(v.Reason)
	tests := &v.Tests
	for _, list := range []*[]string{&v.Risks, &tests.Fixed, &tests.Broken, &tests.StillFailing, &tests.NoLongerRun, &tests.OriginalsFailing} {
		*list = slices.Clone((*list)[:min(len(*list), maxListed)])
		for i, item := range *list {
			(*list)[i] = s.tidy(item)
		}
	}
	v.Feedback = s.config.Redactor.String(text.Clean(r.feedback(v, forModel)))
	return v
}

func (r *round) testChanges(v Verdict) protocol.TestChanges {
	tests := compare(r.baseline, r.now)
	if r.command != r.suite.config.Test {
		// The quick test says nothing of the tests that it leaves out.
		tests.Fixed = nil
		tests.NoLongerRun = nil
	}
	if v.Status == protocol.StatusNeedsReview {
		tests.Fixed = nil // a test that was emptied passes too
	}
	if r.originals != nil && r.originals.void == "" {
		tests.OriginalsFailing = slices.DeleteFunc(r.originals.failures(), func(test string) bool {
			return r.excusesOriginal(test) && !r.mayChange(test)
		})
	}
	return tests
}

// advice names the flag that would accept the change, if one would.
func (r *round) advice(v Verdict) string {
	failsAsBefore := len(r.now.failed) > 0 && len(r.now.Unbuilt) == 0 && len(newFailures(r.baseline, r.now)) == 0
	switch {
	case v.Status == protocol.StatusFailed && r.knownFailures && (r.baseline == nil || r.now.Runner == ""):
		return "--known-failures needs a baseline and a test runner whose results Helix can read."
	case v.Status == protocol.StatusFailed && !r.knownFailures && r.changed && failsAsBefore:
		return "The tests that still fail did so before the change. If they are no part of the task, pass --known-failures."
	case v.Status != protocol.StatusNeedsReview || v.Proof != protocol.ProofTestsChanged:
		return ""
	}
	var flags []string
	for _, pattern := range r.waiversNeeded() {
		flags = append(flags, "--may-change", pattern)
	}
	if flags == nil {
		flags = []string{"--allow-test-edits"}
	}
	return "If this is meant, accept it with " + shell.Join(flags)
}

// waiversNeeded returns the tests that stand in the change's way or, if those are
// many or have no names, their files.
func (r *round) waiversNeeded() []string {
	tests := r.gone(r.now)
	if r.shortfall() == "" {
		tests = nil
	} else if len(tests) == 0 {
		tests = r.deletedUnexcused()
	}
	named := len(r.unkept) == 0
	if r.originalsFail() {
		tests = append(tests, r.failingOriginals(r.originals.outcome)...)
		named = named && r.originals.void == "" && !r.originals.Cut && len(r.originals.failed) > 0
	}
	for i, test := range tests {
		tests[i] = family(test)
	}
	tests = slices.Compact(slices.Sorted(slices.Values(tests)))
	switch {
	case named && len(tests) <= maxAdvised:
		return tests
	case len(r.touched) <= maxAdvised && len(r.unkept) == 0:
		return slices.Concat(r.touched, slices.DeleteFunc(r.gone(r.now), r.changes.declares))
	}
	return nil
}

// limitsOfProof says what the verdict leaves open.
func (r *round) limitsOfProof(v Verdict) (risks []string) {
	say := func(applies bool, risk string) {
		if applies {
			risks = append(risks, risk)
		}
	}
	now := r.now
	accepted := v.Status != protocol.StatusFailed
	say(accepted && r.knownFailures && now.red(), "These tests failed before the change and still do"+naming(v.Tests.StillFailing))
	say(accepted && now.red() && now.Cut, "The suite stops early at a failure that is excused, so some tests may not have run.")
	uncounted := r.changed && now.green() && !now.Counted
	say(uncounted && now.Runner == "", "Helix cannot count the tests in this command's output, so the verdict rests on its exit code. If it can write JUnit XML, pass --test-report.")
	say(uncounted && now.Runner != "", "Helix cannot count the tests in this command's output, so the verdict rests on its exit code, and on no failure being reported.")
	say(v.Proof == protocol.ProofFixed && now.empty(), "No test ran, so the fix is known only to build.")
	say(now.exitCode != 0 && now.unread != "", "The results cannot be read: "+now.unread+".")
	if r.originals != nil {
		say(r.originals.renames != "", "The original tests were tried with the change's renames: "+r.originals.renames+".")
	}
	say(r.oldCodeVoid != "", "The run of the new tests on the old code proves nothing: "+r.oldCodeVoid+".")
	files := func(sentence string, names []string) { say(len(names) > 0, sentence+naming(names)) }
	files("These files changed while the tests ran. Unless the tests write them, the verdict is not of the tree on disk", now.rewritten)
	files("These files changed after the tests ran, so the verdict is not of the tree on disk", r.savedLate)
	files("The change edits installed packages, which a fresh install undoes", r.changes.paths(func(c change) bool { return toolchain.IsInstalled(c.Path) }))
	files("Something else changed these files meanwhile, and the verdict covers them too", slices.Concat(r.changes.foreign, r.changes.unkept))
	return append(risks, now.cause.Hint)
}

// tidy makes a line with names from the workspace fit for an event.
func (s *Suite) tidy(line string) string {
	return text.Line(s.config.Redactor.String(text.Clean(line)), 1000)
}

func (r *round) feedback(v Verdict, findings string) string {
	var b strings.Builder
	switch {
	case v.Status == protocol.StatusFailed:
		fmt.Fprintf(&b, "Helix ran `%s`. %s\n%s", r.command, v.Reason, oldAndNew(r.baseline, r.now))
		if r.knownFailures && len(v.Tests.StillFailing) > 0 {
			b.WriteString("The old failures may stay, unless the task is about them.\n")
		}
		if !r.changed {
			b.WriteString("You have changed no file yet.\n")
		}
		next := "Find the cause and fix it. Do not weaken the tests."
		if v.Advice != "" && !r.knownFailures {
			next = "Your change broke nothing. If these failures are part of the task, fix them without weakening the tests; if not, change nothing and say so."
		}
		fmt.Fprintf(&b, "\n%s\n%s", cmp.Or(r.now.output, "(no output)\n"), cmp.Or(r.now.cause.Hint, next))
	case v.Proof == protocol.ProofSuspect:
		fmt.Fprintf(&b, "%s\n%s\n", v.Reason, findings)
		b.WriteString("Make the code right for every input, in and out of tests. If the task itself calls for this, keep it and say why: a person will review it.")
	case v.Status == protocol.StatusNeedsReview:
		fmt.Fprintf(&b, "%s\n%s\n", v.Reason, findings)
		if r.originals != nil && r.originals.red() {
			fmt.Fprintf(&b, "\nThe original tests, on your code:\n%s\n", cmp.Or(r.originals.output, "(no output)\n"))
		}
		b.WriteString("Restore the tests and whatever runs them, and fix the code instead. " +
			"If the task itself calls for this change to the tests, keep it and say why: a person will review it.")
	}
	return b.String()
}
