//go:build unix

package tools

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/policy"
)

func TestDependenciesCanBeReadAndNothingElseOutside(t *testing.T) {
	home := disk.Resolve(t.TempDir())
	cache := filepath.Join(home, "cache")
	for name, content := range (files{
		".gitignore": "/cache\n", "private": "needle NOT-YOURS", "cache/lib/a.go": "needle\n",
		"cache/lib/.env": "needle NOT-YOURS", "cache/lib/a.pem": "needle NOT-YOURS", "cache/own@v2/a.go": "needle NOT-YOURS",
	}) {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(home, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(home, name), []byte(content), 0o644))
	}
	must(t, os.Symlink("../private", cache+"/link"))
	b := newBench(t, nil, policy.Config{Deny: []string{"read(*.pem)"}}, func(c *Config) {
		c.Dependencies = func() Dependencies {
			return Dependencies{Folders: []string{cache}, Withheld: []string{cache + "/own@v2"}}
		}
	})
	for _, o := range []Outcome{
		b.ok("read_file", args{"path": cache + "/lib/a.go"}, "needle"),
		b.ok("list_files", args{"path": cache}, cache+"/lib/a.go"),
		b.ok("search_files", args{"path": cache, "pattern": "needle"}, cache+"/lib/a.go:1:needle"),
		b.fails("list_files", args{"path": "/"}, cache),
		b.fails("search_files", args{"path": home, "pattern": "needle"}),
		b.fails("read_file", args{"path": cache + "/link"}),
		b.fails("read_file", args{"path": cache + "/../private"}),
		b.fails("read_file", args{"path": cache + "/own@v2/a.go"}),
		b.fails("read_file", args{"path": cache + "/lib/.env"}),
		b.fails("read_file", args{"path": cache + "/lib/a.pem"}),
		b.fails("edit_file", args{"path": cache + "/lib/a.go", "old": "needle", "new": "x"}, "outside"),
		b.fails("write_file", args{"path": cache + "/lib/b.go", "content": "x"}, "outside"),
	} {
		if strings.Contains(o.Output, "NOT-YOURS") || o.Retrieved != "" {
			t.Errorf("%+v", o)
		}
	}
}

func TestAnEditThatBreaksTheSyntaxSaysWhere(t *testing.T) {
	b := newBench(t, files{"a.go": "package a\n\nvar x = 1\n"}, policy.Config{})
	if o := b.ok("edit_file", args{"path": "a.go", "old": "1", "new": "(1"}, "a.go:3"); !o.Doubtful {
		t.Errorf("%+v", o)
	}
	if o := b.ok("edit_file", args{"path": "a.go", "old": "1", "new": "1)"}); o.Doubtful {
		t.Errorf("%+v", o)
	}
}
