package text

import (
	"bytes"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// BOM is the byte order mark that may start a file.
const BOM = "\uFEFF"

// An Encoding is a way in which a file stores text.
type Encoding uint8

// The encodings.
const (
	UTF8 Encoding = iota
	UTF16LE
	UTF16BE
	Latin1
)

// EncodingOf returns the encoding that the BOM of data declares, or else UTF-8.
func EncodingOf(data []byte) Encoding {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}):
		return UTF16LE
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}):
		return UTF16BE
	}
	return UTF8
}

// encodingOfSettings also knows UTF-16 without a BOM, as JSON's RFC 4627 does:
// such files start with an ASCII character, so one of their first two bytes is 0.
func encodingOfSettings(data []byte) Encoding {
	switch {
	case len(data) < 2:
		return UTF8
	case data[0] != 0 && data[1] == 0:
		return UTF16LE
	case data[0] == 0 && data[1] != 0:
		return UTF16BE
	}
	return EncodingOf(data)
}

// Decode returns data as text, with any BOM. Bytes that are wrong in UTF-8 stay as they are.
func (e Encoding) Decode(data []byte) string {
	if e != UTF8 {
		data, _ = e.codec().NewDecoder().Bytes(data) // it replaces what it cannot read
	}
	return string(data)
}

// Encode returns the bytes that store s.
func (e Encoding) Encode(s string) ([]byte, error) {
	if e == UTF8 {
		return []byte(s), nil
	}
	return e.codec().NewEncoder().Bytes([]byte(s))
}

func (e Encoding) codec() encoding.Encoding {
	switch e {
	case UTF16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case UTF16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return charmap.ISO8859_1
}
