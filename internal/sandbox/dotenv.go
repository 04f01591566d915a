package sandbox

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/environ"
	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/text"
)

// maxDotenv is the size of the largest .env file that is looked into.
const maxDotenv = 256 << 10

// isSharedTestSettings reports whether a .env file below root is meant for tests
// and is just as it was committed. Whoever has the repository has that content.
func isSharedTestSettings(ctx context.Context, root, path string) bool {
	words := strings.Split(strings.ToLower(filepath.Base(path)), ".")
	forTests := slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"test", "tests", "testing", "ci", "e2e", "defaults", "dist"}, word)
	})
	if !forTests || !isSmallFile(path) {
		return false
	}
	name, _ := filepath.Rel(root, path)
	// A partial clone would fetch a missing object, with a program that its configuration names.
	repo := git.Repo{Dir: root, Env: []string{"GIT_ALLOW_PROTOCOL=none"}}
	committed, err := repo.Output(ctx, "cat-file", "blob", "HEAD:./"+filepath.ToSlash(name))
	if err != nil {
		return false
	}
	content, err := os.ReadFile(path)
	return err == nil && bytes.Equal(withoutCR(content), withoutCR(committed))
}

func withoutCR(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) }

func isSmallFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() <= maxDotenv
}

// variablesIn returns the names that a .env file sets.
func variablesIn(path string) []string {
	if !isSmallFile(path) {
		return nil
	}
	content, _ := text.ReadFile(path, maxDotenv)
	return slices.Collect(maps.Keys(environ.ParseDotenv(content)))
}
