package fs

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const bom = "\uFEFF"

// A document is a file's text, and how the file stores it.
type document struct {
	text   string // with LF line endings and no BOM
	stored string // with its own line endings
	bom    bool
	latin1 bool
	utf16  byteOrder // nil for the other encodings
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

func utf16Order(data []byte) byteOrder {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return binary.BigEndian
	}
	return nil
}

// decode fails for binary data. Otherwise, encoding the text gives data again:
// stray bytes among UTF-8 stay in the text as they are.
func decode(data []byte) (d document, isText bool) {
	s := string(data)
	switch d.utf16 = utf16Order(data); {
	case d.utf16 != nil:
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = d.utf16.Uint16(data[2*i:])
		}
		if s = string(utf16.Decode(units)); !bytes.Equal(encodeUTF16(s, d.utf16), data) {
			return document{}, false
		}
	case !utf8.Valid(data) && !strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }):
		latin := make([]byte, 0, len(data))
		for _, b := range data {
			latin = utf8.AppendRune(latin, rune(b))
		}
		s, d.latin1 = string(latin), true
	}
	if strings.IndexByte(s, 0) >= 0 {
		return document{}, false
	}
	d.stored, d.bom = strings.CutPrefix(s, bom)
	d.text = toLF(d.stored)
	return d, true
}

func toLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// encode returns the bytes of the file with text in place of its own.
func (d document) encode(text string) ([]byte, error) {
	const unknown = string(utf8.RuneError)
	if !utf8.ValidString(d.text) && strings.Count(text, unknown) > strings.Count(d.text, unknown) {
		return nil, errors.New("the file has bytes that are not UTF-8, and U+FFFD would replace them: edit around them")
	}
	s := d.restoreEndings(text)
	if d.bom {
		s = bom + s
	}
	switch {
	case d.utf16 != nil:
		return encodeUTF16(s, d.utf16), nil
	case !d.latin1:
		return []byte(s), nil
	}
	data := make([]byte, 0, len(s))
	for _, r := range s {
		if r > 0xFF {
			return nil, fmt.Errorf("the file is in Latin-1, which cannot hold %q: use an escape or another character", r)
		}
		data = append(data, byte(r))
	}
	return data, nil
}

func encodeUTF16(s string, order byteOrder) (data []byte) {
	for _, unit := range utf16.Encode([]rune(s)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

// restoreEndings gives each line of text that the file had the ending that it had
// there, and a new line the ending of the file's line in its place.
func (d document) restoreEndings(text string) string {
	switch len(d.stored) - len(d.text) {
	case 0:
		return text
	case strings.Count(d.text, "\n"):
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	stored, before, after := splitLines(d.stored), splitLines(d.text), splitLines(text)
	end, shift := len(after), len(before)-len(after)
	for ; end > 0 && end+shift > 0 && after[end-1] == before[end-1+shift]; end-- {
		after[end-1] = stored[end-1+shift]
	}
	unused := map[string][]string{}
	for i, line := range before[:end+shift] {
		unused[line] = append(unused[line], stored[i])
	}
	for i, line := range after[:end] {
		if same := unused[line]; len(same) > 0 {
			after[i], unused[line] = same[0], same[1:]
		} else if at := min(i, len(before)-1); stored[at] != before[at] {
			after[i] = strings.Replace(line, "\n", "\r\n", 1)
		}
	}
	return strings.Join(after, "")
}

// splitLines returns the lines of s, each with its newline if it has one.
func splitLines(s string) []string {
	lines := strings.SplitAfter(s, "\n")
	if lines[len(lines)-1] == "" {
		return lines[:len(lines)-1]
	}
	return lines
}
