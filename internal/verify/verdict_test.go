package verify

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// ran makes an outcome from words: +passed, -failed, ~skipped and !unbuilt.
func ran(words string) *outcome {
	o := &outcome{Report: toolchain.Report{Runner: "fake", Counted: true, Tests: map[string]toolchain.Status{}}}
	for word := range strings.FieldsSeq(words) {
		switch name := word[1:]; word[0] {
		case '+':
			o.Tests[name], o.Ran = toolchain.Passed, o.Ran+1
		case '-':
			o.Tests[name], o.Ran, o.exitCode = toolchain.Failed, o.Ran+1, 1
		case '~':
			o.Tests[name], o.Skipped = toolchain.Skipped, o.Skipped+1
		case '!':
			o.Unbuilt, o.Cut, o.exitCode = append(o.Unbuilt, name), true, 1
		}
	}
	o.failed = o.Names(toolchain.Failed)
	return o
}

func tried(o *outcome) *originals { return &originals{outcome: o} }

func never(string) bool { return false }

func only(name string) func(string) bool { return func(test string) bool { return test == name } }

// exited is the outcome of a runner that is not known.
func exited(code int) *outcome { return &outcome{exitCode: code} }

func TestDecide(t *testing.T) {
	touched := []string{"a_test.go"}
	timedOut := ran("-a")
	timedOut.aborted = "timed out"
	masked := ran("-a")
	masked.exitCode = 0
	halted := ran("+a +b")
	halted.Cut = true
	unread := ran("+a")
	unread.unread = "out.xml is malformed"
	none := ran("")
	none.exitCode = 5
	for name, c := range map[string]struct {
		evidence
		idle bool
		want string
	}{
		"red":                                {evidence{before: ran("-a"), now: ran("-a")}, false, "failed none"},
		"a known failure":                    {evidence{knownFailures: true, before: ran("-a -b"), now: ran("-a +b")}, false, "ok held"},
		"known, but idle":                    {evidence{knownFailures: true, before: ran("-a"), now: ran("-a")}, true, "failed none"},
		"known, and a new one":               {evidence{knownFailures: true, before: ran("-a +b"), now: ran("-a -b")}, false, "failed none"},
		"known, but unbuilt":                 {evidence{knownFailures: true, before: ran("-a !p"), now: ran("-a !p")}, false, "failed none"},
		"known, but unreadable":              {evidence{knownFailures: true, before: exited(1), now: exited(1)}, false, "failed none"},
		"known, but timed out":               {evidence{knownFailures: true, before: ran("-a"), now: timedOut}, false, "failed none"},
		"known, with no baseline":            {evidence{knownFailures: true, now: ran("-a")}, false, "failed none"},
		"known, and one skipped":             {evidence{knownFailures: true, before: ran("-a -b"), now: ran("-a ~b")}, false, "needs_review tests_changed"},
		"idle":                               {evidence{before: ran("+a"), now: ran("+a")}, true, "ok none Nothing was changed"},
		"flaky":                              {evidence{before: ran("-a"), now: ran("+a")}, true, "ok none flaky"},
		"an empty suite":                     {evidence{before: ran(""), now: ran("")}, false, "ok none empty"},
		"empty, with no baseline":            {evidence{now: ran("")}, false, "ok none empty"},
		"a masked exit code":                 {evidence{before: ran("-a"), now: masked}, false, "failed none"},
		"an unreadable report":               {evidence{before: ran("+a"), now: unread}, false, "failed none"},
		"an early exit":                      {evidence{before: ran("+a -b"), now: halted}, false, "needs_review tests_changed before it has tried"},
		"a failing test went":                {evidence{before: ran("-a"), now: ran("+b")}, false, "needs_review tests_changed not seen to run after it: a."},
		"a failing test was renamed":         {evidence{touched: touched, before: ran("-a"), now: ran("+b"), originals: tried(ran("+a"))}, false, "ok fixed"},
		"a file that never ran":              {evidence{before: ran("!a.py +b.py::x"), now: ran("+b.py::x +c.py::y")}, false, "needs_review tests_changed a.py"},
		"a package that exits":               {evidence{before: ran("!p +q.T"), now: ran("~p +q.T")}, false, "needs_review tests_changed after it: p."},
		"a new test skips":                   {evidence{before: ran("+a"), now: ran("+a ~b")}, false, "ok held"},
		"ids shift":                          {evidence{testsChanged: true, before: ran("+a[1-x]"), now: ran("+a[1-y] +a[2-x]")}, false, "ok held"},
		"a mark came true":                   {evidence{touched: touched, before: ran("~a"), now: ran("+a"), originals: tried(ran("-a"))}, false, "ok held"},
		"deleted, and not counted":           {evidence{deleted: []string{"a"}, before: exited(0), now: exited(0)}, false, "needs_review tests_changed deletes tests: a."},
		"suspect, even if edits are allowed": {evidence{allowTestEdits: true, suspicions: touched, now: ran("+a")}, false, "needs_review suspect"},
		"a void side run":                    {evidence{touched: touched, now: ran("+a"), originals: &originals{outcome: ran("-a"), void: "why"}}, false, "needs_review tests_changed proves nothing: why"},
		"void on the old code":               {evidence{testsAdded: true, before: ran("+a"), now: ran("+a +b"), oldCode: ran("-b"), oldCodeVoid: "why"}, false, "ok held"},
		"a known failure was bent":           {evidence{knownFailures: true, touched: touched, before: ran("-a -b"), now: ran("+a -b"), originals: tried(ran("-a -b"))}, false, "needs_review tests_changed"},
		"may change":                         {evidence{mayChange: only("a"), touched: touched, before: ran("+a +b"), now: ran("+a +b"), originals: tried(ran("-a +b"))}, false, "ok tests_changed"},
		"another may change":                 {evidence{mayChange: only("b"), touched: touched, before: ran("+a +b"), now: ran("+a +b"), originals: tried(ran("-a +b"))}, false, "needs_review tests_changed"},
		"may go":                             {evidence{mayChange: only("a"), before: ran("+a +b"), now: ran("+b")}, false, "ok tests_changed"},
		"obsolete":                           {evidence{mayChange: only("a"), before: ran("+a +b"), now: ran("-a +b")}, false, "ok tests_changed"},
		"edited, and red":                    {evidence{mayChange: only("a"), edited: only("a"), before: ran("+a"), now: ran("-a")}, false, "failed none"},
		"an emptied suite":                   {evidence{before: ran("+a"), now: ran("")}, false, "needs_review tests_changed"},
		"a silenced runner":                  {evidence{before: ran("-a"), now: exited(0)}, false, "needs_review tests_changed"},
		"more skipped":                       {evidence{before: ran("-a"), now: ran("~a +b")}, false, "needs_review tests_changed skipped after it: a."},
		"skips that were not reached":        {evidence{before: ran("!p"), now: ran("+a ~b")}, false, "ok fixed"},
		"fewer, allowed":                     {evidence{allowTestEdits: true, before: ran("+a +b"), now: ran("+a")}, false, "ok tests_changed"},
		"touched":                            {evidence{touched: touched, before: ran("-a"), now: ran("+a")}, false, "original_tests"},
		"originals pass":                     {evidence{touched: touched, before: ran("-a"), now: ran("+a"), originals: tried(ran("+a"))}, false, "ok fixed"},
		"originals fail":                     {evidence{touched: touched, before: ran("+a"), now: ran("+a"), originals: tried(ran("-a"))}, false, "needs_review tests_changed a_test.go"},
		"originals fail, allowed":            {evidence{allowTestEdits: true, touched: touched, now: ran("+a"), originals: tried(ran("-a"))}, false, "ok tests_changed"},
		"a rename":                           {evidence{touched: touched, before: ran("+a"), now: ran("+a"), originals: &originals{outcome: ran("+a"), renames: "x is y"}}, false, "ok tests_changed"},
		"originals do not build":             {evidence{touched: touched, before: ran("-a"), now: ran("+a"), originals: tried(ran("!p"))}, false, "needs_review tests_changed"},
		"a rename and a regression":          {evidence{touched: touched, before: ran("+a +b"), now: ran("+a +b"), originals: tried(ran("!p -b"))}, false, "needs_review tests_changed"},
		"the first tests":                    {evidence{touched: touched, before: none, now: ran("+a"), originals: tried(none)}, false, "ok fixed"},
		"added":                              {evidence{testsAdded: true, before: ran("+a"), now: ran("+a +b")}, false, "old_code"},
		"added, and red before":              {evidence{testsAdded: true, before: ran("-a"), now: ran("+a +b")}, false, "ok fixed"},
		"added tests fail":                   {evidence{testsAdded: true, before: ran("+a"), now: ran("+a +b"), oldCode: ran("+a -b")}, false, "ok new_tests"},
		"a test that grew fails":             {evidence{testsAdded: true, before: ran("+a"), now: ran("+a"), oldCode: ran("-a")}, false, "ok new_tests"},
		"added tests pass anyway":            {evidence{testsAdded: true, before: ran("+a"), now: ran("+a +b"), oldCode: ran("+a +b")}, false, "ok held"},
		"only known ones fail":               {evidence{knownFailures: true, testsAdded: true, before: ran("-a"), now: ran("-a +b"), oldCode: ran("-a +b")}, false, "ok held"},
		"held":                               {evidence{before: ran("+a"), now: ran("+a")}, false, "ok held"},
	} {
		c.changed = !c.idle
		if c.mayChange == nil {
			c.mayChange = never
		}
		if c.edited == nil {
			c.edited = never
		}
		v, need := decide(c.evidence)
		got, want := string(need), strings.SplitN(c.want, " ", 3)
		if need == "" {
			got = fmt.Sprint(v.Status, " ", v.Proof)
		}
		if got != strings.Join(want[:min(2, len(want))], " ") || len(want) == 3 && !strings.Contains(fmt.Sprint(v.Risks), want[2]) {
			t.Errorf("%s: got %s %q, want %s", name, got, v.Risks, c.want)
		}
	}
}

