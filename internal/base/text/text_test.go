package text

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestClean(t *testing.T) {
	for in, want := range map[string]string{
		"plain\té\n":                        "plain\té\n",
		"\x1b[1;31mred\x1b[0m\x1b(B":        "red",
		"a\x1b]52;c;eA==\x07b\x1bPq\x1b\\c": "abc",
		"a\x1b]0;open\nb":                   "a0;open\nb",
		"a\r\nb\rc":                         "a\nb\nc",
		"a\x00\x08\x7f\u009b\u202e\u2066b":  "ab",
		"a\xffb":                            "a\uFFFDb",
	} {
		if got := Clean(in); got != want {
			t.Errorf("Clean(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestDecode(t *testing.T) {
	for _, in := range []string{
		"a\né", "\uFEFFa\r\né", "a\ré", "\xff\xfea\x00\r\x00\n\x00\xe9\x00", "\xfe\xff\x00a\x00\n\x00\xe9", "a\x00\n\x00\xe9\x00", "\x00a\x00\n\x00\xe9",
	} {
		if got := Decode([]byte(in)); got != "a\né" {
			t.Errorf("Decode(%q) = %q", in, got)
		}
	}
}

func TestReadFile(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "f")
	if err := os.WriteFile(name, []byte("12345"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, err := ReadFile(name, 5); got != "12345" || err != nil {
		t.Errorf("at the limit: %q, %v", got, err)
	}
	for path, want := range map[string]string{name: ": larger than the limit of 4 bytes", dir: " is a folder", name + "x": ""} {
		if _, err := ReadFile(path, 4); err == nil || !strings.Contains(err.Error(), path+want) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Head("aéb", 2), "a"}, {Tail("aéb", 2), "b"}, {Head("ab", -1), ""}, {Tail("ab", -1), ""},
		{Clip("0123456789", 4), "01\n[… 6 bytes left out …]\n89"}, {Clip("0123", 4), "0123"},
		{Line(" a\n\x1b[2J b c", 3), "a b…"},
		{List([]string{"a", "b", "c"}, 2), "a, b and 1 more"}, {List([]string{"a", "b"}, 2), "a, b"},
		{Count(1, "file"), "1 file"}, {Count(0, "file"), "0 files"},
		{Size(1), "1 byte"}, {Size(1023), "1023 bytes"}, {Size(1536), "1.5 KiB"}, {Size(32 << 20), "32 MiB"},
		{USD(0, false), "$0.00 (unpriced)"}, {USD(0, true), "$0.00"}, {USD(0.01234, true), "$0.0123"}, {USD(12.345, true), "$12.35"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func FuzzClean(f *testing.F) {
	f.Add("a\x1b\x1b[0m[31m\xc2\x00\x9b\r\x00\né", 3)
	f.Fuzz(func(t *testing.T, s string, n int) {
		Decode([]byte(s))
		clean := Clean(s)
		if !utf8.ValidString(clean) || strings.ContainsFunc(clean, unsafe) {
			t.Fatalf("left %q", clean)
		}
		if cut := Head(clean, n) + Tail(clean, n) + Clip(clean, n) + Line(s, n); !utf8.ValidString(cut) {
			t.Fatalf("cut a character: %q", cut)
		}
	})
}
