// Package text makes outside text safe to parse, to show and to send: it
// decodes files as people save them, strips control sequences, and cuts to size.
package text

import (
	"fmt"
	"io"
	"os"
	"strings"
)

// Decode returns data as UTF-8 with LF line endings and no BOM.
func Decode(data []byte) string {
	s := strings.TrimPrefix(encodingOfSettings(data).Decode(data), BOM)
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
	info, err := f.Stat()
	switch {
	case err != nil:
		return "", err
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
