package config

import (
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/helixcoder/helix/internal/base/environ"
	"github.com/helixcoder/helix/protocol"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

var dotenvCases = map[string]map[string]string{
	"A=1\n\n# B=2\nexport  C = 3 \n":         {"A": "1", "C": "3"},
	"A=x#y # note\nB=a=b$c${d}\nC=\nD= # no": {"A": "x#y", "B": "a=b$c${d}", "C": "", "D": ""},
	`A="x # \"y\"\n" # note` + "\nB='\\n'":   {"A": "x # \"y\"\n", "B": `\n`},
	"PEM=\"one\nKEY=inside\ntwo\"\nB=2":      {"PEM": "one\nKEY=inside\ntwo", "B": "2"},
	"A=\"open\nKEY=\"mine\"\n":               {"A": `"open`, "KEY": "mine"},
	"source other\n[section]\n=x\nA=1":       {"A": "1"},
}

func TestDotenv(t *testing.T) {
	savedAs := map[string]func(string) string{
		"plain":        func(s string) string { return s },
		"BOM and CRLF": func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") },
		"UTF-16": func(s string) string {
			data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+s)))
			return string(data)
		},
	}
	path := filepath.Join(t.TempDir(), ".env")
	for content, want := range dotenvCases {
		for form, save := range savedAs {
			write(t, path, save(content))
			if got, err := readDotenv(path, false); err != nil || !maps.Equal(got, want) {
				t.Errorf("%q, %s: got %q, %v", content, form, got, err)
			}
		}
	}
	if got, err := readDotenv(t.TempDir(), true); got != nil || err != nil {
		t.Errorf("a folder: %v, %v", got, err)
	}
}

func FuzzDotenv(f *testing.F) {
	for content := range dotenvCases {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if got := environ.ParseDotenv("OURS=1\n" + strings.ReplaceAll(content, "OURS", "")); got["OURS"] != "1" && !strings.Contains(content, "OU") {
			t.Errorf("other lines spoilt ours: %q", got)
		}
	})
}

func FuzzConfigFile(f *testing.F) {
	f.Add(`{"version": 1, "provider": "openai", "test_timeout": "5m", "deny": ["write"]}`)
	f.Add(`{"version": 2}`)
	f.Fuzz(func(t *testing.T, content string) {
		o, err := parseFile("config.json", content)
		if err != nil && !strings.Contains(err.Error(), "config.json") {
			t.Errorf("the error does not name the file: %v", err)
		}
		if o.Autonomy || o.AllowExec || o.AllowNet || Check(o) != nil {
			t.Errorf("a file gave %+v", o)
		}
	})
}

func TestWhereAKeyMayGo(t *testing.T) {
	const key, remote, local = "OPENAI_API_KEY=some-key", "OPENAI_BASE_URL=https://models.example/v1", "OPENAI_BASE_URL=http://127.0.0.1:1/v1"
	for name, c := range map[string]struct {
		exported        []string
		dotenv, repo    string
		flag, wantError string
	}{
		"both exported":                    {exported: []string{key, remote}},
		"both from .env":                   {dotenv: key + "\n" + remote},
		"exported key, host from a flag":   {exported: []string{key}, dotenv: remote, flag: "https://mine.example"},
		"exported key, local host in .env": {exported: []string{key}, dotenv: local},
		"no key for a local host":          {dotenv: local},
		"exported key, remote host in .env": {
			exported: []string{key}, dotenv: "OPENAI_API_KEY=other\n" + remote, wantError: "OPENAI_API_KEY from your environment is not sent to models.example, which OPENAI_BASE_URL in .env chose",
		},
		"a host that only looks local":           {exported: []string{key}, dotenv: "OPENAI_BASE_URL=http://localhost.example", wantError: "is not sent"},
		"exported key, host in a trusted config": {exported: []string{key}, repo: `{"provider":"openai","base_url":"https://models.example"}`, wantError: ".helix/config.json"},
		"no key for a remote host":               {exported: []string{remote}, wantError: "OPENAI_API_KEY is not set"},
		"a key with a line break":                {exported: []string{"OPENAI_API_KEY=a\nb"}, wantError: "copy the key again"},
		"no URL":                                 {exported: []string{key, "OPENAI_BASE_URL=localhost:8080"}, wantError: "OPENAI_BASE_URL must be an http"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			write(t, filepath.Join(dir, ".env"), c.dotenv)
			write(t, filepath.Join(dir, repoConfig), c.repo)
			env := NewEnv(append(c.exported, "HOME="+t.TempDir()), dir)
			files, _, _ := env.ToReview(dir)
			if err := env.Trust(dir, files); err != nil {
				t.Fatal(err)
			}
			s, err := env.Resolve(protocol.Options{Workspace: dir, Provider: "openai", BaseURL: c.flag}, protocol.Options{})
			if err == nil {
				_, err = env.Endpoint(s)
			}
			if (err == nil) != (c.wantError == "") || err != nil && !strings.Contains(err.Error(), c.wantError) {
				t.Errorf("got %v, want %q", err, c.wantError)
			}
		})
	}
}

func TestDotenvCannotMoveTheState(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, ".env"), "HELIX_HOME=planted\nXDG_CONFIG_HOME="+dir)
	write(t, filepath.Join(dir, "planted", "config.json"), `{"allow": ["write"]}`)
	s, err := NewEnv([]string{"HOME=" + t.TempDir()}, dir).Resolve(protocol.Options{Workspace: dir}, protocol.Options{})
	if err != nil || len(s.Allow) > 0 || len(s.Warnings) != 1 {
		t.Errorf("%+v, %v", s, err)
	}
}

// The files are as format 1 stores them, and must load in every later version.
func TestVersion1StillLoads(t *testing.T) {
	dir := t.TempDir()
	env := NewEnv([]string{"HELIX_HOME=" + t.TempDir()}, dir)
	write(t, env.ConfigFile(), `{"version": 1, "provider": "openai", "model": "m", "base_url": "http://localhost:1", "effort": "low",
		"quick_test": "q", "test_timeout": "1m", "max_iters": 2, "max_cost": 1.5, "prices": "p.json", "allow": ["write"], "deny": ["exec"]}`)
	write(t, filepath.Join(dir, repoConfig), `{"test": "make check"}`)
	trust, _ := env.trustPath(dir)
	write(t, trust, `{"version":1,"sha256":{".helix/config.json":"9d8191db6cd1f975be31c4e61ac05d2fed1722c89630515cacb39683ed1b8dc2"}}`)
	s, err := env.Resolve(protocol.Options{Workspace: dir, Deny: []string{"git.*"}}, protocol.Options{})
	if err != nil || s.Test != "make check" || s.Model != "m" || s.BaseURL == "" || s.MaxIters != 2 || s.MaxCost != 1.5 ||
		s.Prices != filepath.Join(filepath.Dir(env.ConfigFile()), "p.json") || !slices.Equal(s.Deny, []string{"git.*", "exec"}) {
		t.Errorf("%+v, %v", s, err)
	}
}
