package eval

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/report"
)

const (
	// markFile holds the folder's version, and is locked while an eval uses it.
	markFile    = "helix-eval"
	attemptsDir = "attempts"
)

// Store is an --out folder. Attempts lie in it by [Planned.Key], so those of
// other settings are neither reused nor lost.
type Store struct {
	dir  string
	lock *flock.Flock
}

// stored is the content of a [report.AttemptFile].
type stored struct {
	Version int    `json:"version"`
	Task    string `json:"task"`
	// LostUSD is the cost of this try, if it was lost to a fault or an
	// interruption, and of all such tries at the same attempt before it.
	LostUSD float64 `json:"lost_usd,omitempty"`
	report.Attempt
}

// OpenStore takes dir for one eval of workspace, and makes it if need be.
func OpenStore(dir, workspace string) (*Store, error) {
	dir = disk.Resolve(dir)
	mark := filepath.Join(dir, markFile)
	version, _ := text.ReadFile(mark, 100)
	n, _ := strconv.Atoi(strings.TrimSpace(version))
	if n > report.Version {
		return nil, fmt.Errorf("%s is of version %d, and this Helix writes version %d: upgrade Helix", dir, n, report.Version)
	}
	if err := claimFolder(dir, workspace, markFile); err != nil {
		return nil, err
	}
	s := &Store{dir, flock.New(mark)}
	// Where a file system cannot lock, the eval goes on without.
	if locked, err := s.lock.TryLock(); !locked && err == nil {
		return nil, fmt.Errorf("another eval is using %s: wait for it, or give another folder", dir)
	}
	if err := os.WriteFile(mark, fmt.Appendln(nil, report.Version), 0o600); err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// claimFolder makes dir, unless it is in other use than the one that the file mark
// stands for. Its content is kept from the attempts, so it must hold nothing of the project.
func claimFolder(dir, workspace, mark string) error {
	holds := func(name string) bool { return disk.Exists(filepath.Join(dir, name)) }
	entries, _ := os.ReadDir(dir)
	inside := disk.Within(workspace, dir)
	switch {
	case disk.Within(dir, workspace):
		return fmt.Errorf("%s holds the workspace: give a folder of its own", dir)
	case holds(mark):
	case holds(contestFile):
		return fmt.Errorf("%s holds a contest: give its --variant options again, or another folder", dir)
	case holds(markFile):
		return fmt.Errorf("%s holds an eval with no variants: give another folder", dir)
	case holds(report.ReportFile) || inside && len(entries) > 0:
		return fmt.Errorf("%s holds files that no eval wrote: give a new or empty folder", dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil || !inside {
		return err
	}
	// Then no later eval, with another --out, copies these patches to its agents.
	return os.WriteFile(filepath.Join(dir, ".gitignore"), []byte("*\n"), 0o600)
}

// Close lets another eval use the folder.
func (s *Store) Close() error { return s.lock.Close() }

// Dir is the folder.
func (s *Store) Dir() string { return s.dir }

// folder is where attempt n is kept, relative to the store.
func folder(plan *Plan, n int) string {
	task, sample := plan.at(n)
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_' {
			return r
		}
		return '-'
	}, task.ID)
	return path.Join(attemptsDir, strings.TrimLeft(text.Head(name, 60)+"-"+task.Key, "-"), strconv.Itoa(sample))
}

// Recall returns the record of attempt n, which is nil if it has yet to be made,
// and what was spent on tries at it that were lost.
func (s *Store) Recall(plan *Plan, n int) (record *report.Attempt, lostUSD float64) {
	var kept stored
	dir := folder(plan, n)
	data, err := os.ReadFile(filepath.Join(s.dir, dir, report.AttemptFile))
	if err != nil || json.Unmarshal(data, &kept) != nil || kept.Version != report.Version {
		return nil, 0
	}
	if kept.Error {
		return nil, kept.LostUSD
	}
	kept.Dir = dir
	return &kept.Attempt, kept.LostUSD
}

// Foreign counts the tasks of which the store has attempts that are no use to the plan.
func (s *Store) Foreign(plan *Plan) (n int) {
	entries, _ := os.ReadDir(filepath.Join(s.dir, attemptsDir))
	own := map[string]bool{}
	for i := range plan.Tasks {
		own[path.Base(path.Dir(folder(plan, i*plan.About.Samples)))] = true
	}
	for _, entry := range entries {
		if !own[entry.Name()] {
			n++
		}
	}
	return n
}

// Save keeps attempt n, and returns its record, which then says where it is.
// It is safe for concurrent use.
func (s *Store) Save(plan *Plan, n int, result attempt.Result) (report.Attempt, error) {
	task, _ := plan.at(n)
	record := result.Record
	record.Dir = folder(plan, n)
	_, lostUSD := s.Recall(plan, n)
	if record.Error && record.CostUSD != nil {
		lostUSD += *record.CostUSD
	}
	dir := filepath.Join(s.dir, record.Dir)
	// A report from before this attempt must not outlive a kill as if it were current.
	err := errors.Join(
		os.RemoveAll(filepath.Join(s.dir, report.ReportFile)),
		disk.Replace(filepath.Join(dir, report.EventsFile), result.Events, 0o600),
		disk.Replace(filepath.Join(dir, report.PatchFile), result.Patch, 0o600))
	if err == nil {
		// This comes last, since it marks the attempt as finished.
		err = saveJSON(filepath.Join(dir, report.AttemptFile), stored{report.Version, task.ID, lostUSD, record})
	}
	if err != nil {
		return result.Record, fmt.Errorf("an attempt could not be kept: %w", err)
	}
	return record, nil
}

// SaveReport keeps the report.
func (s *Store) SaveReport(r report.Report) error {
	return saveJSON(filepath.Join(s.dir, report.ReportFile), r)
}

func saveJSON[T any](file string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return disk.Replace(file, append(data, '\n'), 0o600)
}
