package shell

import (
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func TestSplit(t *testing.T) {
	for command, want := range map[string][]string{
		"  go test\t./...\r\n":                   {"go", "test", "./..."},
		`pytest -k "not slow"`:                   {"pytest", "-k", "not slow"},
		`my\ dir/run '' a'b'"c"`:                 {"my dir/run", "", "abc"},
		`echo "a\"b\n\$" 'c\' \&`:                {"echo", `a"b\n$`, `c\`, "&"},
		"a \\\n b":                               {"a", "b"},
		"if A=1 Test(a) #b $'c' $(d e) `f` \xff": {"if", "A=1", "Test(a)", "#b", "$c", "$(d", "e)", "`f`", "\xff"},
		"echo $HOME ~ * 'a && b' é":              {"echo", "$HOME", "~", "*", "a && b", "é"},
	} {
		if got, err := Split(command); err != nil || !slices.Equal(got, want) {
			t.Errorf("Split(%q) = %q, %v", command, got, err)
		}
	}
	for command, want := range map[string]string{
		" \n": "empty", "a && b": `"&&" needs a shell`, "a|b": `"|" needs`, "a 2>&1": `">&" needs`, "a;": "sh -c", "a\nb": "second line",
		`a "b`: `unclosed " quote`, "a\x00": "NUL", strings.Repeat("a", MaxCommand+1): "longer than",
	} {
		if _, err := Split(command); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Split(%.20q): %v, want %s", command, err, want)
		}
	}
}

func TestAShellReadsWhatJoinWrites(t *testing.T) {
	for _, argv := range [][]string{{"a", "", "b c", "it's", "$x", "*", "~", "#", "a\nb", `\`, "{a,b}"}, {"A=b", "c=d"}} {
		file, err := syntax.NewParser().Parse(strings.NewReader(Join(argv)), "")
		if err != nil {
			t.Fatal(err)
		}
		if got, err := expand.Fields(nil, file.Stmts[0].Cmd.(*syntax.CallExpr).Args...); err != nil || !slices.Equal(got, argv) {
			t.Errorf("%s is read as %q, %v", Join(argv), got, err)
		}
	}
}

func FuzzSplit(f *testing.F) {
	f.Add(`a "b\"c" 'd e' \  f\`)
	f.Add("a\\\n\r\n")
	f.Fuzz(func(t *testing.T, command string) {
		argv, err := Split(command)
		if err != nil {
			return
		}
		if again, err := Split(Join(argv)); err != nil || !slices.Equal(again, argv) {
			t.Fatalf("%q came back as %q, %v", argv, again, err)
		}
	})
}
