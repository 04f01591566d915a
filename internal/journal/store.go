package journal

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	extension = ".jsonl"
	maxBytes  = 1 << 30
	// maxMeta holds a record with the longest workspace path.
	maxMeta = 8 << 10
)

// The errors that callers tell apart.
var (
	ErrNotFound = errors.New("there is no such session: `helix sessions` lists them")
	ErrBusy     = errors.New("it is open in another Helix: end that one first")
)

// Store is the folder of sessions.
type Store struct{ dir string }

// NewStore returns the store below Helix's state folder.
func NewStore(stateDir string) Store { return Store{filepath.Join(stateDir, "sessions")} }

// NewID returns a fresh session ID, which starts with the date.
func NewID() string {
	return time.Now().Format("20060102-") + strings.ToLower(rand.Text()[:8])
}

// Info describes a stored session. Its Meta is empty if the file is damaged.
type Info struct {
	Meta
	ID      string
	Updated time.Time
	Bytes   int64
}

// locate returns the path of a session that exists.
func (s Store) locate(id string) (string, fs.FileInfo, error) {
	path := filepath.Join(s.dir, id+extension)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || strings.ContainsAny(id, `/\`) {
		return "", nil, ErrNotFound
	}
	return path, info, nil
}

func claim(path string) (*flock.Flock, error) {
	lock := flock.New(path, flock.SetFlag(os.O_RDWR))
	if held, err := lock.TryLock(); !held {
		return nil, cmp.Or(err, ErrBusy)
	}
	return lock, nil
}

func openWriter(path string, flag int) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|flag, 0o600)
	if err != nil {
		return nil, err
	}
	lock, err := claim(path)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &Writer{file: file, lock: lock}, nil
}

// Create starts a session's file.
func (s Store) Create(id string, meta Meta) (*Writer, error) {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return nil, err
	}
	w, err := openWriter(filepath.Join(s.dir, id+extension), os.O_CREATE|os.O_EXCL)
	w.Record(Record{Meta: &meta})
	return w, err
}

// Open takes a stored session over, and cuts off a torn last line.
func (s Store) Open(id string) (*Writer, Content, error) {
	path, _, err := s.locate(id)
	if err != nil {
		return nil, Content{}, err
	}
	w, err := openWriter(path, 0)
	if err != nil {
		return nil, Content{}, err
	}
	c, data, err := s.read(id)
	if err == nil {
		err = w.mendLastLine(data)
	}
	if err != nil {
		return nil, Content{}, errors.Join(err, w.Close())
	}
	return w, c, nil
}

// mendLastLine makes the file, which holds data, end in a newline. It cuts off
// a torn line, and ends one that is whole.
func (w *Writer) mendLastLine(data []byte) error {
	start := bytes.LastIndexByte(data, '\n') + 1
	if start == len(data) {
		return nil
	}
	if last, _ := parse(data[start:]); last.Damaged > 0 {
		return w.file.Truncate(int64(start))
	}
	w.append(nil)
	return nil
}

// Read returns a session's content, even while another process writes it.
func (s Store) Read(id string) (Content, error) {
	c, _, err := s.read(id)
	return c, err
}

func (s Store) read(id string) (Content, []byte, error) {
	path, info, err := s.locate(id)
	if err != nil {
		return Content{}, nil, err
	}
	if info.Size() > maxBytes {
		return Content{}, nil, fmt.Errorf("%s is larger than the limit of %s: start a new session", path, text.Size(maxBytes))
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return Content{}, nil, err
	}
	c, err := parse(data)
	if err == nil && c.Meta.Workspace == "" {
		err = fmt.Errorf("%s is damaged beyond reading: start a new session", path)
	}
	return c, data, err
}

// Stat describes a session from both ends of its file.
func (s Store) Stat(id string) (Info, error) {
	path, stat, err := s.locate(id)
	if err != nil {
		return Info{}, err
	}
	info := Info{ID: id, Updated: stat.ModTime(), Bytes: stat.Size()}
	file, err := os.Open(path)
	if err != nil {
		return info, nil
	}
	defer file.Close()
	buffer := make([]byte, maxMeta)
	for _, offset := range []int64{0, max(stat.Size()-maxMeta, 0)} {
		n, _ := file.ReadAt(buffer, offset)
		if c, _ := parse(buffer[:n]); c.Meta.Workspace != "" {
			info.Meta = c.Meta
		}
	}
	return info, nil
}

// All yields the sessions, newest first. It opens a file only when its turn comes.
func (s Store) All() iter.Seq[Info] {
	return func(yield func(Info) bool) {
		entries, _ := os.ReadDir(s.dir)
		var found []Info
		for _, entry := range entries {
			id, ok := strings.CutSuffix(entry.Name(), extension)
			if stat, err := entry.Info(); ok && err == nil {
				found = append(found, Info{ID: id, Updated: stat.ModTime()})
			}
		}
		slices.SortFunc(found, func(a, b Info) int { return b.Updated.Compare(a.Updated) })
		for _, f := range found {
			if info, err := s.Stat(f.ID); err == nil && !yield(info) {
				return
			}
		}
	}
}

// Delete removes a session that nobody has open.
func (s Store) Delete(id string) error {
	path, _, err := s.locate(id)
	if err != nil {
		return err
	}
	lock, err := claim(path)
	if err != nil {
		return err
	}
	return errors.Join(os.Remove(path), lock.Unlock())
}
