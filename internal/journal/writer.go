package journal

import (
	"encoding/json"
	"errors"
	"os"
	"slices"
	"sync"

	"github.com/gofrs/flock"
)

// Writer appends to a session that it alone holds. It is safe for concurrent
// use, and a nil Writer stores nothing.
//
// A write that fails, as on a full disk, is kept and tried again with the next:
// the run goes on, and the file never has a hole.
type Writer struct {
	lock *flock.Flock

	mu      sync.Mutex
	file    *os.File
	pending []byte
	err     error
}

// Event appends an encoded event.
func (w *Writer) Event(e Event) { w.append(e.JSON) }

// Record appends a record.
func (w *Writer) Record(r Record) {
	if w == nil {
		return
	}
	if r.Meta != nil {
		r.Version = Version
	}
	// Its raw parts were all decoded from JSON, so encoding cannot fail.
	line, _ := json.Marshal(r)
	w.append(line)
}

func (w *Writer) append(line []byte) {
	if w == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.pending = append(append(w.pending, line...), '\n')
	w.flush()
}

func (w *Writer) flush() {
	n, err := w.file.Write(w.pending)
	w.pending = slices.Delete(w.pending, 0, n)
	w.err = err
}

// Err says why the file lacks some of what was appended, if it does.
func (w *Writer) Err() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.err
}

// Close releases the session.
func (w *Writer) Close() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.pending) > 0 {
		w.flush()
	}
	return errors.Join(w.err, w.file.Close(), w.lock.Unlock())
}