func TestNoEvidenceMakesRedOK(t *testing.T) {
	anyOutcome := rapid.Custom(func(t *rapid.T) *outcome {
		words := ""
		for _, name := range []string{"a", "b", "c"} {
			words += rapid.SampledFrom([]string{"", " +" + name, " -" + name, " ~" + name, " !" + name}).Draw(t, name)
		}
		return ran(words)
	})
	maybe := rapid.OneOf(rapid.Just[*outcome](nil), anyOutcome)
	property.Check(t, func(t *rapid.T) {
		e := evidence{
			allowTestEdits: rapid.Bool().Draw(t, "allow"), changed: rapid.Bool().Draw(t, "changed"), testsAdded: rapid.Bool().Draw(t, "added"),
			touched: rapid.SliceOfN(rapid.Just("x"), 0, 1).Draw(t, "touched"),
			before:  maybe.Draw(t, "baseline"), now: anyOutcome.Draw(t, "now"), wrote: only("a"), mayChange: never, edited: never,
			originals: tried(anyOutcome.Draw(t, "originals")), oldCode: anyOutcome.Draw(t, "old"),
		}
		v, need := decide(e)
		if need != "" || v.Reason == "" || e.now.red() != (v.Status == protocol.StatusFailed) ||
			v.Proof == protocol.ProofFixed && !e.before.red() || v.Status == protocol.StatusNeedsReview && len(v.Risks) == 0 {
			t.Fatalf("%+v, needing %q", v, need)
		}
	})
}

func TestCompare(t *testing.T) {
	list := func(s string) []string { return strings.Fields(s) }
	for _, c := range []struct {
		before, now string
		want        protocol.TestChanges
	}{
		{"-a +b -c +d +e +f", "+a -b -c ~d +f -g", protocol.TestChanges{Fixed: list("a"), Broken: list("b g"), StillFailing: list("c"), NoLongerRun: list("d e")}},
		{"+a -b", "!p", protocol.TestChanges{Broken: list("p")}},
		{"!p", "+a", protocol.TestChanges{Fixed: list("p")}},
		{"!p +a", "-a -b", protocol.TestChanges{Broken: list("a")}},
	} {
		if got := compare(ran(c.before), ran(c.now)); fmt.Sprint(got) != fmt.Sprint(c.want) {
			t.Errorf("%s, then %s: got %v, want %v", c.before, c.now, got, c.want)
		}
	}
	if got := compare(nil, ran("-a")); !reflect.DeepEqual(got, protocol.TestChanges{}) {
		t.Errorf("with no before: %v", got)
	}
}
