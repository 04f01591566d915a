package toolchain

import (
	"cmp"
	"strings"
)

var shellScript = Language{
	extensions: []string{".sh"},
	testFiles:  testStem + `\.(ba)?sh$|\.bats$|` + filesNamed(`test[_-][^/]*\.sh`),
	anatomy:    anatomy{prose: hashProse},
}

// tap reads the Test Anything Protocol, with subtests as node --test prints them.
type tap struct {
	Report
	namesakes
	groups           outline
	declared         bool // by a version or a plan
	planned, results int  // at the top level
	inYAML, passed   bool
	afterResult      bool
}

var (
	tapResult = lineWith(`^(not )?ok(?: (\d+))?(?: +-)?(?: +(.*?))??(?: +# *(?i:(skip|todo)\b.*|time=.*))?$`, "ok")
	tapPlan   = lineWith(`^1\.\.(\d{1,9})(?: +#.*)?$`, "1..")
)

func (t *tap) read(line string) bool {
	depth, rest := indent(line)
	if t.isDetail(depth, rest) {
		return t.passed || strings.Contains(rest, "(node:") || strings.HasPrefix(rest, "duration_ms:")
	}
	if name, ok := strings.CutPrefix(rest, "# Subtest: "); ok {
		t.groups.open(depth, unescape(name))
		return true
	}
	if m := tapPlan(line); m != nil {
		t.addTotals("TAP", 0, 0)
		t.declared = true
		t.planned += number(m[1])
		return false
	}
	t.declared = t.declared || strings.HasPrefix(line, "TAP version ")
	t.Cut = t.Cut || strings.HasPrefix(rest, "Bail out!")
	m := tapResult(rest)
	if m == nil {
		return false
	}
	mayBeAnyones := m[2] == "" || depth > 0 // such as a bare "ok"
	if mayBeAnyones && !t.declared {
		return false
	}
	status := Passed
	if m[4] != "" {
		status = Skipped
	} else if m[1] != "" {
		status = Failed
	}
	t.result(depth, cmp.Or(unescape(m[3]), "test "+m[2]), status)
	return status == Passed
}

// isDetail reports whether a line belongs to the block of YAML that may follow a result.
func (t *tap) isDetail(depth int, line string) bool {
	opens := t.afterResult && depth > 0 && line == "---"
	t.afterResult = false
	switch {
	case !t.inYAML:
		t.inYAML = opens
	case line == "...":
		t.inYAML = false
		return true
	case depth == 0 && tapResult(line) != nil: // the block was never closed
		t.inYAML = false
	}
	return t.inYAML
}

func (t *tap) result(depth int, name string, status Status) {
	t.addTotals("TAP", 0, 0)
	t.afterResult = true
	t.passed = status == Passed
	if depth == 0 {
		t.results++
	}
	announced := len(t.groups) > 0 // as Node does of every test, and of a file that it cannot load
	name, own := t.groups.result(depth, name, status)
	switch {
	case !own:
	case status == Failed && announced && scriptFile().MatchString(name):
		t.unbuilt(name)
	default:
		t.set(t.unique(name), status)
		t.count(status)
	}
}

func unescape(name string) string {
	return strings.ReplaceAll(strings.ReplaceAll(name, `\#`, "#"), `\\`, `\`)
}

func (t *tap) report() *Report {
	t.Cut = t.Cut || t.results < t.planned
	return &t.Report
}
