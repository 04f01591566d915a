package results

import (
	"strconv"
	"strings"
)

// pytest reads the short summary (-r) and the last line.
type pytest struct {
	Report
	inSummary bool
	subtests  int // failed ones, which the totals count as tests
}

var (
	pytestResult = pattern(`^(PASSED|FAILED|ERROR|XFAIL|XPASS|SUBFAIL(?:ED)?(?:[(\[].*?[)\]])?) ([^\s\[]+(?:\[.*?\])?)(?: - .*| [^-].*)?$`)
	pytestTotals = lineWith(`^(?:=+ )?((?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$`, " in ")
)

func (p *pytest) read(line string) bool {
	if m := pytestTotals(line); m != nil {
		n := tally(m[1])
		ran, skipped := n["passed"]+n["failed"]+n["xpassed"], n["skipped"]+n["xfailed"]
		if ran+skipped+n["error"]+n["errors"]+n["deselected"]+n["warning"]+n["warnings"] > 0 || len(n) == 0 {
			p.Runner, p.Counted = "pytest", true
			p.Ran, p.Skipped = p.Ran+max(0, ran-p.subtests), p.Skipped+skipped
			p.Cut = p.Cut || n["error"]+n["errors"] > 0
		}
		p.inSummary, p.subtests = false, 0
		return false
	}
	switch {
	case strings.HasPrefix(line, "ImportError while loading conftest"):
		p.Runner = "pytest"
		p.unbuilt("conftest.py")
	case strings.HasPrefix(line, "=") && strings.Contains(line, " short test summary info "):
		p.inSummary = true
	case p.inSummary && strings.HasPrefix(line, "!!!"):
		p.Cut = true
	case p.inSummary:
		return p.result(line)
	}
	return false
}

func (p *pytest) result(line string) (noise bool) {
	m := pytestResult().FindStringSubmatch(line)
	switch {
	case m == nil:
	case m[1] == "PASSED" || m[1] == "XPASS":
		p.set(m[2], Passed)
		return true
	case m[1] == "XFAIL":
		p.set(m[2], Skipped)
	case m[1] == "ERROR" && !strings.Contains(m[2], "::"):
		p.unbuilt(m[2])
	default:
		if p.set(m[2], Failed); strings.HasPrefix(m[1], "SUB") {
			p.subtests++
		}
	}
	return false
}

func (p *pytest) report() *Report { return &p.Report }

// unittest reads python -m unittest. With -v a test's name comes first and its
// result last, with its docstring and whatever it prints in between.
type unittest struct {
	Report
	running string
	total   int
	summing bool
}

var (
	unittestName    = lineWith(`^(FAIL: |ERROR: |UNEXPECTED SUCCESS: )?([\w.]+) \(([\w.]+)\)(?: |$)`, " (")
	unittestOutcome = pattern(`(?:^| \.\.\. )(ok|FAIL|ERROR|expected failure|unexpected success|skipped .*)$`)
	unittestTotal   = lineWith(`^Ran (\d{1,9}) tests? in [\d.]+s$`, "Ran ")
	unittestSkips   = pattern(`(?:skipped|expected failures)=(\d{1,9})`)
)

func (u *unittest) read(line string) bool {
	if m := unittestTotal(line); m != nil {
		u.total, _ = strconv.Atoi(m[1])
		u.Runner, u.Counted, u.summing, u.running = "unittest", true, true, ""
		return false
	}
	if u.summing && line != "" {
		skipped := 0
		for _, m := range unittestSkips().FindAllStringSubmatch(line, -1) {
			n, _ := strconv.Atoi(m[1])
			skipped += n
		}
		u.Ran, u.Skipped, u.summing = u.Ran+max(0, u.total-skipped-len(u.Unbuilt)), u.Skipped+skipped, false
		return false
	}
	if m := unittestName(line); m != nil {
		u.begin(m[1] != "", m[2], m[3])
	}
	if u.running == "" {
		return false
	}
	m := unittestOutcome().FindStringSubmatch(line)
	if m == nil {
		return false
	}
	status := Failed
	if m[1] == "ok" {
		status = Passed
	} else if m[1] == "expected failure" || strings.HasPrefix(m[1], "skipped") {
		status = Skipped
	}
	u.set(u.running, status)
	u.running = ""
	return status == Passed
}

func (u *unittest) begin(failed bool, method, place string) {
	name := strings.TrimSuffix(place, "."+method) + "." + method // Python 3.11 began to repeat it
	switch u.running = ""; {
	case strings.HasPrefix(place, "unittest.loader._FailedTest"):
		u.unbuilt(method)
	case failed:
		u.set(name, Failed)
		u.Cut = u.Cut || strings.HasPrefix(method, "setUp")
	default:
		u.running = name
	}
}

func (u *unittest) report() *Report { return &u.Report }
