//go:build unix

package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReplace(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	name := filepath.Join(dir, "f")
	for _, content := range []string{"a long first one", "second"} {
		err := Replace(name, []byte(content), 0o640)
		if got, _ := os.ReadFile(name); err != nil || string(got) != content {
			t.Fatalf("holds %q, %v", got, err)
		}
	}
	file, _ := os.Stat(name)
	if folder, _ := os.Stat(dir); file.Mode() != 0o640 || folder.Mode().Perm() != 0o700 {
		t.Errorf("modes %v and %v", file.Mode(), folder.Mode())
	}
	if err := Replace(dir, nil, 0o600); err == nil {
		t.Error("replaced a folder")
	}
	if entries, _ := os.ReadDir(filepath.Dir(dir)); len(entries) != 1 {
		t.Errorf("a failure left %v", entries)
	}
}

func TestResolve(t *testing.T) {
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	if err := os.Symlink(".", filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{"/link": "", "/link/link/not/yet/": "/not/yet"} {
		if got := Resolve(dir + path); got != dir+want {
			t.Errorf("%s resolves to %s", path, got)
		}
	}
}

func TestWithin(t *testing.T) {
	for path, want := range map[string]bool{"/a/b": true, "/a/b/c": true, "/a/b/..c": true, "/a/bc": false, "/a": false, "/a/b/../c": false, "c": false} {
		if Within("/a/b", path) != want {
			t.Errorf("Within(%s) = %v", path, !want)
		}
	}
}

// Stored state is found by its key, so a key must never change.
func TestKeyIsStable(t *testing.T) {
	if got := Key("abc"); got != "ba7816bf8f01cfea414140de" {
		t.Errorf("key %s", got)
	}
}
