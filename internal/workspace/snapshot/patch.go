package snapshot

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/ascii85"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helixcoder/helix/internal/base/walk"
)

// Patch returns the run's changes in git's format. Its paths start at the top of
// the repository, as `git apply` needs even when it is run further down.
func (r *Run) Patch() ([]byte, error) {
	prefix := ""
	if top, _ := walk.Repository(r.store.workspace); top != "" {
		prefix, _ = filepath.Rel(top, r.store.workspace)
	}
	var out bytes.Buffer
	for _, e := range r.sorted() {
		before, after, err := r.Content(string(e.Path))
		if err != nil {
			return nil, err
		}
		name := path.Join(filepath.ToSlash(prefix), string(e.Path))
		from, to := side{gitMode(e.Before), before}, side{gitMode(e.After), after}
		if e.Before.isLink() != e.After.isLink() { // git has no change of type
			writeDiff(&out, name, from, side{})
			from = side{}
		}
		writeDiff(&out, name, from, to)
	}
	return out.Bytes(), nil
}

// side is a file as git sees it. Its mode is empty if there is none.
type side struct {
	mode string
	data []byte
}

func gitMode(st state) string {
	switch {
	case !st.isFile():
		return ""
	case st.isLink():
		return "120000"
	case st.Mode&0o100 != 0:
		return "100755"
	}
	return "100644"
}

// id is the name of the file's blob, which git requires of a binary patch.
func (s side) id() (id [sha1.Size]byte) {
	if s.mode == "" {
		return id
	}
	return sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(s.data)), s.data...))
}

func (s side) label(name string) string {
	switch {
	case s.mode == "":
		return "/dev/null"
	case strings.Contains(name, " "):
		return name + "\t"
	}
	return name
}

func writeDiff(out *bytes.Buffer, name string, from, to side) {
	same := bytes.Equal(from.data, to.data)
	if same && from.mode == to.mode {
		return
	}
	a, b := quote("a/"+name), quote("b/"+name)
	fmt.Fprintf(out, "diff --git %s %s\n", a, b)
	switch {
	case from.mode == "":
		fmt.Fprintf(out, "new file mode %s\n", to.mode)
	case to.mode == "":
		fmt.Fprintf(out, "deleted file mode %s\n", from.mode)
	case from.mode != to.mode:
		fmt.Fprintf(out, "old mode %s\nnew mode %s\n", from.mode, to.mode)
	}
	switch {
	case same:
	case bytes.IndexByte(from.data, 0) >= 0 || bytes.IndexByte(to.data, 0) >= 0:
		fmt.Fprintf(out, "index %x..%x\nGIT binary patch\n", from.id(), to.id())
		writeLiteral(out, to.data)
		writeLiteral(out, from.data)
	default:
		out.WriteString(udiff.Unified(from.label(a), to.label(b), string(from.data), string(to.data)))
	}
}

// quote writes a name as git does: as a C string, unless it is plain ASCII.
func quote(name string) string {
	var b strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	if b.Len() == len(name) {
		return name
	}
	return `"` + b.String() + `"`
}

// writeLiteral writes data deflated, in git's base 85: Ascii85 with other digits,
// in lines that start with their length.
func writeLiteral(out *bytes.Buffer, data []byte) {
	const (
		lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
		digits  = "0123456789" + lengths + "!#$%&()*+-;<=>?@^_`{|}~"
	)
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(data)
	_ = w.Close()
	fmt.Fprintf(out, "literal %d\n", len(data))
	for line := range slices.Chunk(packed.Bytes(), len(lengths)) {
		out.WriteByte(lengths[len(line)-1])
		for chunk := range slices.Chunk(line, 4) {
			var group [4]byte
			var coded [5]byte
			copy(group[:], chunk)
			if ascii85.Encode(coded[:], group[:]) == 1 { // its short form of zero
				copy(coded[:], "!!!!!")
			}
			for _, c := range coded {
				out.WriteByte(digits[c-'!'])
			}
		}
		out.WriteByte('\n')
	}
	out.WriteByte('\n')
}
