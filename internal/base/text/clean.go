package text

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// escapes matches whole CSI, OSC, DCS and two-byte sequences, so that their
// parameters do not stay behind as litter. None reaches past its line: an
// unterminated sequence must not hide the text after it.
var escapes = Pattern(`\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]P_^X][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])`)

// Clean returns s as plain, valid UTF-8 that cannot steer a terminal: without
// escape sequences, bidirectional overrides, or control characters other than
// newline and tab. A lone carriage return becomes a newline, so it hides nothing.
func Clean(s string) string {
	if isClean(s) {
		return s
	}
	s = escapes().ReplaceAllLiteralString(strings.ToValidUTF8(s, "\uFFFD"), "")
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case unsafe(r):
			return -1
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}

func isClean(s string) bool { return utf8.ValidString(s) && !strings.ContainsFunc(s, unsafe) }

func unsafe(r rune) bool {
	if r < utf8.RuneSelf {
		return (r < ' ' || r == 0x7F) && r != '\n' && r != '\t'
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}
