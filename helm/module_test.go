package helm_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/helixcoder/helix"

func goTool(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("go", args...)
	var stderr strings.Builder
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), "GOWORK=off"), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, &stderr)
	}
	return string(out)
}

func TestHelmStandsWithoutTheAgent(t *testing.T) {
	allowed := []string{
		module + "/helm", module + "/internal/base/disk",
		module + "/internal/base/shell", module + "/internal/base/text", module + "/internal/base/walk",
		"github.com/google/jsonschema-go", "github.com/bmatcuk/doublestar", "github.com/git-pkgs/gitignore", "golang.org/x/sys",
		"golang.org/x/text", "mvdan.cc/sh/v3",
	}
	for path := range strings.FieldsSeq(goTool(t, ".", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", "./...")) {
		if !slices.ContainsFunc(allowed, func(prefix string) bool { return strings.HasPrefix(path+"/", prefix+"/") }) {
			t.Errorf("helm imports %s", path)
		}
	}
}

func TestTheReadmeRunsInAnotherModule(t *testing.T) {
	read := func(name string) string {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	_, program, _ := strings.Cut(read("README.md"), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	checkout, _ := filepath.Abs("..")
	dir := t.TempDir()
	// With the same requirements, nothing has to be downloaded.
	for name, content := range map[string]string{"main.go": program, "go.mod": read("../go.mod"), "go.sum": read("../go.sum")} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	goTool(t, dir, "mod", "edit", "-module=example.com/user", "-require="+module+"@v0.0.0", "-replace="+module+"="+checkout)
	if out := goTool(t, dir, "run", "."); !strings.HasPrefix(out, "module example.com/user\n") || !strings.Contains(out, "fs.write: denied") {
		t.Errorf("printed %q", out)
	}
}
