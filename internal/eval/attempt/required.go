package attempt

import (
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/toolchain"
)

// missing returns the required tests that did not pass. green is whether the
// command as a whole did.
func missing(g suite.Grade, report toolchain.Report, green bool) (missed []string) {
	known := newTestIndex(report)
	anyPassed := len(report.Names(toolchain.Passed)) > 0
	for _, required := range g.Tests {
		counts := func(test string) bool {
			switch {
			case report.Tests[test] != toolchain.Skipped:
				return report.Tests[test] == toolchain.Passed
			case g.NoSkips:
				return false
			case report.ExpectedToFail[test]:
				return true
			}
			return green && anyPassed && !slices.Contains(g.FailToPass, required)
		}
		tests := known.find(required)
		if len(tests) == 0 || slices.ContainsFunc(tests, func(test string) bool { return !counts(test) }) {
			missed = append(missed, required)
		}
	}
	return missed
}

// testIndex finds a report's tests by the names that benchmarks give them.
type testIndex struct {
	report  toolchain.Report
	byAlias map[string][]string
}

func newTestIndex(report toolchain.Report) testIndex {
	index := testIndex{report, map[string][]string{}}
	for test := range report.Tests {
		for _, alias := range append(aliases(test), report.Titles[test]) {
			index.byAlias[alias] = append(index.byAlias[alias], test)
		}
	}
	delete(index.byAlias, "")
	return index
}

// aliases returns what SWE-bench's log parsers may make of a test's name.
func aliases(test string) []string {
	// Most cut a pytest name at its first space. The others close up runs of spaces.
	firstWord, _, _ := strings.Cut(test, " ")
	names := []string{strings.Join(strings.Fields(test), " ")}
	if function, parameter, ok := strings.Cut(firstWord, "["); ok {
		names = append(names, firstWord)
		if strings.HasPrefix(parameter, "/") {
			names = append(names, function+"["+parameter[strings.LastIndex(parameter, "/"):])
		}
	}
	// SymPy's names have no file, and Go's no package.
	if _, rest, ok := strings.Cut(test, "::"); ok {
		return append(names, rest)
	}
	if at := strings.Index(test, ".Test"); at >= 0 {
		names = append(names, test[at+1:])
	}
	// unittest writes "method (class)", and from Python 3.11 "method (class.method)".
	if at := strings.LastIndex(test, "."); at >= 0 {
		method := test[at+1:]
		names = append(names, method+" ("+test[:at]+")", method+" ("+test+")")
	}
	return names
}

// find returns all the tests that a name may stand for.
func (x testIndex) find(name string) []string {
	if _, ok := x.report.Tests[name]; ok {
		return []string{name}
	}
	found := x.byAlias[name]
	if isCutShort := strings.Count(name, "[") > strings.Count(name, "]"); len(found) == 0 && isCutShort {
		for test := range x.report.Tests {
			if strings.HasPrefix(test, name) {
				found = append(found, test)
			}
		}
	}
	return found
}
