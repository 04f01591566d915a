package verify

import (
	"slices"

	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// compare names the tests whose result differs from the baseline's.
func compare(before, now *outcome) (c protocol.TestChanges) {
	if before == nil {
		return c
	}
	finished := !now.Cut && (now.green() || now.Runner != "")
	namesAll := now.NamesAll() || now.Runner == ""
	for name, was := range before.Tests {
		is := now.Tests[name]
		vanished := is == 0 && finished && namesAll && before.Counted && !standsIn(before, name)
		switch {
		case was == toolchain.Skipped:
		case is == toolchain.Skipped || vanished:
			c.NoLongerRun = append(c.NoLongerRun, name)
		case was == toolchain.Failed && is == toolchain.Failed:
			c.StillFailing = append(c.StillFailing, name)
		case was == toolchain.Failed && (is == toolchain.Passed || finished):
			c.Fixed = append(c.Fixed, name)
		}
	}
	for _, name := range before.Unbuilt {
		if slices.Contains(now.Unbuilt, name) {
			c.StillFailing = append(c.StillFailing, name)
		} else if now.green() && now.Ran > 0 {
			c.Fixed = append(c.Fixed, name)
		}
	}
	c.Broken = newFailures(before, now)
	for _, name := range now.Unbuilt {
		if !slices.Contains(before.Unbuilt, name) {
			c.Broken = append(c.Broken, name)
		}
	}
	if before.red() && (before.Cut || before.Runner == "") {
		// What the baseline never came to is not known to have worked.
		c.Broken = slices.DeleteFunc(c.Broken, func(name string) bool { return before.Tests[name] == 0 })
	}
	for _, names := range [][]string{c.Fixed, c.Broken, c.StillFailing, c.NoLongerRun} {
		slices.Sort(names)
	}
	return c
}

// standsIn reports whether a failure may be that of a whole package or fixture,
// which has no name once it passes.
func standsIn(o *outcome, name string) bool { return o.Cut && o.Tests[name] == toolchain.Failed }

// newFailures returns the tests that fail now and did not fail before.
func newFailures(before, now *outcome) []string {
	return slices.DeleteFunc(now.Names(toolchain.Failed), func(name string) bool {
		return before != nil && before.Tests[name] == toolchain.Failed
	})
}
