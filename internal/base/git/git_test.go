package git

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRunsNoneOfTheRepositorysPrograms(t *testing.T) {
	r := Repo{Dir: t.TempDir()}
	run := func(args ...string) string {
		t.Helper()
		out, err := r.Run(t.Context(), args...)
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	t.Setenv("GIT_DIR", filepath.Join(t.TempDir(), "another")) // as inside a hook
	run("init", "-q")
	hook := filepath.Join(r.Dir, ".git", "hooks", "pre-commit")
	if err := errors.Join(
		os.MkdirAll(filepath.Dir(hook), 0o755),
		os.WriteFile(hook, []byte("#!/bin/sh\ntouch ran\nexit 1\n"), 0o755),
		os.WriteFile(filepath.Join(r.Dir, "é"), nil, 0o644),
	); err != nil {
		t.Fatal(err)
	}
	for key, value := range map[string]string{"core.fsmonitor": hook, "gpg.program": hook, "commit.gpgSign": "true"} {
		run("config", key, value)
	}
	run("add", ".")
	run("commit", "-qm", "first")
	if got := run("ls-files", "--cached", "--others"); got != "é" {
		t.Errorf("files %q", got)
	}
}

func TestStdinEnvAndErrors(t *testing.T) {
	r := Repo{Dir: t.TempDir(), Stdin: strings.NewReader("a  \n\n\n"), Env: []string{"GIT_AUTHOR_NAME=Given"}}
	if out, err := r.Output(t.Context(), "stripspace"); string(out) != "a\n" || err != nil {
		t.Errorf("%q, %v", out, err)
	}
	if out, err := r.Run(t.Context(), "var", "GIT_AUTHOR_IDENT"); !strings.HasPrefix(out, "Given ") || err != nil {
		t.Errorf("%q, %v", out, err)
	}
	if _, err := r.Run(t.Context(), "hash-object", "missing"); err == nil || !strings.Contains(err.Error(), "git hash-object: fatal:") {
		t.Errorf("a failure: %v", err)
	}
}

func TestSettingsAddToThoseOfTheEnvironment(t *testing.T) {
	t.Setenv("GIT_CONFIG_COUNT", "1") // as a CI job sets safe.directory
	t.Setenv("GIT_CONFIG_KEY_0", "test.inherited")
	t.Setenv("GIT_CONFIG_VALUE_0", "1")
	r := Repo{Dir: t.TempDir(), Config: map[string]string{"test.a=b.own": "2"}}
	if out, err := r.Run(t.Context(), "config", "--get-regexp", `^test\.`); out != "test.inherited 1\ntest.a=b.own 2" || err != nil {
		t.Errorf("%q, %v", out, err)
	}
}
