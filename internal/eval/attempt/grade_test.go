package attempt

import (
	"slices"
	"testing"

	"github.com/helixcoder/helix/internal/toolchain"
)

func TestRequiredTestsAreKnownByTheNamesThatBenchmarksUse(t *testing.T) {
	tests := toolchain.Report{Tests: map[string]toolchain.Status{
		"a.py::test_one": toolchain.Passed, "a.py::test_twin": toolchain.Passed, "b.py::test_twin": toolchain.Failed, "a.py::test_slow": toolchain.Skipped,
		"example.com/m.TestGo/sub": toolchain.Passed, "app.tests.Case.test_unit": toolchain.Passed,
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
