package render

import (
	"encoding/json"
	"fmt"
	"io"
	"unicode"
)

// JSON writes value as one line. It also escapes the characters that JSON allows
// but that would steer a terminal.
func JSON[T any](w io.Writer, value T) error {
	encoded, err := json.Marshal(value)
	if err != nil {
		return err
	}
	line := make([]byte, 0, len(encoded)+1)
	for _, r := range string(encoded) {
		if r >= unicode.MaxASCII && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			line = fmt.Appendf(line, `\u%04x`, r)
		} else {
			line = append(line, string(r)...)
		}
	}
	_, err = w.Write(append(line, '\n'))
	return err
}
