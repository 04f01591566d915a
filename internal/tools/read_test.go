//go:build unix

package tools

import (
	"context"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/helixcoder/helix/internal/policy"
)

func TestHugeResultsComeInPages(t *testing.T) {
	content := files{"big.log": strings.Repeat("needle line\n", 400_000)}
	for i := range 210 {
		content[fmt.Sprintf("many/%03d", i)] = ""
	}
	b := newBench(t, content, policy.Config{})
	for _, o := range []Outcome{
		b.ok("read_file", args{"path": "big.log"}, "[lines 1-2730 of 400000; go on with offset=2731]"),
		b.ok("read_file", args{"path": "big.log", "offset": 399_999}, "[lines 399999-400000 of 400000]"),
		b.ok("search_files", args{"pattern": "needle"}, "big.log:100:", "offset=100]"),
		b.ok("search_files", args{"pattern": "needle", "offset": 100, "limit": 9000}, "big.log:101:", "offset="),
		b.ok("list_files", args{}, "big.log\nmany/\nmany/000", "offset=200]"),
		b.ok("list_files", args{"offset": 200}, "many/198", "many/209"),
	} {
		if len(o.Output) > maxOutput {
			t.Errorf("%d bytes", len(o.Output))
		}
	}
	b.fails("read_file", args{"path": "big.log", "offset": 400_001}, "past the end")
}

func TestAwkwardFilesGetSmallAnswers(t *testing.T) {
	pad := strings.Repeat("x", 1<<20)
	b := newBench(t, files{"min.js": pad + "needle" + pad, "a.png": "\x89PNG\r\n\x1a\n\x00\x00\x00needle", "empty": "", "sub/a": "", "latin1": "caf\xe9\n"}, policy.Config{AllowExec: true})
	must(t, syscall.Mkfifo(b.path("pipe"), 0o644))
	for _, o := range []Outcome{
		b.ok("read_file", args{"path": "min.js"}, "this line goes on"),
		b.ok("search_files", args{"pattern": "needle"}, "min.js:1:[a long line, around column 1048577]", "xneedlex"),
		b.ok("read_file", args{"path": "a.png"}, "binary: image/png, 17 bytes"),
		b.ok("run_command", args{"command": "cat a.png"}, "binary data, not shown: image/png, 17 bytes"),
		b.fails("write_file", args{"path": "min.js", "content": pad[:maxLine]}, "too long for you to see"),
		b.ok("search_files", args{"pattern": "café"}, "latin1:1:café"),
		b.ok("read_file", args{"path": "empty"}, "empty"),
		b.fails("read_file", args{"path": "pipe"}, "pipe, socket or device"),
		b.fails("search_files", args{"pattern": "x", "path": "pipe"}, "pipe, socket or device"),
		b.fails("write_file", args{"path": "pipe", "content": "x"}, "pipe, socket or device"),
		b.fails("read_file", args{"path": "pipe/x"}),
		b.fails("read_file", args{"path": "sub"}, "use list_files"),
		b.fails("read_file", args{"path": "sub/b.go"}, `"*b.go*"`),
		b.fails("search_files", args{"pattern": "f("}, `put \ before`),
		b.fails("delete_file", args{"path": "sub"}, "not empty"),
	} {
		if len(o.Output) > maxLine+100 || strings.Contains(o.Output, "PNG\n") {
			t.Errorf("%d bytes: %.100q", len(o.Output), o.Output)
		}
	}
}

func TestLookAlikeNames(t *testing.T) {
	const odd = "Bob’s files/shot 9.41\u202fAM.txt"
	b := newBench(t, files{odd: "found", "a\u00a0b": "1", "a\u202fb": "2", "c d": "plain", "c\u00a0d": "odd"}, policy.Config{})
	if o := b.ok("read_file", args{"path": "Bob's files/shot 9.41 AM.txt"}, "found"); o.Retrieved != odd {
		t.Errorf("retrieved %q", o.Retrieved)
	}
	b.ok("read_file", args{"path": "c d"}, "plain")
	b.fails("read_file", args{"path": "a b"}, "no such file")
}

func TestPathsStayInTheWorkspace(t *testing.T) {
	b := newBench(t, files{"a": "inside", "../outside/note": "NOT-YOURS"}, policy.Config{})
	for link, target := range map[string]string{"vendor": "../outside", "dangling": "../outside/new", "absolute": b.path("a"), "loop": "loop", "../alias": "work"} {
		must(t, os.Symlink(target, b.path(link)))
	}
	for _, path := range []string{b.path("a"), "./x/../a", "absolute", b.path("../alias/a")} {
		if o := b.ok("read_file", args{"path": path}, "inside"); o.Retrieved != "a" {
			t.Errorf("%s: retrieved %q", path, o.Retrieved)
		}
	}
	for _, path := range []string{"../outside/note", b.path("../outside/note"), "vendor/note", "vendor/new", "dangling"} {
		b.fails("read_file", args{"path": path}, "outside the workspace")
		b.fails("search_files", args{"path": path, "pattern": "."}, "outside the workspace")
		if o := b.fails("write_file", args{"path": path, "content": "x"}, "/outside/n"); !o.Denied {
			t.Errorf("%s: not denied", path)
		}
	}
	b.fails("fs.rename", args{"from": "a", "to": "vendor/a"}, "outside the workspace")
	b.fails("read_file", args{"path": "loop"}, "loop of links")
	b.ok("search_files", args{"pattern": "YOURS"}, "No matches")
	if entries, _ := os.ReadDir(b.path("../outside")); len(entries) != 1 || b.asked != nil {
		t.Errorf("outside: %v, asked %q", entries, b.asked)
	}
}

