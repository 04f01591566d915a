package toolchain

import (
	"context"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/helm/skills/exec"
	"github.com/helixcoder/helix/internal/base/disk"
)

func hostIn(dir string, env ...string) Host {
	env = append(os.Environ(), env...)
	return Host{Workspace: dir, Env: env, Run: func(ctx context.Context, c exec.Command) (exec.Result, error) {
		var stdout, stderr strings.Builder
		cmd := osexec.CommandContext(ctx, c.Argv[0], c.Argv[1:]...)
		cmd.Dir, cmd.Env = c.Dir, slices.Concat(env, c.Env)
		cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), &stdout, &stderr
		_ = cmd.Run()
		return exec.Result{Stdout: stdout.String(), Stderr: stderr.String()}, nil
	}}
}

func need(t *testing.T, program string) {
	if _, err := osexec.LookPath(program); err != nil {
		t.Skip(err)
	}
}

func TestBrokenSyntax(t *testing.T) {
	const notebook = "{\"nbformat\": 4,\n\"cells\": [{\"cell_type\": \"code\", \"source\": [\"%time x\"]}]}"
	for program, cases := range map[string][]struct{ name, old, content, want string }{
		"go": {
			{"a.go", "package a\n", "package a\n\nvar x = (1\n", "a.go:3: expected ')'"},
			{"a.go", "package a\nvar (", "package a\nvar ((", ""},
			{"a.go", "", "\ufeffpackage a\r\n", ""},
			{"a.json", "{}", "{\n\"url\": \"http://a\",\n}", "a.json:3: invalid character '}'"},
			{"a.json", "{}", "{ // why\n}", ""},
			{"package.json", "{}", "{ // why\n}", "package.json:1: "},
			{"web/tsconfig.app.json", "{}", `{"a": 1,}`, ""},
			{"a.ipynb", "", notebook, ""},
			{"a.ipynb", notebook, strings.Replace(notebook, " x", "\nx", 1), "a.ipynb:2: "},
			{"a.ipynb", notebook, strings.Replace(notebook, `"source"`, `"text"`, 1), "a.ipynb: cell 1 needs"},
			{"a.ipynb", notebook, `{"nbformat": 4, "cells": {}}`, `a.ipynb:1: a JSON object does not belong at ".cells"`},
			{"a.ipynb", notebook, "", "a.ipynb:1: "},
			{"a.ts", "", "let x: = ;", ""},
		},
		"python3": {
			{"a.py", "x = 1\n", "def f():\n    x = 1\n  y = 2\n", "a.py:3: unindent"},
			{"a.py", "", "# coding: latin-1\nopen('ran', 'w').write('é\\d')\n", ""},
			{"a.py", "print 'old'\n", "print 'new'\n", ""},
		},
		"node": {
			{"a.js", "", "import a from 'a';\n\nconst b = (1;\n", "a.js:3: Unexpected token"},
			{"a.js", "", "await 1;\nf(;\n", "a.js:2: "},
			{"a.cjs", "", "#!/usr/bin/env node\nrequire('fs').writeFileSync('ran', '');\nreturn;\n", ""},
			{"a.js", "export const a = 1;\n", "export const a = () => (\n  <p>it's</p>\n);\n", ""},
			{"a.js", "", "@tag('a')\nexport class A {}\n", ""},
		},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			need(t, program)
			h := hostIn(t.TempDir())
			for _, c := range cases {
				if got := h.BrokenSyntax(t.Context(), c.name, c.old, c.content); !strings.HasPrefix(got, c.want) || (got == "") != (c.want == "") {
					t.Errorf("%q: got %q, want %q", c.content, got, c.want)
				}
			}
			if hasMatch(h.Workspace, "*") {
				t.Error("a file's code was run")
			}
		})
	}
}

func TestSources(t *testing.T) {
	own := []string{
		"mod/example.com/!me/calc@v1.0.0", "mod/example.com/!me/calc", "mod/cache/download/example.com/!me/calc",
		"cargo/registry/src/index/calc-0.1.0", "venv/lib/python3.1/site-packages/calc", "venv/lib/python3.1/site-packages/pip/_vendor/calc",
	}
	others := []string{"mod/example.com/!me/calculus@v1.0.0", "cargo/registry/src/index/calc-macros-0.1.0", "venv/lib/python3.1/site-packages/six"}
	home := disk.Resolve(layOut(t, mapped(slices.Concat(own, others), func(dir string) string { return dir + "/file" })...))
	env := []string{"GOMODCACHE=" + home + "/mod", "CARGO_HOME=" + home + "/cargo", "VIRTUAL_ENV=" + home + "/venv"}
	project := layOut(t, "go.mod=module example.com/Me/calc/v2\n", "core/Cargo.toml=[package]\nname = \"calc\"\n", "src/calc/__init__.py")
	s := hostIn(project, env...).Sources(t.Context())
	for _, name := range slices.Concat(own, others) {
		path := filepath.Join(home, name)
		readable := slices.ContainsFunc(s.Folders, func(dir string) bool { return disk.Within(dir, path) })
		if !readable || slices.Contains(s.Own, path) != slices.Contains(own, name) {
			t.Errorf("wrong about %s: %+v", name, s)
		}
	}
	if !slices.ContainsFunc(s.Folders, func(dir string) bool { return hasMatch(dir, "fmt/print.go") }) {
		t.Errorf("Go's standard library is not in %q", s.Folders)
	}
	if s := hostIn(layOut(t, "README"), env...).Sources(t.Context()); len(s.Folders) > 0 {
		t.Errorf("a workspace in no language has %+v", s)
	}
}

func TestProgramFolders(t *testing.T) {
	dir := layOut(t, ".venv/bin/pytest", "node_modules/.bin/jest", ".env=KEY=1", "bin/tool")
	if got, want := ProgramFolders(dir), []string{dir + "/.venv/bin", dir + "/node_modules/.bin"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
