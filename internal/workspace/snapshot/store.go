// Package snapshot records what a run changed in a workspace, so that it can be
// shown, written as a patch, taken back, or left out of a copy. Only a comparison
// with a commit needs the git program.
//
// Below the state folder it keeps:
//
//	snapshots/objects/ab/cdef…        file contents by SHA-256, shared by all workspaces
//	snapshots/workspaces/KEY/index    the stat cache of one workspace
//	snapshots/workspaces/KEY/RUN.json the first record of a run's journal
//	snapshots/workspaces/KEY/RUN.log  its later records, one a line
//	snapshots/workspaces/KEY/RUN.tree the tree before a command that has not ended
//	snapshots/taken-back/NAME.patch   what Helix took back of its own accord
package snapshot

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/workspace/checkout"
)

// version is that of the journal and of the tree format.
const version = 2

// Store holds the snapshots of one workspace. It is safe for concurrent use.
type Store struct {
	workspace string // absolute, with no link in it
	state     string // never part of a tree, even if it lies in the workspace
	dir       string
	objects   objects
	limits    limits
	omitted   map[string]bool // paths that no scan sees

	mu      sync.Mutex
	index   *index           // nil until the first scan
	unsaved int64            // the effort behind what index knows and its file does not
	watched map[string]state // how each file that a run changed was at first
}

// limits bound what is stored, in bytes and in files.
type limits struct {
	file, named, tree int64
	entries           int
}

// Open returns the store of a workspace. It reads and writes no file.
func Open(stateDir, workspace string) (*Store, error) {
	workspace, err := filepath.Abs(workspace)
	if err != nil {
		return nil, err
	}
	stateDir, err = filepath.Abs(stateDir)
	if err != nil {
		return nil, err
	}
	workspace = disk.Resolve(workspace)
	return &Store{
		workspace: workspace,
		state:     disk.Resolve(stateDir),
		dir:       filepath.Join(workspacesDir(stateDir), disk.Key(workspace)),
		objects:   objectsIn(stateDir),
		limits:    limits{file: 16 << 20, named: 256 << 20, tree: 2 << 30, entries: 1_000_000},
		omitted:   map[string]bool{checkout.KeptFolder: true},
		watched:   map[string]state{},
	}, nil
}

func snapshotsDir(stateDir string) string { return filepath.Join(stateDir, "snapshots") }

func workspacesDir(stateDir string) string {
	return filepath.Join(snapshotsDir(stateDir), "workspaces")
}

// Omit keeps what commands do to the named paths, which are relative to the
// workspace, off the record. Call it before any run.
func (s *Store) Omit(names []string) {
	for _, name := range names {
		s.omitted[name] = true
	}
}

// Begin starts the record of a run. Nothing is stored until it changes something.
func (s *Store) Begin(session, run string) *Run {
	name := fmt.Sprintf("%020d-%s-%s.json", time.Now().UnixNano(), disk.Key(session), disk.Key(run))
	r := s.newRun(filepath.Join(s.dir, name))
	r.journal.Run = run
	return r
}

// Forget removes the runs of a session. [Prune] frees their content.
func (s *Store) Forget(session string) error {
	files, err := s.journals(sessionKey(session))
	for _, file := range files {
		err = errors.Join(err, remove(file), remove(logFile(file)), remove(treeFile(file)))
	}
	if left, listErr := s.journals(""); listErr == nil && len(left) == 0 {
		err = errors.Join(err, remove(s.indexFile()))
		_ = os.Remove(s.dir) // fails if another run has just begun
	}
	return err
}

// sessionKey is the part of a journal's name that stands for its session.
func sessionKey(session string) string {
	if session == "" {
		return ""
	}
	return "-" + disk.Key(session) + "-"
}

// journals lists those of a [sessionKey], or all if it is empty, oldest first.
func (s *Store) journals(key string) (files []string, err error) {
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".json") && strings.Contains(e.Name(), key) {
			files = append(files, filepath.Join(s.dir, e.Name()))
		}
	}
	return files, err
}

func (s *Store) fingerprint(t tree) string {
	var sum digest
	var buf []byte
	add := func(path string, st state) {
		buf = binary.LittleEndian.AppendUint32(append(buf[:0], st.Hash[:]...), uint32(st.Mode))
		buf = append(buf, path...)
		one := sha256.Sum256(buf)
		subtle.XORBytes(sum[:], sum[:], one[:]) // so that order does not matter
	}
	for path, e := range t {
		isDependencies := e.Mode.IsDir() && e.hash != digest{}
		isSource := !e.Mode.IsDir() && e.grade > ignored
		if isDependencies || isSource {
			add(path, e.state())
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, first := range s.watched {
		if t[path].grade > ignored {
			continue
		}
		if now := s.look(path); now != first {
			add(path, now)
		}
	}
	return hex.EncodeToString(sum[:])
}

// watch makes a file count towards the fingerprint, even if it is ignored.
func (s *Store) watch(path string, first state) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.watched[path]; !ok {
		s.watched[path] = first
	}
}

func (s *Store) abs(path string) string { return filepath.Join(s.workspace, filepath.FromSlash(path)) }

func remove(file string) error {
	if err := os.Remove(file); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
