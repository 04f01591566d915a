package snapshot

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/helixcoder/helix/internal/base/walk"
)

// index is a tree as it is stored: a first line, then for each entry a part of
// fixed size and its path, then a checksum. It is binary because a large tree is
// written before every command.
type index struct {
	generation string // of the objects, when the tree was read
	tree       tree
}

const (
	indexHeader = "helix-tree %d %q\n"
	fixedSize1  = 4*8 + 4 + 2 + len(digest{}) // in version 1, which has no owners
	fixedSize   = fixedSize1 + 1 + 2*4
)

var errDamaged = errors.New("it is damaged")

func (s *Store) indexFile() string { return filepath.Join(s.dir, "index") }

// loadIndex returns the stat cache, or an empty one if it is of no use.
func (s *Store) loadIndex() *index {
	if x, err := readIndex(s.indexFile()); err == nil {
		return x
	}
	return &index{}
}

func (x *index) encode() []byte {
	le := binary.LittleEndian
	b := fmt.Appendf(make([]byte, 0, 64+len(x.tree)*(fixedSize+48)), indexHeader, version, x.generation)
	for name, e := range x.tree {
		for _, n := range [...]uint64{uint64(e.Size), uint64(e.Modified), uint64(e.Changed), e.Inode} {
			b = le.AppendUint64(b, n)
		}
		b = le.AppendUint32(b, uint32(e.Mode))
		b = append(b, byte(e.grade), flag(e.racy))
		b = append(b, e.hash[:]...)
		b = append(b, flag(e.Owner.Known))
		b = le.AppendUint32(b, e.Owner.User)
		b = le.AppendUint32(b, e.Owner.Group)
		b = append(append(b, name...), 0)
	}
	return le.AppendUint32(b, crc32.ChecksumIEEE(b))
}

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}

func readIndex(file string) (*index, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	x, err := decodeIndex(data)
	if err != nil {
		return nil, fmt.Errorf("cannot read the snapshot %s: %w", file, err)
	}
	return x, nil
}

func decodeIndex(data []byte) (*index, error) {
	le := binary.LittleEndian
	header, b, _ := bytes.Cut(data, []byte("\n"))
	x := &index{}
	var v int
	_, err := fmt.Sscanf(string(header)+"\n", indexHeader, &v, &x.generation)
	if v > version {
		return nil, newer(v)
	}
	if err != nil || len(b) < 4 || crc32.ChecksumIEEE(data[:len(data)-4]) != le.Uint32(b[len(b)-4:]) {
		return nil, errDamaged
	}
	size := fixedSize
	if v == 1 {
		size = fixedSize1
	}
	x.tree = make(tree, len(b)/(size+24))
	for b = b[:len(b)-4]; len(b) > 0; {
		name, rest, ok := bytes.Cut(b[min(size, len(b)):], []byte{0})
		if !ok {
			return nil, errDamaged
		}
		e := entry{grade: grade(b[36]), racy: b[37] != 0, hash: digest(b[38:fixedSize1])}
		e.Size = int64(le.Uint64(b))
		e.Modified = int64(le.Uint64(b[8:]))
		e.Changed = int64(le.Uint64(b[16:]))
		e.Inode = le.Uint64(b[24:])
		e.Mode = fs.FileMode(le.Uint32(b[32:]))
		if owner := b[fixedSize1:size]; len(owner) > 0 {
			e.Owner = walk.Owner{Known: owner[0] != 0, User: le.Uint32(owner[1:]), Group: le.Uint32(owner[5:])}
		}
		x.tree[string(name)] = e
		b = rest
	}
	return x, nil
}

func newer(v int) error {
	return fmt.Errorf("it has version %d, and this Helix reads up to %d: upgrade Helix", v, version)
}
