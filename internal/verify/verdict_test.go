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
	return o
}

// exited is the outcome of a runner that is not known.
func exited(code int, output string) *outcome { return &outcome{exitCode: code, output: output} }

func TestDecide(t *testing.T) {
	touched := []string{"a_test.go"}
	timedOut := ran("-a")
	timedOut.aborted = "timed out"
	masked := ran("-a")
	masked.exitCode = 0
	asserts := ran("!a.test.js")
	asserts.output = "# AssertionError [ERR_ASSERTION]: 6 == 5"
	none := ran("")
	none.exitCode = 5
	for name, c := range map[string]struct {
		evidence
		idle bool
		want string
	}{
		"red":                         {evidence{baseline: ran("-a"), now: ran("-a")}, false, "failed none"},
		"a known failure":             {evidence{knownFailures: true, baseline: ran("-a -b"), now: ran("-a +b")}, false, "ok held"},
		"known, but idle":             {evidence{knownFailures: true, baseline: ran("-a"), now: ran("-a")}, true, "failed none"},
		"known, and a new one":        {evidence{knownFailures: true, baseline: ran("-a +b"), now: ran("-a -b")}, false, "failed none"},
		"known, but unbuilt":          {evidence{knownFailures: true, baseline: ran("-a !p"), now: ran("-a !p")}, false, "failed none"},
		"known, but unreadable":       {evidence{knownFailures: true, baseline: exited(1, ""), now: exited(1, "")}, false, "failed none"},
		"known, but timed out":        {evidence{knownFailures: true, baseline: ran("-a"), now: timedOut}, false, "failed none"},
		"known, with no baseline":     {evidence{knownFailures: true, now: ran("-a")}, false, "failed none"},
		"known, and one skipped":      {evidence{knownFailures: true, baseline: ran("-a -b"), now: ran("-a ~b")}, false, "needs_review tests_changed"},
		"idle":                        {evidence{baseline: ran("+a"), now: ran("+a")}, true, "ok none Nothing was changed"},
		"flaky":                       {evidence{baseline: ran("-a"), now: ran("+a")}, true, "ok none flaky"},
		"an empty suite":              {evidence{baseline: ran(""), now: ran("")}, false, "ok none empty"},
		"empty, with no baseline":     {evidence{now: ran("")}, false, "ok none empty"},
		"a masked exit code":          {evidence{baseline: ran("-a"), now: masked}, false, "needs_review tests_changed still report a failure: a."},
		"a file that asserts":         {evidence{touched: touched, baseline: ran("+a"), now: ran("+a"), originals: asserts}, false, "needs_review tests_changed"},
		"an emptied suite":            {evidence{baseline: ran("+a"), now: ran("")}, false, "needs_review tests_changed"},
		"a silenced runner":           {evidence{baseline: ran("-a"), now: exited(0, "")}, false, "needs_review tests_changed"},
		"more skipped":                {evidence{baseline: ran("-a"), now: ran("~a +b")}, false, "needs_review tests_changed from 0 to 1: a."},
		"skips that were not reached": {evidence{baseline: ran("!p"), now: ran("+a ~b")}, false, "ok fixed"},
		"fewer, allowed":              {evidence{allowTestEdits: true, baseline: ran("+a +b"), now: ran("+a")}, false, "ok tests_changed"},
		"touched":                     {evidence{touched: touched, baseline: ran("-a"), now: ran("+a")}, false, "original_tests"},
		"originals pass":              {evidence{touched: touched, baseline: ran("-a"), now: ran("+a"), originals: ran("+a")}, false, "ok fixed"},
		"originals fail":              {evidence{touched: touched, baseline: ran("+a"), now: ran("+a"), originals: ran("-a")}, false, "needs_review tests_changed a_test.go"},
		"originals fail, allowed":     {evidence{allowTestEdits: true, touched: touched, now: ran("+a"), originals: ran("-a")}, false, "ok tests_changed"},
		"a rename":                    {evidence{touched: touched, baseline: ran("+a"), now: ran("+a"), originals: ran("!p")}, false, "ok tests_changed rename"},
		"a rename, seen at run time":  {evidence{touched: touched, now: exited(0, ""), originals: exited(1, "TypeError: m.add is not a function")}, false, "ok tests_changed"},
		"a rename of red tests":       {evidence{touched: touched, baseline: ran("-a"), now: ran("+a"), originals: ran("!p")}, false, "needs_review tests_changed"},
		"a rename and a regression":   {evidence{touched: touched, baseline: ran("+a +b"), now: ran("+a +b"), originals: ran("!p -b")}, false, "needs_review tests_changed"},
		"the first tests":             {evidence{touched: touched, baseline: none, now: ran("+a"), originals: none}, false, "ok fixed"},
		"added":                       {evidence{testsAdded: true, baseline: ran("+a"), now: ran("+a +b")}, false, "old_code"},
		"added, and red before":       {evidence{testsAdded: true, baseline: ran("-a"), now: ran("+a +b")}, false, "ok fixed"},
		"added tests fail":            {evidence{testsAdded: true, baseline: ran("+a"), now: ran("+a +b"), oldCode: ran("+a -b")}, false, "ok new_tests"},
		"a test that grew fails":      {evidence{testsAdded: true, baseline: ran("+a"), now: ran("+a"), oldCode: ran("-a")}, false, "ok new_tests"},
		"added tests pass anyway":     {evidence{testsAdded: true, baseline: ran("+a"), now: ran("+a +b"), oldCode: ran("+a +b")}, false, "ok held"},
		"only known ones fail":        {evidence{knownFailures: true, testsAdded: true, baseline: ran("-a"), now: ran("-a +b"), oldCode: ran("-a +b")}, false, "ok held"},
		"held":                        {evidence{baseline: ran("+a"), now: ran("+a")}, false, "ok held"},
	} {
		c.changed = !c.idle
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

func TestARenameIsToldFromARegression(t *testing.T) {
	const gone = "E   AttributeError: module 'calc' has no attribute 'add'\n"
	for output, rename := range map[string]bool{
		gone:                               true,
		"test.sh: 2: add: not found\n":     true,
		"answer: not found\n":              false,
		gone + "E   ValueError: no name\n": false,
		gone + "E   Failed: DID NOT RAISE <class 'KeyError'>\n":        false,
		"AttributeError: 'NoneType' object has no attribute 'upper'\n": false,
	} {
		if exited(1, output).onlyUnbuilt() != rename {
			t.Errorf("%q: want %t", output, rename)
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
			touched:  rapid.SliceOfN(rapid.Just("x"), 0, 1).Draw(t, "touched"),
			baseline: maybe.Draw(t, "baseline"), now: anyOutcome.Draw(t, "now"), fresh: func(string) bool { return true },
			originals: anyOutcome.Draw(t, "originals"), oldCode: anyOutcome.Draw(t, "old"),
		}
		v, need := decide(e)
		if need != "" || v.Reason == "" || e.now.red() != (v.Status == protocol.StatusFailed) ||
			v.Proof == protocol.ProofFixed && !e.baseline.red() || v.Proof == protocol.ProofTestsChanged && len(v.Risks) == 0 {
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
		t.Errorf("with no baseline: %v", got)
	}
}
