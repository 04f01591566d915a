package report

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/text"
)

// The files of an --out folder: the report at its top, and the others in each
// attempt's [Attempt.Dir].
const (
	ReportFile  = "report.json"
	AttemptFile = "attempt.json"
	EventsFile  = "events.jsonl"
	PatchFile   = "changes.patch"
)

// MaxBytes is the size of the largest report that [Load] reads.
const MaxBytes = 256 << 20

// Named is a report, and where it came from.
type Named struct {
	Report
	Name string
	// Dir is the --out folder that holds its attempts, if it has one.
	Dir string
}

// Doubts are the reasons not to take the report's figures at face value.
func (r Named) Doubts() (doubts []string) {
	s := r.Summary
	if s.Demo {
		doubts = append(doubts, r.Name+" is of the demo host, which measures no model")
	}
	if s.Incomplete {
		doubts = append(doubts, r.Name+" is incomplete: "+s.Stopped)
	}
	if s.Errors > 0 {
		doubts = append(doubts, fmt.Sprintf("%s lost %s to provider or set-up faults, counted as not passed: resume it to try them again", r.Name, text.Count(s.Errors, "attempt")))
	}
	for _, warning := range s.Warnings {
		doubts = append(doubts, r.Name+": "+warning)
	}
	return doubts
}

// Load reads the report in an --out folder, or a file of what --json printed.
func Load(path string) (Named, error) {
	r := Named{Name: filepath.Clean(path)}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		path = filepath.Join(path, ReportFile)
		if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
			return r, fmt.Errorf("%s has no %s: if an eval was killed there, run the same command again to finish it", r.Name, ReportFile)
		}
	}
	if filepath.Base(path) == ReportFile {
		r.Dir = filepath.Dir(path)
	}
	content, err := text.ReadFile(path, MaxBytes)
	if err == nil {
		r.Report, err = parse(path, content)
	}
	return r, err
}

func parse(name, content string) (Report, error) {
	var r Report
	doc, err := jsonfile.ParseLenient(name, content, &r)
	version := r.Summary.Version
	switch {
	case version > Version:
		return Report{}, fmt.Errorf("%s: the report is of version %d, and this Helix reads up to %d: upgrade Helix", name, version, Version)
	case err != nil:
		return Report{}, err
	case version < 1:
		return Report{}, fmt.Errorf("%s is not an eval report: give an --out folder, or what helix eval --json printed without --variant", name)
	}
	r.Summary.FalseOK = Measure(r.Tasks).FalseOK // an older report has no such count
	seen := map[string]bool{}
	for i, task := range r.Tasks {
		field := fmt.Sprintf("tasks[%d]", i)
		if seen[task.ID] || len(task.Attempts) == 0 {
			return Report{}, doc.Errorf(field, "the report is damaged: each task needs an id of its own and an attempt")
		}
		seen[task.ID] = true
		for _, a := range task.Attempts {
			if a.Dir != "" && !filepath.IsLocal(a.Dir) {
				return Report{}, doc.Errorf(field, "the report is damaged: %q is outside its folder", a.Dir)
			}
		}
	}
	return r, nil
}
