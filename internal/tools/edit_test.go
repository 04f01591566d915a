package tools

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/policy"
)

func TestEditChangesOnlyItsOwnBytes(t *testing.T) {
	const gofmt = "func f() {\n\tif x {\n\t\ta()\n\t}\n}\n"
	for _, c := range []struct{ name, before, old, new, after, says string }{
		{"CRLF", "a\r\nb\r\n", "a\nb", "a\nc\nd", "a\r\nc\r\nd\r\n", ""},
		{"CRLF in the edit", "a\r\nb\r\n", "a\r\nb", "a\r\nc", "a\r\nc\r\n", ""},
		{"mixed endings", "a\r\nb\nc\r\nd\n", "a\nb\nc", "a\nb\nx", "a\r\nb\nx\r\nd\n", ""},
		{"BOM", "\uFEFFx=1", "1", "2", "\uFEFFx=2", ""},
		{"Latin-1", "caf\xe9\nx=1\n", "x=1", "x=é", "caf\xe9\nx=\xe9\n", ""},
		{"a stray byte", "é\xff\nx=1\n", "1", "2", "é\xff\nx=2\n", ""},
		{"UTF-16LE", "\xff\xfex\x00=\x001\x00\r\x00\n\x00", "1\n", "é\n\n", "\xff\xfex\x00=\x00\xe9\x00\r\x00\n\x00\r\x00\n\x00", ""},
		{"UTF-16BE", "\xfe\xff\x00x\x001", "1", "2", "\xfe\xff\x00x\x002", ""},
		{"no final newline", "a\nb", "a", "c", "c\nb", ""},
		{"a final blank line", "a\nb\n\n", "a", "c", "c\nb\n\n", ""},
		{"dollars", "x=1\n", "1", "$$ $& $' $1 ${x}", "x=$$ $& $' $1 ${x}\n", ""},
		{"spaces for tabs", gofmt, "    if x {\n        a()\n    }", "    if x {\n        if y {\n            a()\n        }\n    }",
			"func f() {\n\tif x {\n\t\tif y {\n\t\t\ta()\n\t\t}\n\t}\n}\n", "indentation"},
		{"no outer indentation", "class A:\n  def f():\n    a\n", "def f():\n\ta\n", "def f():\n\tif b:\n\t\ta\n", "class A:\n  def f():\n    if b:\n      a\n", "indentation"},
		{"less indentation", gofmt, "        a()\n    }\n", "        a()\n    }\n}\n\nfunc g() {\n", "func f() {\n\tif x {\n\t\ta()\n\t}\n}\n\nfunc g() {\n}\n", ""},
		{"loosely at the end", "a\n\tb", "  b\n", "  c\n", "a\n\tc", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, files{"f": c.before}, policy.Config{})
			if o := b.ok("read_file", args{"path": "f"}); strings.ContainsAny(o.Output, "\uFEFF\r") || strings.Contains(o.Output, "binary") {
				t.Errorf("read %q", o.Output)
			}
			b.ok("edit_file", args{"path": "f", "old": c.old, "new": c.new}, c.says)
			b.holds("f", c.after)
		})
	}
}

func TestEditNeverGuesses(t *testing.T) {
	for _, c := range []struct{ name, before, old, new, says string }{
		{"twice", "x=1\ny\nx=1\n", "x=1", "x=2", "lines 1, 3"},
		{"overlapping", "aaa", "aa", "b", "more than one place"},
		{"twice but for indentation", "f {\n\tret\n\t}\ng {\n\t\tret\n\t\t}\n", "  ret\n  }", "x", "lines 2, 5"},
		{"another shape", "if a:\n    b\nc\n", "if a:\n  b\n  c", "x", "not found"},
		{"a near miss", "one\ntotal := sum(a, b)\nthree\n", "total := add(a, b)", "x", "line 2, is:\ntotal := sum(a, b)"},
		{"a far miss", "one\n", "something else", "x", "read the file"},
		{"no change", "x\n", "x", "x", "changes nothing"},
		{"no change but for endings", "\tx\n", "  x\n", "  x\r\n", "changes nothing"},
		{"empty old", "x\n", "", "y", "old is empty"},
		{"an unknown encoding", "caf\xe9\n", "caf", "€ ", "does not name its encoding"},
		{"binary", "a\x00b", "a", "c", "binary"},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, files{"f": c.before}, policy.Config{})
			if o := b.fails("edit_file", args{"path": "f", "old": c.old, "new": c.new}, c.says); o.Denied || b.asked != nil {
				t.Errorf("denied=%v, asked %q", o.Denied, b.asked)
			}
			b.holds("f", c.before)
		})
	}
}

func TestWritesKeepModesAndLinks(t *testing.T) {
	b := newBench(t, files{"run": "1", "key": "1", "AGENTS.md": "1", "a": "1", "frozen": "1"}, policy.Config{})
	edit := func(name string) args { return args{"path": name, "old": "1", "new": "2"} }
	for name, mode := range map[string]os.FileMode{"run": 0o755, "key": 0o600} {
		must(t, os.Chmod(b.path(name), mode))
		b.ok("edit_file", edit(name))
		if info, _ := os.Stat(b.path(name)); info.Mode() != mode {
			t.Errorf("%s has mode %v", name, info.Mode())
		}
	}

	must(t, os.Symlink("AGENTS.md", b.path("CLAUDE.md")))
	o := b.ok("edit_file", edit("CLAUDE.md"), "AGENTS.md")
	b.holds("AGENTS.md", "2")
	if target, _ := os.Readlink(b.path("CLAUDE.md")); target != "AGENTS.md" || !strings.Contains(o.Diff, "b/AGENTS.md") || o.Paths[0] != "AGENTS.md" {
		t.Errorf("link to %q, outcome %+v", target, o)
	}
	b.ok("delete_file", args{"path": "CLAUDE.md"})
	b.holds("AGENTS.md", "2")

	must(t, os.Link(b.path("a"), b.path("b")))
	b.fails("edit_file", edit("a"), "hard links")
	b.holds("a", "1")
	must(t, os.Chmod(b.path("frozen"), 0o444))
	b.fails("edit_file", edit("frozen"), "read-only")
}

