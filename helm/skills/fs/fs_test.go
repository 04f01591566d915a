package fs

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/helixcoder/helix/helm"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string, o Options) (*Ops, *helm.Helm) {
	t.Helper()
	root, err := os.OpenRoot(dir)
	must(t, err)
	t.Cleanup(func() { root.Close() })
	ops := New(root, o)
	h := helm.New(helm.Config{Permissions: map[string]helm.Permission{"fs.*": helm.Allow}}).Use(ops.Skill())
	must(t, h.Err())
	return ops, h
}

func folder(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func TestOperations(t *testing.T) {
	_, h := open(t, folder(t, map[string]string{
		".gitignore": "out/\n", "a.go": "one\r\ntwo\r\nthree", "src/b.go": "Two\n", "src/deep/c.txt": "0123456789abcdefgh\n", "out/d.go": "two\n", "src/secret": "two\n",
	}), Options{MaxText: 16, Withhold: func(path string) bool { return path == "src/secret" }})
	for _, c := range []struct{ op, args, want string }{
		{"read", `{"path":"a.go"}`, `"content":"one\ntwo\nthree","first":1,"last":3,"lines":3,"size":15`},
		{"read", `{"path":"a.go","offset":2,"limit":1}`, `"content":"two\n","first":2,"last":2`},
		{"read", `{"path":"src/deep/c.txt"}`, `"content":"0123456789abcdef","first":1,"last":1,"lines":1,"truncated":true`},
		{"read", `{"path":"a.go","offset":-1}`, "negative"},
		{"read", `{"path":"src/secret"}`, "withheld"},
		{"read", `{"path":"../x"}`, "outside"},
		{"stat", `{"path":"a.go"}`, `{"path":"a.go","kind":"file","size":15,"mode":"0644"`},
		{"list", `{"depth":1}`, `[{"path":".gitignore","kind":"file"},{"path":"a.go","kind":"file"},{"path":"src","kind":"folder"}]}`},
		{"list", `{"glob":"*.go"}`, `[{"path":"a.go","kind":"file"},{"path":"src/b.go","kind":"file"}]}`},
		{"list", `{"path":"src","glob":"deep/*"}`, `[{"path":"src/deep/c.txt","kind":"file"}]}`},
		{"list", `{"path":"src","limit":1}`, `[{"path":"src/b.go","kind":"file"}],"next":1}`},
		{"list", `{"path":"out"}`, "out/d.go"},
		{"list", `{"glob":"["}`, "malformed"},
		{"list", `{"path":"a.go"}`, "not a folder"},
		{"search", `{"pattern":"wo$","context":1,"glob":"a.*"}`, `[{"path":"a.go","line":2,"column":2,"text":"two","before":["one"],"after":["three"]}]}`},
		{"search", `{"pattern":"TWO","ignore_case":true,"offset":1}`, `{"matches":[{"path":"src/b.go","line":1,"column":1,"text":"Two"}]}`},
		{"search", `{"pattern":"e","path":"a.go","limit":1}`, `"next":1`},
		{"search", `{"pattern":"e","limit":9223372036854775807,"offset":1}`, "limit"},
		{"write", `{"path":"new/n","content":"a a\nb"}`, `"path":"new/n"`},
		{"write", `{"path":"new/","content":""}`, "must name a file"},
		{"write", `{"path":"new","content":""}`, "is a folder"},
		{"edit", `{"path":"new/n","old":"a","new":"aa","all":true}`, `"replaced":2`},
		{"patch", `{"path":"new/n","edits":[{"line":1,"new":"top"},{"old":"zzz","new":""}]}`, "edit 2: old was not found"},
		{"patch", `{"path":"new/n","edits":[{"line":2,"remove":2,"new":""}]}`, "outside the file"},
		{"patch", `{"path":"new/n","edits":[{"line":3,"new":"c"},{"line":2,"remove":1,"new":""},{"old":"c","new":"d"}]}`, `"replaced":1`},
		{"read", `{"path":"new/n"}`, `"content":"aa aa\nd"`},
		{"rename", `{"from":"new/n","to":"a.go"}`, "exists already"},
		{"rename", `{"from":"new","to":"new/x"}`, "into itself"},
		{"rename", `{"from":"src","to":"lib"}`, "withheld"},
		{"rename", `{"from":"new","to":"x/y"}`, `{"path":"x/y","kind":"folder"}`},
		{"remove", `{"path":"x/y"}`, "not empty"},
		{"remove", `{"path":"x/y/n"}`, `"kind":"file"`},
		{"remove", `{"path":"x/y"}`, `"kind":"folder"`},
		{"remove", `{"path":"."}`, "cannot be deleted"},
		{"mkdir", `{"path":"x/p/q"}`, `"kind":"folder"`},
		{"list", `{"path":"x"}`, `[{"path":"x/p","kind":"folder"},{"path":"x/p/q","kind":"folder"}]`},
	} {
		out, err := h.Call(t.Context(), "fs."+c.op, []byte(c.args))
		if got := fmt.Sprintf("%s %v", out, err); !strings.Contains(got, c.want) {
			t.Errorf("%s %s = %s, want %s", c.op, c.args, got, c.want)
		}
	}
}

func TestErrorsAreTyped(t *testing.T) {
	dir := t.TempDir()
	ops, h := open(t, dir, Options{})
	for path, want := range map[string]error{"missing": os.ErrNotExist, "../x": ErrOutside} {
		if _, err := ops.Read.Call(t.Context(), h, ReadInput{Path: path}); !errors.Is(err, want) {
			t.Errorf("%s: %v", path, err)
		}
	}
	must(t, os.WriteFile(filepath.Join(dir, "huge"), nil, 0o644))
	must(t, os.Truncate(filepath.Join(dir, "huge"), maxFile+1))
	if _, err := ops.Read.Call(t.Context(), h, ReadInput{Path: "huge"}); err == nil || !strings.Contains(err.Error(), "limit of 32 MiB") {
		t.Errorf("a huge file: %v", err)
	}
}

func TestConcurrentEditsAreAllKept(t *testing.T) {
	dir := folder(t, map[string]string{"f": "end"})
	ops, h := open(t, dir, Options{})
	var wg sync.WaitGroup
	for range 20 {
		wg.Go(func() {
			if _, err := ops.Edit.Call(t.Context(), h, EditInput{Path: "f", Old: "end", New: "x end"}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	data, _ := os.ReadFile(filepath.Join(dir, "f"))
	if entries, _ := os.ReadDir(dir); bytes.Count(data, []byte("x")) != 20 || len(entries) != 1 {
		t.Errorf("content %q among %v", data, entries)
	}
}

func FuzzEncodingRoundTrip(f *testing.F) {
	for _, seed := range []string{"a\r\nb\nc\r\r\n", "\xef\xbb\xbfx\n", "caf\xe9\r\n", "\xff\xfea\x00", "\xfe\xff\xd8\x00", "é\xff\uFFFD", "a\na\r\na"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		doc, isText := decode(data)
		if !isText {
			return
		}
		if again, err := doc.encode(doc.text); err != nil || !bytes.Equal(again, data) {
			t.Fatalf("came back as %q (%v)", again, err)
		}
		if stored := doc.restoreEndings("new\n" + doc.text); !strings.HasSuffix(stored, doc.stored) {
			t.Fatalf("a new first line changed the others: %q", stored)
		}
	})
}

func FuzzEdit(f *testing.F) {
	f.Add("a {\n\tb\n}\n", "  b\n}", "  c\n    d\n}")
	f.Add("x\n\n  y", "\n y\n", "")
	f.Fuzz(func(t *testing.T, content, old, replacement string) {
		d := draft{after: content}
		err := d.apply(Edit{Old: old, New: replacement})
		nearest(content, old)
		squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
		switch {
		case err != nil && d.after != content:
			t.Fatalf("a failed edit left %q", d.after)
		case err == nil && strings.ToValidUTF8(content+" "+old+" "+replacement, "") == content+" "+old+" "+replacement &&
			len(squeeze(d.after)) != len(squeeze(content))-len(squeeze(old))+len(squeeze(replacement)):
			t.Fatalf("more than blanks differ from the edit: %q", d.after)
		}
	})
}
