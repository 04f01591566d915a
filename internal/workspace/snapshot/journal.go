package snapshot

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/internal/base/disk"
)

// journal is a run as it is stored. It is always replaced whole.
type journal struct {
	Version int      `json:"version"`
	Run     string   `json:"run"`
	Undone  bool     `json:"undone,omitempty"`
	Edits   []edit   `json:"edits,omitempty"`
	Pending *pending `json:"pending,omitempty"`

	Uncovered []string `json:"uncovered,omitempty"` // files that changed but are not stored
	Unwatched []string `json:"unwatched,omitempty"` // folders that were not entered
	Later     []string `json:"later,omitempty"`     // files that changed after a kill
}

// edit is all that a run did to one path.
type edit struct {
	Path   rawPath `json:"path"`
	Before state   `json:"before,omitzero"`
	After  state   `json:"after,omitzero"`
	Mixed  bool    `json:"mixed,omitempty"` // someone else changed it in between
	// InPlace means that it stayed the same file, so its hard links changed with it.
	InPlace bool `json:"in_place,omitempty"`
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

// save writes the journal, with the change that is under way, if any.
func (r *Run) save(p *pending) error {
	r.mu.Lock()
	j := r.journal
	j.Edits, j.Pending = r.sortedLocked(), p
	data, err := json.Marshal(j)
	r.mu.Unlock()
	if err != nil {
		return err
	}
	if err := disk.Replace(r.file, data, 0o600); err != nil || p != nil {
		return err
	}
	return remove(treeFile(r.file))
}

func readJournal(file string) (journal, error) {
	var j journal
	data, err := os.ReadFile(file)
	if err != nil {
		return j, err
	}
	var head struct{ Version int }
	if json.Unmarshal(data, &head) == nil && head.Version > version {
		err = newer(head.Version)
	} else if err = json.Unmarshal(data, &j); err != nil || j.Version < 1 {
		err = fmt.Errorf("%w: remove it to reach the runs before it", errDamaged)
	}
	if err != nil {
		return j, fmt.Errorf("cannot read the snapshot %s: %w", file, err)
	}
	return j, nil
}

// load reads a run. If it was killed during a change, or is still at it, the
// change is worked out from the workspace.
func (s *Store) load(file string) (*Run, error) {
	j, err := readJournal(file)
	if err != nil {
		return nil, err
	}
	r := &Run{store: s, file: file, journal: j, edits: map[string]edit{}}
	for _, e := range j.Edits {
		r.edits[string(e.Path)] = e
	}
	if j.Pending == nil {
		return r, nil
	}
	info, statErr := os.Stat(file)
	before, err := readIndex(treeFile(file))
	if err = errors.Join(statErr, err); err != nil {
		return nil, err
	}
	ctx := context.Background()
	release, err := s.objects.hold(ctx)
	if err != nil {
		return nil, err
	}
	defer func() { _ = release() }()
	return r, r.settle(ctx, j.Pending, before.tree, info.ModTime().Add(2*heartbeat).UnixNano())
}