func TestNothingUnseenIsOverwritten(t *testing.T) {
	b := newBench(t, files{"f": "one\ntwo\n", "empty": ""}, policy.Config{})
	f, write := args{"path": "f"}, args{"path": "f", "content": "mine\n"}
	b.ok("write_file", args{"path": "empty", "content": "x"})
	b.fails("write_file", write, "not read")
	b.ok("read_file", args{"path": "f", "limit": 1})
	b.fails("write_file", write, "only a part")
	b.ok("read_file", args{"path": "f", "offset": 2})

	b.put("f", "one\ntwo\ntheirs\n")
	b.fails("write_file", write, "changed since")
	b.fails("delete_file", f, "changed since")
	b.fails("fs.patch", args{"path": "f", "edits": []args{{"line": 1, "remove": 1, "new": ""}}}, "changed since")
	b.ok("edit_file", args{"path": "f", "old": "one", "new": "1"})
	b.holds("f", "1\ntwo\ntheirs\n")
	b.fails("write_file", write, "changed since")

	b.ok("read_file", f)
	b.ok("edit_file", args{"path": "f", "old": "two", "new": "2"})
	b.ok("write_file", write)
	b.fails("write_file", write, "changes nothing")
	b.ok("delete_file", f)
}

func TestAChangeDuringTheWaitIsKept(t *testing.T) {
	for _, wait := range []string{"gate", "change"} {
		for tool, a := range map[string]args{
			"write_file":  {"path": "f", "content": "mine\n"},
			"edit_file":   {"path": "f", "old": "one", "new": "1"},
			"delete_file": {"path": "f"},
			"fs.write":    {"path": "new", "content": "mine\n"},
		} {
			b := newBench(t, files{"f": "one\n"}, policy.Config{})
			b.ok("read_file", args{"path": "f"})
			meddle := func() { b.put(a["path"].(string), "one\ntheirs\n") }
			if wait == "gate" {
				b.atGate = func() error { meddle(); return nil }
			} else {
				b.atChange = meddle
			}
			if o := b.fails(tool, a, "changed while"); o.Denied {
				t.Errorf("%s counts as denied", tool)
			}
			b.holds(a["path"].(string), "one\ntheirs\n")
		}
	}
}

func TestAPlaceholderNeverReplacesCode(t *testing.T) {
	var long string
	for i := range 300 {
		long += fmt.Sprintf("line%d()\n", i)
	}
	for line, refused := range map[string]bool{
		"// ... rest as before": true, "# ... existing code ...": true, "/* rest of the file unchanged */": true, "  // ...": true,
		"<!-- remaining content here -->": true, "# (other methods unchanged)": true, "// The rest of the code": true,
		"// Other functions call this one first.": false, "x = rest(of, the, file)": false, "// Wait for the rest of the batch.": false, "f(args...)": false,
	} {
		b := newBench(t, files{"f": long}, policy.Config{})
		b.ok("read_file", args{"path": "f"})
		if b.expect(refused, "write_file", args{"path": "f", "content": "line0()\n" + line + "\n"}, nil); refused {
			b.holds("f", long)
			b.ok("edit_file", args{"path": "f", "old": "line299()", "new": line})
		}
	}
}

func TestAMarkNeverReplacesASecret(t *testing.T) {
	const config = "password = correct-horse-77\nport = 80\n"
	b := newBench(t, files{"config": config}, policy.Config{AllowExec: true})
	shown := b.ok("read_file", args{"path": "config"}, "password = [REDACTED]").Output
	b.fails("write_file", args{"path": "config", "content": shown + "more\n"}, "hides a secret")
	b.fails("write_file", args{"path": "config", "content": "pw: [REDACTED]\n"}, "hides a secret")
	b.fails("write_file", args{"path": "copy", "content": shown}, "hides a secret")
	b.fails("edit_file", args{"path": "config", "old": shown, "new": "x"}, "hides a secret")
	b.fails("run_command", args{"command": "sh -c 'echo [REDACTED] > config'"}, "hides a secret")
	b.holds("config", config)

	b.ok("write_file", args{"path": "log.go", "content": `const hidden = "[REDACTED]"`})
	o := b.ok("edit_file", args{"path": "config", "old": "80", "new": "81"})
	b.holds("config", strings.Replace(config, "80", "81", 1))
	if !strings.Contains(o.Diff, " password = [REDACTED]\n-port = 80\n+port = 81") {
		t.Errorf("diff %q", o.Diff)
	}
}

func TestAFileStaysInDoubtUntilItParsesAgain(t *testing.T) {
	b := newBench(t, files{"a.json": `{"a":1,"b":2}`, "older.json": `{"a":1,,}`}, policy.Config{})
	for _, c := range []struct {
		path, old, new string
		doubtful       bool
	}{
		{"a.json", "1,", "1,,", true},
		{"a.json", "2", "3", true},
		{"a.json", ",,", ",", false},
		{"older.json", "1", "2", false},
	} {
		if o := b.ok("edit_file", args{"path": c.path, "old": c.old, "new": c.new}); o.Doubtful != c.doubtful {
			t.Errorf("%+v: %s", c, o.Output)
		}
	}
}
