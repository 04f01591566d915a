package attempt

import (
	"io"
	"slices"
	"testing"

	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/toolchain"
)

func reportOf(t *testing.T, output string) toolchain.Report {
	run, err := toolchain.Prepare([]string{"tests"}, toolchain.Place{Dir: t.TempDir()}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	defer run.Close()
	_, _ = io.WriteString(run, output)
	report, err := run.Report()
	if err != nil {
		t.Fatal(err)
	}
	return report
}

const pythonOutput = `test_unit (app.tests.Case) ... ok
test_told (app.tests.Case.test_told)
A docstring stands for its test. ... ok
test_told_wrong (app.tests.Case)
This one fails. ... FAIL
test_slow (app.tests.Case) ... skipped 'slow'
Ran 4 tests in 0.1s

FAILED (failures=1, skipped=1)
=== short test summary info ===
PASSED a.py::test_one
PASSED a.py::test_twin
PASSED a.py::test_unit[log(photon / s)]
PASSED a.py::test_pair[1 2]
PASSED a.py::test_path[/tmp/x/data.csv]
PASSED a.py::test_gap[a  b]
XFAIL a.py::test_known - a bug
FAILED a.py::test_pair[1 3] - assert
FAILED b.py::test_twin - assert
=== 2 failed, 6 passed, 1 xfailed in 0.1s ===
`

func TestRequiredTestsAreKnownByTheNamesThatBenchmarksUse(t *testing.T) {
	report := reportOf(t, pythonOutput)
	report.Tests["example.com/m.TestGo/sub"] = toolchain.Passed
	passing := []string{
		"a.py::test_one", "test_one", "a.py::test_twin", "TestGo/sub", "test_unit (app.tests.Case)", "test_unit (app.tests.Case.test_unit)",
		"A docstring stands for its test.", "a.py::test_unit[log(photon", "a.py::test_unit[log(photon /", "a.py::test_path[/data.csv]", "a.py::test_gap[a b]",
	}
	failing := []string{"test_twin", "test_absent", "This one fails.", "a.py::test_pair[1", "a.py::test_o", ""}
	if got := missing(suite.Grade{Tests: slices.Concat(passing, failing)}, report, false); !slices.Equal(got, failing) {
		t.Errorf("got %q, want %q", got, failing)
	}
}

func TestWhenASkipIsExcused(t *testing.T) {
	const skipped, expected = "test_slow (app.tests.Case)", "a.py::test_known"
	both := []string{skipped, expected}
	for name, c := range map[string]struct {
		grade suite.Grade
		green bool
		want  []string
	}{
		"in a green run":        {suite.Grade{Tests: both}, true, nil},
		"not in a red one":      {suite.Grade{Tests: both}, false, []string{skipped}},
		"not if it had to turn": {suite.Grade{Tests: both, FailToPass: both}, true, []string{skipped}},
		"never in a mined task": {suite.Grade{Tests: both, NoSkips: true}, true, both},
	} {
		if got := missing(c.grade, reportOf(t, pythonOutput), c.green); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	allSkipped := toolchain.Report{Tests: map[string]toolchain.Status{"a": toolchain.Skipped}}
	if missing(suite.Grade{Tests: []string{"a"}}, allSkipped, true) == nil {
		t.Error("a run that skipped everything passed")
	}
}
