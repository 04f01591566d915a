package results

import (
	"strconv"
	"strings"
)

// jest reads Jest's default reporter, which with --verbose lists every test
// below its file's name.
type jest struct {
	Report
	namesakes
	file             string
	listing, summary bool
	groups           outline
}

var (
	jestFile = lineWith(`^ ?(PASS|FAIL) +(?:\S+ +)??(?:\./)?(\S.*?\.\w+)(?: \([\d.]+ m?s.*\))?$`, "PASS", "FAIL")
	jestTest = pattern(`^([✓√✕×○✎]) (?:skipped |todo )?(.*?)(?: \([\d.]+ m?s\))?$`)
)

func markStatus(mark string) Status {
	switch mark {
	case "✓", "√", "✔":
		return Passed
	case "✕", "×", "✖":
		return Failed
	}
	return Skipped
}

func (j *jest) read(line string) bool {
	if totals, ok := strings.CutPrefix(line, "Tests:  "); ok && strings.HasSuffix(line, " total") {
		j.addTotals("jest", totals)
		j.summary = false
		return false
	}
	if strings.HasPrefix(line, "No tests found, exiting with code ") {
		j.addTotals("jest", "")
	}
	if j.summary = j.summary || line == "Summary of all failing tests"; j.summary {
		return true // a repeat
	}
	if m := jestFile(line); m != nil {
		j.file, j.listing, j.groups = m[2], true, nil
		return m[1] == "PASS"
	}
	depth, rest := indent(line)
	if title, ok := strings.CutPrefix(rest, "● "); ok && depth == 2 && j.file != "" {
		if j.listing = false; title == "Test suite failed to run" {
			j.unbuilt(j.file)
		} else if title != "Console" {
			j.set(j.file+" > "+strings.ReplaceAll(title, " › ", " > "), Failed)
		}
	}
	if j.listing = j.listing && depth > 0; !j.listing {
		return false
	}
	m := jestTest().FindStringSubmatch(rest)
	if m == nil {
		j.groups.open(depth, rest)
		return false
	}
	status := markStatus(m[1])
	name, _ := j.groups.result(depth, m[2], status)
	j.set(j.unique(j.file+" > "+name), status)
	return status == Passed
}

func (j *jest) report() *Report { return &j.Report }

// addTotals reads the totals of Jest and Vitest. A test that is still to be
// written is neither run nor skipped.
func (r *Report) addTotals(runner, totals string) {
	n := tally(totals)
	r.Runner, r.Counted = runner, true
	r.Ran, r.Skipped = r.Ran+n["passed"]+n["failed"], r.Skipped+n["skipped"]
}

// vitest reads Vitest's default and verbose reporters.
type vitest struct {
	Report
	namesakes
}

var (
	vitestTest    = lineWith(`^ ([✓×↓□]) +(.+ > .+?)(?: \d+ms)?(?: \(retry x\d+\))?$`, " > ")
	vitestFailure = lineWith(`^ FAIL  +(.+?)( \[ .+ \])?$`, " FAIL ")
	vitestTotals  = lineWith(`^ +Tests  (no tests|\d.* \(\d+\))$`, " Tests ")
)

func (v *vitest) read(line string) bool {
	if m := vitestTest(line); m != nil {
		v.set(v.unique(m[2]), markStatus(m[1]))
		return markStatus(m[1]) == Passed
	}
	if m := vitestFailure(line); m != nil && m[2] != "" {
		v.unbuilt(m[1])
	} else if m != nil {
		v.set(m[1], Failed)
	} else if m := vitestTotals(line); m != nil {
		v.addTotals("vitest", m[1])
	} else if strings.HasPrefix(line, "No test files found, exiting with code ") {
		v.addTotals("vitest", "")
	}
	return false
}

func (v *vitest) report() *Report { return &v.Report }

// nodeSpec reads the spec reporter of node --test. Before version 23, Node
// prints TAP unless it has a terminal.
type nodeSpec struct {
	Report
	namesakes
	groups outline
	recap  bool
}

var (
	nodeTest   = lineWith(`^([✔✖﹣⚠▶]) (.*?)( \([\d.]+ms\))?( # [^()]*)?$`, "✔", "✖", "﹣", "⚠", "▶")
	nodeTotal  = lineWith(`^ℹ (pass|fail|skipped) (\d{1,9})$`, "ℹ")
	scriptFile = pattern(`^\S+\.[cm]?[jt]sx?$`)
)

func (n *nodeSpec) read(line string) bool {
	if m := nodeTotal(line); m != nil {
		count, _ := strconv.Atoi(m[2])
		n.Runner, n.Counted = "node --test", true
		switch m[1] {
		case "pass":
			n.Ran += count
		case "fail":
			n.Ran += max(0, count-len(n.Unbuilt))
		default:
			n.Skipped += count
		}
		return false
	}
	depth, rest := indent(line)
	m := nodeTest(rest)
	if n.recap = n.recap || line == "✖ failing tests:"; m == nil || n.recap {
		return false
	}
	status := markStatus(m[1])
	switch {
	case m[1] == "▶" && m[3] == "":
		n.groups.open(depth, m[2])
		return false
	case m[1] == "▶": // how older versions end a group
		n.groups.closeTo(depth)
		return true
	case m[4] != "":
		status = Skipped
	}
	if name, own := n.groups.result(depth, m[2], status); own && status == Failed && scriptFile().MatchString(name) {
		n.unbuilt(name)
	} else if own {
		n.set(n.unique(name), status)
	}
	return status == Passed
}

func (n *nodeSpec) report() *Report { return &n.Report }
