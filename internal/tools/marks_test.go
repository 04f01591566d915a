//go:build linux

package tools

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/policy"
)

func TestWhatCannotBeShownSurvivesARewrite(t *testing.T) {
	for name, line := range map[string]string{
		"Windows-1252": "\x805 \x96 \x93net\x94\n", "Shift-JIS": "\x90\xdd\x92\xe8\x82\xf0\x93\xc7\x82\xdd\x95\\\n", "escapes": "RED=\"\x1b[31m\" \x1b]0;t\x07\n",
		"direction marks": "\u200fא\u202e\u2066\n", "form feed and CR": "\f\na\rb\n", "a stray byte": "é\xff\n", "a look-alike": "⟦U+001B⟧ ⟦0xE9⟧\n",
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, files{"f": line + "rev=1\n"}, policy.Config{})
			shown := b.ok("read_file", args{"path": "f"}).Output
			b.ok("write_file", args{"path": "f", "content": strings.Replace(shown, "rev=1", "rev=2", 1)})
			b.holds("f", line+"rev=2\n")
			b.ok("edit_file", args{"path": "f", "old": strings.TrimSuffix(shown, "1\n"), "new": strings.Replace(shown, "rev=1\n", "r=", 1)})
			b.holds("f", line+"r=2\n")
			if diffs := strings.Join(b.asked, ""); text.Clean(diffs) != diffs || !strings.Contains(diffs, "⟦") {
				t.Errorf("the gates showed %q", diffs)
			}
		})
	}
}

func TestAPageOfMarksIsShownWhole(t *testing.T) {
	const line = "\x1b\x1b\x1b\x1b\n"
	b := newBench(t, files{"f": strings.Repeat(line, 1000)}, policy.Config{})
	fitting := maxPage / len(text.Reveal(line))
	b.ok("read_file", args{"path": "f"}, fmt.Sprintf("[lines 1-%d of 1000; go on with offset=%d]", fitting, fitting+1))
	b.fails("write_file", args{"path": "f", "content": "x"}, "only a part")
}

func TestAColourCodeHidesNoKeyFromTheRedactor(t *testing.T) {
	key := "ghp_" + strings.Repeat("a1B2", 9)
	b := newBench(t, files{"log": "\x1b[1m" + key + "\n\x1b[0mrev=1\n"}, policy.Config{})
	shown := b.ok("read_file", args{"path": "log"}, "[REDACTED]\n⟦U+001B⟧[0mrev=1").Output
	b.ok("search_files", args{"pattern": "ghp"}, "log:1:[REDACTED]")
	b.fails("write_file", args{"path": "log", "content": shown + "more\n"}, "only hides a secret")
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	b := newBench(t, files{"d\xe9/caf\xe9": "one\n", "d\xe9/caf\xe8": "two\n"}, policy.Config{})
	const name = "d⟦0xE9⟧/caf⟦0xE9⟧"
	b.ok("list_files", args{}, "d⟦0xE9⟧/caf⟦0xE8⟧\n"+name)
	b.ok("search_files", args{"pattern": "one", "glob": "caf*"}, name+":1:one")
	b.ok("read_file", args{"path": name}, "one")
	b.ok("write_file", args{"path": name, "content": "three\n"})
	b.fails("delete_file", args{"path": "d⟦0xE9⟧"}, "d⟦0xE9⟧ is a folder that is not empty")
	b.ok("delete_file", args{"path": "d⟦0xE9⟧/caf⟦0xE8⟧"})
	b.ok("call_skill", args{"name": "fs.rename", "args": args{"from": "d⟦0xE9⟧", "to": "e"}})
	b.holds("e/caf\xe9", "three\n")
	if left, _ := os.ReadDir(b.path("e")); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}

func TestChangesThatWouldSpoilAFileUnseen(t *testing.T) {
	b := newBench(t, files{"n.ipynb": `{"nbformat": 4, "cells": [{"cell_type": "code", "source": ["a = 1"]}]}`, "data.bin": "a\x00b"}, policy.Config{})
	b.fails("edit_file", args{"path": "n.ipynb", "old": "1", "new": "2\nprint(a)"}, "is JSON")
	b.ok("edit_file", args{"path": "n.ipynb", "old": "1", "new": `2\n", "print(a)`})
	b.ok("read_file", args{"path": "data.bin"}, "binary")
	b.fails("write_file", args{"path": "data.bin", "content": "x"}, "have not seen")
}

func TestASearchSaysWhenItsGlobFitsNoFile(t *testing.T) {
	b := newBench(t, files{"src/a.go": "x\n"}, policy.Config{})
	b.ok("search_files", args{"pattern": "x", "glob": "src"}, "no file fits the glob")
	b.ok("search_files", args{"pattern": "y", "glob": "*.go"}, "No matches")
}
