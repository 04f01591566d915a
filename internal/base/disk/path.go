package disk

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
)

// Resolve follows the links in as much of an absolute path as exists.
func Resolve(path string) string {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Abs reads a path as a user wrote it: from home if it starts with "~/", and from dir if it is relative.
func Abs(path, dir, home string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && home != "" {
		return filepath.Join(home, rest)
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Exists reports whether anything has the name, even a link that dangles.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Rel returns the name, with slashes, of a path from dir, and whether it is dir or
// lies below it. It goes by name alone.
func Rel(dir, path string) (name string, inside bool) {
	rel, err := filepath.Rel(dir, path)
	return filepath.ToSlash(rel), err == nil && filepath.IsLocal(rel)
}

// Within reports whether path is dir or lies below it, by name alone.
func Within(dir, path string) bool {
	_, inside := Rel(dir, path)
	return inside
}

// Moved returns the place in dst of a path in src, and any other path as it is.
func Moved(file, src, dst string) string {
	if name, inside := Rel(src, file); inside {
		return filepath.Join(dst, name)
	}
	return file
}

// Key is a short, safe file name that stands for a path.
func Key(path string) string {
	sum := sha256.Sum256([]byte(path))
	return hex.EncodeToString(sum[:12])
}
