// Package text makes outside text safe to parse, to show and to send: it
// decodes files as people save them, strips control sequences, and cuts to size.
package text

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf16"
)

// Decode returns data as UTF-8 with LF line endings and no BOM. It reads UTF-16
// with a BOM, or without one when the text starts with an ASCII character.
func Decode(data []byte) string {
	var order binary.ByteOrder
	switch {
	case len(data) < 2:
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), data[0] != 0 && data[1] == 0:
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), data[0] == 0 && data[1] != 0:
		order = binary.BigEndian
	}
	s := string(data)
	if order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		s = string(utf16.Decode(units))
	}
	s = strings.TrimPrefix(s, "\uFEFF")
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}

// Read decodes all of r, or fails as soon as it has more than limit bytes.
func Read(r io.Reader, limit int) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", tooLarge(limit)
	}
	return Decode(data), nil
}

func tooLarge(limit int) error { return fmt.Errorf("larger than the limit of %s", Size(int64(limit))) }

// ReadFile is [Read] on a file. Its errors name the file.
func ReadFile(path string, limit int) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	switch info, err := f.Stat(); {
	case err != nil:
	case info.IsDir():
		return "", fmt.Errorf("%s is a folder, not a file", path)
	case info.Size() > int64(limit):
		return "", fmt.Errorf("%s: %w", path, tooLarge(limit))
	}
	s, err := Read(f, limit)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}