func TestNoPartOfASecretIsShown(t *testing.T) {
	body := strings.Repeat("MIIEvQIBADANBgkqhkiG9w0BAQEFAASC", 2)
	b := newBench(t, files{
		"key":  "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat(body+"\n", 8) + "-----END PRIVATE KEY-----\n",
		"long": strings.Repeat("x", maxLine-10) + " correct-horse-77 " + strings.Repeat("y", maxExcerptLead) + "needle" + strings.Repeat("z", 500),
	}, policy.Config{})
	for _, o := range []Outcome{
		b.ok("read_file", args{"path": "key", "offset": 3, "limit": 2}),
		b.ok("read_file", args{"path": "long"}),
		b.ok("search_files", args{"pattern": "MIIE|correct-h"}, "No matches"),
		b.ok("search_files", args{"pattern": "needle"}),
		b.fails("edit_file", args{"path": "key", "old": "MIIEvQ?", "new": "x"}),
		b.ok("edit_file", args{"path": "key", "old": "END PRIVATE", "new": "END  PRIVATE"}),
	} {
		for _, part := range []string{"BgkqhkiG", "correct", "se-77"} {
			if strings.Contains(o.Output+o.Diff, part) {
				t.Errorf("%q is in %.200q", part, o.Output+o.Diff)
			}
		}
	}
}

// maxExcerptLead makes a search's excerpt start inside the secret before it.
const maxExcerptLead = 72

func TestCommandOutput(t *testing.T) {
	b := newBench(t, nil, policy.Config{AllowExec: true})
	run := func(script string) args { b.put("s.sh", script); return args{"command": "sh s.sh", "timeout_s": 1} }
	if o := b.ok("run_command", run(`printf '\033[31mred\033[0m\r\n10%%\r100%%\n\377\n'`)); o.Output != "red\n100%\n\uFFFD" {
		t.Errorf("output %q", o.Output)
	}
	b.ok("run_command", run("true"), "exit code 0")
	b.ok("run_command", run(`printf 'a\0b\0'`), "a\nb")
	b.ok("run_command", run(`printf 'correct-\033[1mhorse-77'`), "[REDACTED]")
	b.fails("run_command", run("echo oops >&2; exit 3"), "oops\n[exit code 3]")
	b.fails("run_command", run("echo early; sleep 60"), "early", "timed out")
	if o := b.ok("run_command", run("echo first; yes é | head -n 500000; echo last"), "first", "last", "was cut"); strings.Contains(o.Output, "\uFFFD") {
		t.Error("a character was cut")
	}
	if o := b.fails("run_command", args{"command": "a | | b"}, "does not parse"); o.Denied {
		t.Error("a slip of syntax counts as denied")
	}
	b.fails("run_command", args{"command": "./no-such-program"}, "no-such-program")
}

func TestAnInterruptedCommandKeepsItsOutput(t *testing.T) {
	b := newBench(t, nil, policy.Config{AllowExec: true})
	ctx, interrupt := context.WithCancel(t.Context())
	go func() {
		defer interrupt()
		for _, err := os.Stat(b.path("started")); err != nil && ctx.Err() == nil; _, err = os.Stat(b.path("started")) {
			time.Sleep(time.Millisecond)
		}
	}()
	o := b.Call(ctx, toCall("run_command", args{"command": "sh -c 'echo early correct-horse-77; touch started; sleep 60'"}))
	if !o.Failed || o.Denied || !strings.HasPrefix(o.Output, "interrupted") || !strings.HasSuffix(o.Output, "\nearly [REDACTED]") {
		t.Errorf("%+v", o)
	}
}

func TestSearchShowsEachLineOfContextOnce(t *testing.T) {
	b := newBench(t, files{"a": "1\nhit\nhit\n4\nhit\n6\n7\n8\n9\nhit\n", "b": "hit\n2\n"}, policy.Config{})
	want := "a\n1-1\n2:hit\n3:hit\n4-4\n5:hit\n6-6\n9-9\n10:hit\nb\n1:hit\n2-2\n"
	if got := b.ok("search_files", args{"pattern": "hit", "context": 1}).Output; strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("got:\n%s", got)
	}
	b.ok("search_files", args{"pattern": "hit", "context": 500}, "7-7")
}
