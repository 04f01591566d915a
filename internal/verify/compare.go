package verify

import (
	"path"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// compare names the tests whose result differs from the baseline's.
func compare(before, now *outcome) (c protocol.TestChanges) {
	if before == nil {
		return c
	}
	c.NoLongerRun = noLongerRun(before, now)
	for _, name := range before.failed {
		_, gone := slices.BinarySearch(c.NoLongerRun, name)
		is := now.status(name)
		switch {
		case is == toolchain.Failed:
			c.StillFailing = append(c.StillFailing, name)
		case is == toolchain.Passed || !gone && now.finished():
			c.Fixed = append(c.Fixed, name)
		}
	}
	for _, name := range before.Unbuilt {
		if slices.Contains(now.Unbuilt, name) {
			c.StillFailing = append(c.StillFailing, name)
		} else if now.green() && now.Ran > 0 && unitRan(name, before, now) {
			c.Fixed = append(c.Fixed, name)
		}
	}
	c.Broken = newFailures(before, now)
	if before.red() && (before.Cut || before.Runner == "") {
		// What the baseline never came to is not known to have worked.
		c.Broken = slices.DeleteFunc(c.Broken, func(name string) bool { return before.status(name) == toolchain.Unseen })
	}
	for _, names := range [][]string{c.Fixed, c.Broken, c.StillFailing} {
		slices.Sort(names)
	}
	return c
}

// finished reports whether the runner came to its end.
func (o *outcome) finished() bool { return !o.Cut && (o.green() || o.Runner != "") }

// noLongerRun returns the tests that ran before, and are now skipped or gone, sorted.
func noLongerRun(before, now *outcome) (names []string) {
	absenceTells := now.finished() && before.Counted && (now.NamesAll() || now.Runner == "")
	lostOf := map[string]int{} // by family
	for name, was := range before.Tests {
		if was != toolchain.Skipped {
			lostOf[family(name)]++
		}
	}
	for name, is := range now.Tests {
		if is != toolchain.Skipped {
			lostOf[family(name)]--
		}
	}
	for name, was := range before.Tests {
		// A package or a fixture that failed as a whole has no name once it passes.
		mayStandIn := before.Cut && was == toolchain.Failed
		vanished := now.status(name) == toolchain.Unseen && absenceTells && !mayStandIn
		stopped := now.status(name) == toolchain.Skipped || vanished
		if was != toolchain.Skipped && stopped && lostOf[family(name)] > 0 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// unitRan reports whether the tests of a file or a package that did not build
// before have run now, as far as the runner's names tell.
func unitRan(unit string, before, now *outcome) bool {
	if now.status(unit) == toolchain.Skipped {
		return false
	}
	if !toolchain.IsSource(unit) || toolchain.IsTestSetting(unit) || !now.NamesAll() {
		return true
	}
	var namesFiles, ranMore bool
	for name, status := range now.Tests {
		if status != toolchain.Skipped && strings.HasPrefix(name, unit) {
			return true
		}
		namesFiles = namesFiles || holdsFile(name, path.Ext(unit))
		ranMore = ranMore || status != toolchain.Skipped && before.status(name) == toolchain.Unseen
	}
	return ranMore && !namesFiles
}

// newFailures returns what fails now and did not fail before.
func newFailures(before, now *outcome) []string {
	return slices.DeleteFunc(now.failures(), before.fails)
}

// fails reports whether a test failed, or a unit did not build.
func (o *outcome) fails(name string) bool {
	return o != nil && (o.Tests[name] == toolchain.Failed || slices.Contains(o.Unbuilt, name))
}
