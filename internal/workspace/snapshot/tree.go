package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"io"
	"io/fs"
	"os"
	"path"
	"sync"

	"github.com/helixcoder/helix/internal/base/walk"
)

// state is what a path holds. The zero state is that of an absent path.
type state struct {
	Mode fs.FileMode `json:"mode"`
	Hash digest      `json:"hash,omitzero"`
}

func (s state) exists() bool { return s != state{} }
func (s state) isLink() bool { return s.Mode&fs.ModeSymlink != 0 }

// isFile is true of links too: they have content.
func (s state) isFile() bool { return s.exists() && !s.Mode.IsDir() }

// grade is how much is known of an entry. Each includes those before it.
type grade uint8

const (
	absent  grade = iota
	ignored       // its stamp
	stamped       // its stamp: it is too large, or cannot be read
	hashed        // its digest
	stored        // its content
)

// entry is a file, link or folder as it was seen.
type entry struct {
	walk.Stat
	hash  digest
	grade grade
	racy  bool // changed so lately that it could change again with the same Stat
}

func (e entry) state() state { return state{e.Mode, e.hash} }

// opaque entries exist, but could not be put back.
func (e entry) opaque() bool { return e.grade == ignored || e.grade == stamped }

// stamp stands in for the digest of what is not read.
func stamp(size, modified int64) (d digest) {
	binary.LittleEndian.PutUint64(d[:], uint64(size))
	binary.LittleEndian.PutUint64(d[8:], uint64(modified))
	d[len(d)-1] = 1
	return d
}

// tree maps paths, with slashes and relative to the workspace, to entries.
type tree map[string]entry

// hides reports whether name is absent from t only because a folder is ignored.
func (t tree) hides(name string) bool {
	if t[name].grade != absent {
		return false
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if e := t[dir]; e.grade != absent {
			return e.Mode.IsDir() && e.opaque()
		}
	}
	return false
}

var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// read learns as much of a file or link as want asks for and limit allows. Only
// a failure to store it is an error.
func (s *Store) read(name string, st walk.Stat, open func() (io.ReadCloser, error), want grade, limit int64) (entry, error) {
	unread := entry{Stat: st, hash: stamp(st.Size, st.Modified), grade: stamped}
	buf := buffers.Get().(*bytes.Buffer)
	defer buffers.Put(buf)
	buf.Reset()
	switch {
	case st.Mode&fs.ModeSymlink != 0:
		target, err := os.Readlink(s.abs(name))
		if err != nil {
			return unread, nil
		}
		buf.WriteString(target)
		st.Mode = fs.ModeSymlink // its permissions mean nothing
	case !st.Mode.IsRegular() || st.Size > limit:
		return unread, nil
	default:
		f, err := open()
		if err != nil {
			return unread, nil
		}
		defer f.Close()
		buf.Grow(int(st.Size) + bytes.MinRead)
		if n, err := buf.ReadFrom(io.LimitReader(f, limit+1)); err != nil || n > limit {
			return unread, nil
		}
	}
	e := entry{Stat: st, hash: sha256.Sum256(buf.Bytes()), grade: want}
	if want == stored {
		return e, s.objects.put(e.hash, buf.Bytes())
	}
	return e, nil
}
