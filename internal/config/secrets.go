package config

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/walk"
)

// Secrets returns the values to redact: Helix's keys, and what looks secret in the
// environment and in the .env files of the current directory, of workspace and of
// the top of its repository.
func (e *Env) Secrets(workspace string) []string {
	var secrets []string
	keys := keyNames()
	add := func(name, value string) {
		if slices.Contains(keys, name) || redact.SecretLike(name, value) {
			secrets = append(secrets, value)
		}
		secrets = append(secrets, headerSecrets(name, value)...)
	}
	for _, entry := range e.environ {
		name, value, _ := strings.Cut(entry, "=")
		add(name, value)
	}
	top, _ := walk.Repository(workspace)
	dirs := []string{e.Dir, workspace, top}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		for _, name := range dotenvFiles(dir) {
			vars, _ := readDotenv(filepath.Join(dir, name), false)
			for name, value := range vars {
				add(name, value)
			}
		}
	}
	return secrets
}

// dotenvFiles returns the names in dir that hold variables, other than examples.
func dotenvFiles(dir string) []string {
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	if err != nil {
		return []string{".env"}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		name = strings.ToLower(name)
		holdsVariables := strings.HasPrefix(name, ".env") || strings.HasSuffix(name, ".env") || strings.HasPrefix(name, ".dev.vars")
		isExample := strings.Contains(name, "example") || strings.Contains(name, "sample") || strings.Contains(name, "template")
		return !holdsVariables || isExample
	})
}
