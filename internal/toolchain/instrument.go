package toolchain

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
)

// Place is where a test command runs.
type Place struct {
	Dir    string
	SeenAt string // the path at which the command sees Dir, if that is another
	// KeepGoing asks that a file which cannot load not stop the tests of the others.
	KeepGoing bool
	// Reports is a glob, relative to Dir, of the JUnit files that the command writes.
	Reports string

	folder string // outside Dir, for the runner's report
}

// reportFile is where a runner is told to write its report.
func (at Place) reportFile() string { return filepath.Join(at.folder, "report") }

// A Run is one run of a test command. Start Argv with Env, let it write the
// Writable folders, and send both of its streams to the Run.
type Run struct {
	Argv, Env, Writable []string
	*Parser

	runner runner
	at     Place
	files  *reportFiles // nil: the output is all there is
}

// Prepare makes a command name each of its tests. The output that is of use goes
// to log, as clean lines. Close the Run once its report has been read.
func Prepare(argv []string, at Place, log io.Writer) (*Run, error) {
	call := findInvocation(argv, at.Dir)
	r := &Run{Parser: newParser(disk.Resolve(cmp.Or(at.SeenAt, at.Dir)), log), runner: call.runner}
	// A report that we asked for could replace the one that the user named.
	if call.needsFolder && at.Reports == "" {
		folder, err := os.MkdirTemp("", "helix-report-")
		if err != nil {
			return nil, fmt.Errorf("no folder could be made for the tests' report: %w", err)
		}
		at.folder = disk.Resolve(folder)
		r.Writable = []string{at.folder}
	}
	r.at = at
	r.Argv = call.instrumented(argv, at)
	for _, known := range allRunners() {
		if known.env != nil {
			r.Env = append(r.Env, known.env(at)...)
		}
	}
	if at.Reports != "" {
		r.files = watchReports(at.Dir, at.Reports)
	} else if glob := usualReports(call.runner, at.Dir); glob != "" {
		r.files = watchReports(at.Dir, glob)
	} else if at.folder != "" {
		r.files = watchReports(at.folder, filepath.Base(at.reportFile()))
	}
	return r, nil
}

// usualReports returns the glob of the reports that a runner writes unasked. The
// workspace tells which runner an unknown command, such as make, may start.
func usualReports(known runner, dir string) string {
	if known.commands != nil {
		return known.reports
	}
	return findRunner(strings.Fields(Detect(dir))).reports
}

// Report ends the output, and returns what it and the report files said. With an
// error, which names the file and the fix, the report is Cut.
func (r *Run) Report() (Report, error) {
	printed := r.Parser.Report()
	if r.files == nil {
		return printed, nil
	}
	read := readJUnit
	if r.runner.readReport != nil && r.at.Reports == "" {
		read = r.runner.readReport
	}
	filed, found, err := r.files.read(read)
	if !found && err == nil {
		if r.at.Reports == "" {
			return printed, nil
		}
		err = fmt.Errorf("the test command wrote no file that matches --test-report %q: check the glob, which is relative to the workspace", r.at.Reports)
	}
	if err != nil {
		printed.Cut = true
		return printed, err
	}
	filed.Runner = cmp.Or(r.runner.name, printed.Runner, "JUnit")
	if r.runner.terse || r.at.Reports != "" {
		r.show(filed.failures.String())
	}
	return filed.replacing(printed), nil
}

// Close removes what Prepare made.
func (r *Run) Close() {
	if r.at.folder != "" {
		_ = disk.RemoveAll(r.at.folder)
	}
}

// instrumented returns the command with what makes its runner name every test, if that can be added.
func (call invocation) instrumented(argv []string, at Place) []string {
	if call.reporter == nil || (call.needsFolder && at.folder == "") {
		return argv
	}
	argv, _ = call.replacing(argv, call.reporter(call.args, at))
	return argv
}
