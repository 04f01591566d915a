package toolchain

import (
	"fmt"
	"slices"
)

const (
	maxTests   = 200_000 // that a report names; any more are only counted
	maxUnbuilt = 1000
)

// Status is how a test ended.
type Status uint8

// The statuses. An expected failure counts as skipped.
const (
	Unseen Status = iota // the runner did not name the test
	Skipped
	Passed
	Failed
)

// Report is what one run of a test command said.
type Report struct {
	Runner string            // empty if the output was not recognised
	Tests  map[string]Status // by a name that is the same in every run
	// ExpectedToFail marks the skipped tests that ran, and failed as their mark says.
	ExpectedToFail map[string]bool
	// Titles are what the runner printed for some tests in place of their names.
	Titles map[string]string
	// Unbuilt names the packages and files that did not compile or import.
	Unbuilt []string
	// Counted means that Ran and Skipped are known, even of tests not named.
	Counted      bool
	Ran, Skipped int
	// Cut means that the runner stopped before it had tried every test.
	Cut bool
}

// Names returns the tests that ended in a status, sorted.
func (r Report) Names(status Status) []string {
	var names []string
	for name, s := range r.Tests {
		if s == status {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// NamesAll reports whether every test that ran is named, and not only failures.
func (r Report) NamesAll() bool {
	named := 0
	for _, s := range r.Tests {
		if s != Skipped {
			named++
		}
	}
	return r.Counted && named >= r.Ran
}

// report makes a [reader] of whatever embeds a Report and reads lines.
func (r *Report) report() *Report { return r }

// set records a test. Of several results under one name, the worst stands.
func (r *Report) set(name string, s Status) {
	if r.Tests == nil {
		r.Tests = map[string]Status{}
	}
	if old := r.Tests[name]; old != Unseen || len(r.Tests) < maxTests {
		r.Tests[name] = max(old, s)
	}
}

func (r *Report) failedAsExpected(name string) {
	r.set(name, Skipped)
	if r.ExpectedToFail == nil {
		r.ExpectedToFail = map[string]bool{}
	}
	if r.Tests[name] == Skipped {
		r.ExpectedToFail[name] = true
	}
}

// setTitle keeps a test's first title.
func (r *Report) setTitle(name, title string) {
	if r.Titles == nil {
		r.Titles = map[string]string{}
	}
	if r.Titles[name] == "" && len(r.Titles) < maxTests {
		r.Titles[name] = title
	}
}

// count adds a test to the totals, for runners that print none.
func (r *Report) count(s Status) {
	r.Counted = true
	if s == Skipped {
		r.Skipped++
	} else {
		r.Ran++
	}
}

// addTotals takes the totals that a runner printed.
func (r *Report) addTotals(runner string, ran, skipped int) {
	r.Runner = runner
	r.Counted = true
	r.addCounts(ran, skipped)
}

func (r *Report) addCounts(ran, skipped int) {
	r.Ran += ran
	r.Skipped += skipped
}

func (r *Report) unbuilt(name string) {
	r.Cut = true
	if len(r.Unbuilt) < maxUnbuilt && !slices.Contains(r.Unbuilt, name) {
		r.Unbuilt = append(r.Unbuilt, name)
	}
}

func (r *Report) merge(other *Report) {
	if r.Runner == "" {
		*r = *other
		return
	}
	for name, s := range other.Tests {
		r.set(name, s)
	}
	for name := range other.ExpectedToFail {
		r.failedAsExpected(name)
	}
	for name, title := range other.Titles {
		r.setTitle(name, title)
	}
	r.Runner += ", " + other.Runner
	r.Unbuilt = append(r.Unbuilt, other.Unbuilt...)
	r.Counted = r.Counted && other.Counted
	r.Cut = r.Cut || other.Cut
	r.addCounts(other.Ran, other.Skipped)
}

// namesakes numbers the tests of runners that let several have one name.
type namesakes map[string]int

func (n *namesakes) unique(name string) string {
	if *n == nil {
		*n = namesakes{}
	}
	if len(*n) < maxTests {
		(*n)[name]++
	}
	if i := (*n)[name]; i > 1 {
		return fmt.Sprintf("%s #%d", name, i)
	}
	return name
}
