package attempt

import (
	"slices"
	"testing"

	"github.com/helixcoder/helix/internal/verify/results"
)

func TestRequiredTestsAreKnownByTheNamesThatBenchmarksUse(t *testing.T) {
	tests := results.Report{Tests: map[string]results.Status{
		"a.py::test_one": results.Passed, "a.py::test_twin": results.Passed, "b.py::test_twin": results.Failed, "a.py::test_slow": results.Skipped,
		"example.com/m.TestGo/sub": results.Passed, "app.tests.Case.test_unit": results.Passed,
	}}
	required := []string{
		"a.py::test_one", "test_one", "a.py::test_twin", "TestGo/sub", "test_unit (app.tests.Case)", "test_unit (app.tests.Case.test_unit)",
		"test_twin", "test_absent", "test_slow",
	}
	for green, want := range map[bool][]string{true: required[6:8], false: required[6:]} {
		if got := missing(required, tests, green); !slices.Equal(got, want) {
			t.Errorf("green %v: got %q, want %q", green, got, want)
		}
	}
}
