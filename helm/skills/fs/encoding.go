package fs

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/helixcoder/helix/internal/base/text"
)

// A document is a file's text, and how the file stores it.
type document struct {
	text     string // with LF line endings and no BOM
	stored   string // with its own line endings
	bom      bool
	onlyCR   bool // its lines end in CR alone
	encoding text.Encoding
}

// decode fails for binary data. Otherwise, encoding the text gives data again:
// stray bytes among UTF-8 stay in the text as they are.
func decode(data []byte) (d document, isText bool) {
	d.encoding = text.EncodingOf(data)
	if d.encoding == text.UTF8 && hasOnlyStrayBytes(data) {
		d.encoding = text.Latin1 // a character for each byte, whatever the bytes mean
	}
	s := d.encoding.Decode(data)
	if strings.IndexByte(s, 0) >= 0 {
		return document{}, false
	}
	if d.encoding != text.UTF8 {
		again, err := d.encoding.Encode(s)
		if err != nil || !bytes.Equal(again, data) {
			return document{}, false
		}
	}
	d.stored, d.bom = strings.CutPrefix(s, text.BOM)
	d.text = toLF(d.stored)
	d.onlyCR = !strings.Contains(d.stored, "\n") && strings.Contains(d.stored, "\r")
	if d.onlyCR {
		d.text = strings.ReplaceAll(d.stored, "\r", "\n")
	}
	return d, true
}

// hasOnlyStrayBytes reports whether data goes beyond ASCII, and nowhere as UTF-8 does.
func hasOnlyStrayBytes(data []byte) bool {
	multibyte := func(r rune) bool { return r >= utf8.RuneSelf && r != utf8.RuneError }
	return !utf8.Valid(data) && !bytes.ContainsFunc(data, multibyte)
}

func toLF(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// encode returns the bytes of the file with content in place of its text.
func (d document) encode(content string) ([]byte, error) {
	if d.undeclared() {
		if err := d.refuseNewCharacters(content); err != nil {
			return nil, err
		}
	}
	s := d.restoreEndings(content)
	if d.bom {
		s = text.BOM + s
	}
	return d.encoding.Encode(s)
}

// undeclared reports whether the file is in an encoding that it does not name,
// such as Windows-1252, Shift-JIS or GBK. All of those agree only on ASCII.
func (d document) undeclared() bool { return d.encoding == text.Latin1 || !utf8.ValidString(d.text) }

// refuseNewCharacters lets content go beyond ASCII only with runs that the file has.
func (d document) refuseNewCharacters(content string) error {
	const replacement = string(utf8.RuneError)
	if strings.Count(content, replacement) > strings.Count(d.text, replacement) {
		return errors.New("the file has bytes that are not UTF-8, and U+FFFD would replace them: edit around them")
	}
	endsRun := func(r rune) bool { return r < utf8.RuneSelf || r == utf8.RuneError }
	known := map[string]bool{}
	for run := range strings.FieldsFuncSeq(d.text, endsRun) {
		known[run] = true
	}
	for run := range strings.FieldsFuncSeq(content, endsRun) {
		if !known[run] {
			return fmt.Errorf("the file is not UTF-8 and does not name its encoding, so writing %q could corrupt it: "+
				"add only ASCII, with escapes if its language has them, or have the file converted to UTF-8 first", text.Head(run, 40))
		}
	}
	return nil
}

// maySplitCharacter reports whether old is somewhere in s where it could start
// with the second byte of a character of Shift-JIS, GBK or Big5.
func maySplitCharacter(s, old string) bool {
	if old[0] < '@' || old[0] > '~' {
		return false
	}
	pieces := strings.Split(s, old)
	return slices.ContainsFunc(pieces[:len(pieces)-1], func(before string) bool {
		return before != "" && before[len(before)-1] >= utf8.RuneSelf
	})
}

// restoreEndings gives each line of content that the file had the ending that it
// had there, and a new line the ending of the file's line in its place.
func (d document) restoreEndings(content string) string {
	if d.onlyCR {
		return strings.ReplaceAll(content, "\n", "\r")
	}
	crlfLines := len(d.stored) - len(d.text)
	switch crlfLines {
	case 0:
		return content
	case strings.Count(d.text, "\n"):
		return strings.ReplaceAll(content, "\n", "\r\n")
	}
	stored := splitLines(d.stored)
	before := splitLines(d.text)
	after := splitLines(content)
	// The lines that both end in pair up from the end.
	beforeEnd, afterEnd := len(before), len(after)
	for beforeEnd > 0 && afterEnd > 0 && after[afterEnd-1] == before[beforeEnd-1] {
		beforeEnd--
		afterEnd--
		after[afterEnd] = stored[beforeEnd]
	}
	unused := map[string][]string{}
	for i, line := range before[:beforeEnd] {
		unused[line] = append(unused[line], stored[i])
	}
	for i, line := range after[:afterEnd] {
		place := min(i, len(before)-1)
		if same := unused[line]; len(same) > 0 {
			after[i] = same[0]
			unused[line] = same[1:]
		} else if stored[place] != before[place] {
			after[i] = strings.Replace(line, "\n", "\r\n", 1)
		}
	}
	return strings.Join(after, "")
}

// splitLines returns the lines of s, each with its newline if it has one.
func splitLines(s string) []string { return slices.Collect(strings.Lines(s)) }
