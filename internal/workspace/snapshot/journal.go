package snapshot

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/walk"
)

// journal is what is stored of a run, as a series of records. Each has the whole
// status, but only the edits and lists that differ from the record before it.
// Version 1 had the first record alone.
type journal struct {
	Version int    `json:"version,omitempty"`
	Run     string `json:"run,omitempty"`
	status
	Edits []edit `json:"edits,omitempty"` // one that changes nothing drops its path

	Moves     []move   `json:"moves,omitzero"`
	Uncovered []string `json:"uncovered,omitzero"` // files that changed but are not stored
	Unstored  []string `json:"unstored,omitzero"`  // files whose new content found no room
	Unwatched []string `json:"unwatched,omitzero"` // folders that were not entered
	Later     []string `json:"later,omitzero"`     // files that changed after a kill
	Originals []string `json:"originals,omitzero"` // what it could have copied from, and no undo brings back
}

// status says what is under way in a run, and whether it is undone.
type status struct {
	Pending    *pending `json:"pending,omitempty"`
	Undone     bool     `json:"undone,omitempty"`
	Unfinished bool     `json:"unfinished,omitempty"` // the last undo or redo left something to do
	Together   bool     `json:"together,omitempty"`   // it was undone at one go with the run after it
	risk
}

// risk is what tells whether a run's files may hold the only copy of something.
type risk struct {
	Began     int64 `json:"began,omitempty"`     // its first change, in nanoseconds since 1970
	AtRisk    bool  `json:"at_risk,omitempty"`   // it destroyed an original, or brought content from elsewhere
	Commanded bool  `json:"commanded,omitempty"` // a command wrote some of its files, from who knows what
}

// edit is all that a run did to one path.
type edit struct {
	Path   rawPath `json:"path"`
	Before state   `json:"before,omitzero"`
	After  state   `json:"after,omitzero"`
	Mixed  bool    `json:"mixed,omitempty"` // someone else changed it in between
	// InPlace means that it stayed the same file, so its hard links changed with it.
	InPlace bool `json:"in_place,omitempty"`
	// Owner is that of what was there before, or else of what the run made.
	Owner walk.Owner `json:"owner,omitzero"`
}

func (e edit) isFile() bool { return e.Before.isFile() || e.After.isFile() }

// pending is a change under way. The tree file holds what came before it.
type pending struct {
	Whole bool      `json:"whole,omitempty"`
	Paths []rawPath `json:"paths,omitempty"`
}

// rawPath is a path that survives JSON even if it is not UTF-8.
type rawPath string

func (p rawPath) MarshalText() ([]byte, error) {
	quoted := strconv.AppendQuote(nil, string(p))
	return quoted[1 : len(quoted)-1], nil
}

func (p *rawPath) UnmarshalText(text []byte) error {
	s, err := strconv.Unquote(`"` + string(text) + `"`)
	if err != nil || !fs.ValidPath(strings.ToValidUTF8(s, "?")) {
		return fmt.Errorf("%q is no path in the workspace", text)
	}
	*p = rawPath(s)
	return nil
}

func treeFile(journalFile string) string { return strings.TrimSuffix(journalFile, ".json") + ".tree" }
func logFile(journalFile string) string  { return strings.TrimSuffix(journalFile, ".json") + ".log" }

// save adds a record to the journal. If it fails, the next holds its changes too.
func (r *Run) save() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	now, last := &r.journal, &r.saved
	record := journal{
		status:    now.status,
		Edits:     slices.Collect(maps.Values(r.unsaved)),
		Moves:     ifChanged(now.Moves, last.Moves),
		Uncovered: ifChanged(now.Uncovered, last.Uncovered),
		Unstored:  ifChanged(now.Unstored, last.Unstored),
		Unwatched: ifChanged(now.Unwatched, last.Unwatched),
		Later:     ifChanged(now.Later, last.Later),
		Originals: ifChanged(now.Originals, last.Originals),
	}
	if err := r.write(record); err != nil {
		return err
	}
	r.saved = r.journal
	r.unsaved = map[string]edit{}
	if record.Pending != nil {
		return nil
	}
	return remove(treeFile(r.file))
}

// ifChanged returns nil for a list that is as it was, and for no other.
func ifChanged[T comparable](now, last []T) []T {
	if slices.Equal(now, last) {
		return nil
	}
	return append([]T{}, now...)
}

func (r *Run) write(record journal) error {
	first := !disk.Exists(r.file) // or pruned while the run was idle
	if first {
		record = r.journal
		record.Version = version
		record.Edits = r.sortedLocked()
	}
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if first {
		r.logSize = 0
		return disk.Replace(r.file, line, 0o600)
	}
	log, err := os.OpenFile(logFile(r.file), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	// Writing at the end of the last whole record overwrites a torn one, and what
	// may be left of that has no line end.
	n, err := log.WriteAt(append(line, '\n'), r.logSize)
	if err := errors.Join(err, log.Close()); err != nil {
		return err
	}
	r.logSize += int64(n)
	r.touch()
	return nil
}

// touch sets the journal's time, which tells when the run was last at work.
func (r *Run) touch() { _ = os.Chtimes(r.file, time.Time{}, time.Now()) }

// read fills r from its journal.
func (r *Run) read() error {
	first, err := os.ReadFile(r.file)
	if err != nil {
		return err
	}
	log, err := os.ReadFile(logFile(r.file))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := r.decode(first, log); err != nil {
		return fmt.Errorf("cannot read the snapshot %s: %w", r.file, err)
	}
	return nil
}

func (r *Run) decode(first, log []byte) error {
	var head struct{ Version int }
	if json.Unmarshal(first, &head) == nil && head.Version > version {
		return newer(head.Version)
	}
	log = log[:bytes.LastIndexByte(log, '\n')+1] // a kill or a full disk may have torn the last record
	for _, record := range slices.AppendSeq([][]byte{first}, bytes.Lines(log)) {
		r.journal.status = status{}
		if json.Unmarshal(record, &r.journal) != nil || head.Version < 1 {
			return fmt.Errorf("%w: remove it to reach the runs before it", errDamaged)
		}
		for _, e := range r.journal.Edits {
			r.apply(e)
		}
		r.journal.Edits = nil
	}
	r.saved = r.journal
	r.logSize = int64(len(log))
	return nil
}

// load reads a run. If it was killed during a change, or is still at it, the
// change is worked out from the workspace.
func (s *Store) load(file string) (*Run, error) {
	r := s.newRun(file)
	if err := r.read(); err != nil || r.journal.Pending == nil {
		return r, err
	}
	alive, aliveErr := os.Stat(file)
	started, startedErr := os.Stat(treeFile(file))
	before, err := readIndex(treeFile(file))
	if err := cmp.Or(err, aliveErr, startedErr); err != nil {
		return nil, err
	}
	ctx := context.Background()
	release, err := s.objects.hold(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = release() }()
	return r, r.settle(ctx, &step{
		pending: r.journal.Pending, before: before.tree,
		started: started.ModTime().UnixNano(), until: alive.ModTime().Add(2 * heartbeat).UnixNano(),
	})
}
