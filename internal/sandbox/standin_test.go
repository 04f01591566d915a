//go:build unix

package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

// enterCopy makes a copy that links to the original as a real one does, and runs commands there.
func (s *site) enterCopy() (seenAt string) {
	s.write("my repo/.env", "my repo/large", "my repo/gone", "my repo/node_modules/dep/index.js", "my repo/private/key")
	s.git("init")
	s.git("commit", "--allow-empty", "-m", "start")
	s.write("copy/README=copied\n", "copy/only.sh=#!/bin/sh\n", "copy/node_modules/.keep", "copy/private/key", "copy/old/.env",
		"copy/.git/commondir="+s.dir+"/.git\n", "copy/.git/HEAD=ref: refs/heads/none\n")
	for _, name := range []string{".env", "large", "node_modules/dep"} {
		s.link(filepath.Join(s.dir, name), "copy/"+name)
	}
	s.configure(func(c *Config) { c.HideGlobs = []string{"private"} })
	s.Sandbox, seenAt = s.ForCopy(s.root+"/copy", []string{s.dir + "/node_modules"})
	return seenAt
}

func TestACopyNeverChangesItsOriginal(t *testing.T) {
	each(t, confining, func(t *testing.T, s *site) {
		seenAt := s.enterCopy()
		s.allows(`test "$PWD" = "`+seenAt+`"`, "grep copied README", "grep secret large node_modules/dep/index.js", "! test -e gone",
			"mkdir node_modules/.cache", "echo x >new", "git log --all | grep start")
		s.refuses("grep secret .env", "echo x >large")
		s.sh("echo x >node_modules/dep/index.js; rm -r node_modules/*")
		if content, _ := os.ReadFile(s.dir + "/node_modules/dep/index.js"); string(content) != "secret\n" {
			t.Errorf("the original's package holds %q", content)
		}
		for path, want := range map[string]bool{s.root + "/copy/new": true, s.dir + "/new": false, s.dir + "/node_modules/.cache": false} {
			if _, err := os.Stat(path); (err == nil) != want {
				t.Errorf("%s: %v", path, err)
			}
		}
		if result, err := s.Run(t.Context(), Command{Argv: []string{"./only.sh"}}); err != nil || result.ExitCode != 0 {
			t.Errorf("a program that only the copy has: %+v, %v", result, err)
		}
	})
}

func TestACopyStandsAtTheWorkspacesPath(t *testing.T) {
	s := newSite(t, namespaces)
	if seenAt := s.enterCopy(); seenAt != s.dir {
		t.Fatalf("the copy is seen at %s", seenAt)
	}
	s.allows(`grep copied "`+s.dir+`/README"`, "test -f .env", `echo x >"`+s.root+`/copy/new"`)
	s.refuses("grep secret private/key", "grep secret old/.env", "grep secret "+s.root+"/copy/old/.env", "echo x >.git/config")
}
