package toolchain

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxReportBytes = 256 << 20 // of all the files of one run
	maxReportFiles = 20_000
	// What is shown of the failures in report files.
	maxFailureBytes  = 4 << 10
	maxFailuresBytes = 64 << 10
)

// CheckReportGlob says what is wrong with a glob for [Place.Reports].
func CheckReportGlob(glob string) error {
	switch {
	case !filepath.IsLocal(glob):
		return fmt.Errorf("%q is outside the workspace: give a glob relative to it, such as reports/*.xml", glob)
	case !doublestar.ValidatePattern(glob):
		return fmt.Errorf(`%q is malformed: close each [ and {, or put \ before it`, glob)
	}
	return nil
}

// reportFiles tells the files that a command wrote from those that were there before.
type reportFiles struct {
	dir, glob string
	before    map[string]time.Time
}

func watchReports(dir, glob string) *reportFiles {
	f := &reportFiles{dir: dir, glob: path.Clean(glob)}
	f.before = f.list()
	return f
}

func (f *reportFiles) list() map[string]time.Time {
	modified := map[string]time.Time{}
	_ = doublestar.GlobWalk(os.DirFS(f.dir), f.glob, func(name string, entry fs.DirEntry) error {
		info, err := entry.Info()
		if err == nil && info.Mode().IsRegular() {
			modified[name] = info.ModTime()
		}
		return nil
	}, doublestar.WithNoFollow())
	return modified
}

// read reads the files that are new or changed. It runs outside the sandbox, so
// it follows no link out of the folder.
func (f *reportFiles) read(parse func(content string, into *filedReport) error) (report *filedReport, found bool, err error) {
	written := f.list()
	maps.DeleteFunc(written, func(name string, modified time.Time) bool { return modified.Equal(f.before[name]) })
	if len(written) > maxReportFiles {
		return nil, true, fmt.Errorf("more than %d test reports match %q: name fewer with --test-report", maxReportFiles, f.glob)
	}
	root, err := os.OpenRoot(f.dir)
	if err != nil {
		return nil, false, err
	}
	defer root.Close()
	report = &filedReport{Report: Report{Counted: true}}
	room := int64(maxReportBytes)
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if info, err := root.Stat(name); err == nil {
			room -= info.Size()
		}
		if room < 0 {
			return nil, true, fmt.Errorf("with %s the test reports pass %s: have the runner leave the tests' output out of them", text.Line(name, 200), text.Size(maxReportBytes))
		}
		content, err := root.ReadFile(name)
		if err == nil && len(content) == 0 {
			continue // a runner opens its report first, and may then fail to load the tests
		}
		if err == nil {
			err = parse(text.Decode(content), report)
		}
		if err != nil {
			return nil, true, fmt.Errorf("the test report %s cannot be read: %s", text.Line(name, 200), text.Line(err.Error(), 300))
		}
		found = true
	}
	return report, found, nil
}

// A filedReport is what report files say.
type filedReport struct {
	Report
	namesakes
	failures strings.Builder // their messages
}

func (f *filedReport) addTest(name string, status Status, message string) {
	name = f.unique(text.Line(name, maxName))
	f.set(name, status)
	f.count(status)
	if status == Failed && f.failures.Len() < maxFailuresBytes {
		fmt.Fprintf(&f.failures, "FAILED %s\n%s\n", name, wholeLines(strings.TrimSpace(message), maxFailureBytes))
	}
}

// wholeLines shortens s by whole lines, so that no secret is cut beyond recognition.
func wholeLines(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return s[:strings.LastIndexByte(s[:limit], '\n')+1] + "[...]"
}

// replacing returns the files' results in place of those that were printed, which name
// the same tests otherwise. Trouble that only the output shows still counts.
func (f *filedReport) replacing(printed Report) Report {
	f.Cut = f.Cut || printed.Cut
	for _, name := range printed.Unbuilt {
		f.unbuilt(name)
	}
	if len(f.Names(Failed)) == 0 {
		for _, name := range printed.Names(Failed) {
			f.set(name, Failed)
		}
	}
	return f.Report
}
