package results

import "strings"

// cargo reads cargo test, which runs one program for each target.
type cargo struct {
	Report
	namesakes
	target  string
	running bool
}

var (
	cargoTarget  = lineWith(`^ +(?:Running (?:unittests )?(\S+) \(.*?([^/\\]+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests (\S+))$`, "Running ", "Doc-tests ")
	cargoTest    = lineWith(`^test (.+?)(?: ?- should panic| \(line \d+\).*?)? \.\.\. (ok|FAILED|ignored)`, " ... ")
	cargoQuiet   = lineWith(`^(\S+) --- FAILED$`, " --- ")
	cargoUnbuilt = lineWith("^error: could not compile `([^`]+)`", "error: ")
)

func (c *cargo) read(line string) bool {
	if totals, ok := strings.CutPrefix(line, "test result: "); ok {
		n := tally(totals)
		c.Runner, c.Counted, c.running = "cargo test", true, false
		c.Ran, c.Skipped = c.Ran+n["passed"]+n["failed"], c.Skipped+n["ignored"]
	} else if m := cargoTest(line); m != nil {
		status := map[string]Status{"ok": Passed, "FAILED": Failed, "ignored": Skipped}[m[2]]
		c.set(c.unique(c.target+m[1]), status)
		return status == Passed
	} else if m := cargoQuiet(line); m != nil {
		c.set(c.unique(c.target+m[1]), Failed)
	} else if m := cargoTarget(line); m != nil {
		c.endTarget()
		c.target, c.running = m[2]+m[3]+"::", m[3] == ""
	} else if m := cargoUnbuilt(line); m != nil {
		c.Runner = "cargo test"
		c.unbuilt(m[1])
	} else if strings.HasPrefix(line, "  process didn't exit successfully") && c.running {
		c.set(strings.TrimSuffix(c.target, "::"), Failed) // it crashed, and named no test
	}
	return strings.HasPrefix(line, "   Compiling ")
}

func (c *cargo) endTarget() { c.Cut = c.Cut || c.running }

func (c *cargo) report() *Report {
	c.endTarget()
	return &c.Report
}
