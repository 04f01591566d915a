package fs

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// FuzzPrefilter holds a search to what the regexp alone finds.
func FuzzPrefilter(f *testing.F) {
	const content = "func Foo() {\n\tKELVIN \u212Aelvin ſet\nÉcole école\nfob foo\r\n\nab abab a_b\n\xff"
	for _, pattern := range []string{
		"foo", "(?i)FOO", "(?i)kelvin$", "(?i)set", "(?i)ÉCOLE", "foo|fob|a.b", `^\s*$`, `\bfo[ob]\b`, "(ab){2,}", "x*", "a(b|)_", `\x{FFFD}`, "(?i:f)oo\\(", "[^a]", "o$", "(a|b|c)(d|b|f)(a|h|_)+",
	} {
		f.Add(pattern, content)
	}
	f.Fuzz(func(t *testing.T, pattern, content string) {
		s, err := newSearcher(SearchInput{Pattern: pattern}, nil)
		if err != nil {
			return
		}
		var got, want []int
		for i, line := range splitLines(content) {
			if regexp.MustCompile(pattern).MatchString(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")) {
				want = append(want, i)
			}
		}
		for _, m := range s.collect(new(buffers), []byte(content), Match{}, maxResults) {
			got = append(got, m.Line)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("lines %v, want %v", got, want)
		}
	})
}

func TestPrefilterFindsLiterals(t *testing.T) {
	for pattern, want := range map[string]string{
		`func \w+Handler\(`: "Handler(", "foo|fob|bar": "fob foo bar", "(?i)Abc": "abc", `\w+`: "", "a*": "", "x|y*": "",
	} {
		var got []string
		for _, n := range newPrefilter(pattern).needles {
			got = append(got, string(n.text))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s needs %q, want %q", pattern, got, want)
		}
	}
}

func TestSearchReadsEveryKindOfText(t *testing.T) {
	filler := strings.Repeat("some filler text\n", 2*chunkSize/17)
	ops, h := open(t, folder(t, map[string]string{
		"big": filler + "hit\n" + filler + "hit", "binary": "hit\n\x00", "bom": "\uFEFFhit\r\n", "latin1": "\xe9\nhit\n",
		"utf16": "\xff\xfe" + strings.Repeat("\n\x00", chunkSize) + "h\x00i\x00t\x00",
	}), Options{})
	found, err := ops.Search.Call(t.Context(), h, SearchInput{Pattern: "^hit$"})
	must(t, err)
	var got []string
	for _, m := range found.Matches {
		got = append(got, fmt.Sprint(m.Path, ":", m.Line))
	}
	n := strings.Count(filler, "\n")
	if want := fmt.Sprintf("[big:%d big:%d bom:1 latin1:2 utf16:%d]", n+1, 2*n+2, chunkSize+1); fmt.Sprint(got) != want {
		t.Errorf("found %v, want %s", got, want)
	}
}

func TestPagesDoNotDependOnTiming(t *testing.T) {
	files := map[string]string{}
	for i := range 300 {
		files[fmt.Sprintf("d%d%s/f%d", i%7, []string{"", "-x", ".y", "/z"}[i%4], i)] = "hit\nhit\n"
	}
	ops, h := open(t, folder(t, files), Options{})
	var got []string
	for in := (SearchInput{Pattern: "hit", Limit: 37}); ; {
		page, err := ops.Search.Call(t.Context(), h, in)
		must(t, err)
		for _, m := range page.Matches {
			got = append(got, fmt.Sprint(m.Path, " ", m.Line))
		}
		in.Offset = page.Next
		if page.Next == 0 {
			break
		}
	}
	if !slices.IsSorted(got) || len(got) != 600 || len(slices.Compact(got)) != 600 {
		t.Errorf("%d matches: %v", len(got), got)
	}
}

// BenchmarkSearch searches all of $SEARCH_TREE, or else Go's module cache, beside
// ripgrep where that is installed. Both report how many lines they found.
func BenchmarkSearch(b *testing.B) {
	dir := os.Getenv("SEARCH_TREE")
	if dir == "" {
		out, err := exec.Command("go", "env", "GOMODCACHE").Output()
		must(b, err)
		dir = strings.TrimSpace(string(out))
	}
	ops, h := open(b, dir, Options{})
	for _, c := range []struct{ name, pattern string }{
		{"literal", "ErrUnexpectedEOF"}, {"ignore-case", "(?i)deadline exceeded"}, {"alternation", "ErrShortWrite|SetReadDeadline|NewTicker"},
	} {
		b.Run(c.name+"/helm", func(b *testing.B) {
			search := func() {
				found, err := ops.Search.Call(b.Context(), h, SearchInput{Pattern: c.pattern, Limit: maxResults})
				must(b, err)
				b.ReportMetric(float64(len(found.Matches)), "lines")
			}
			search() // fills the system's cache, for ripgrep too
			for b.Loop() {
				search()
			}
		})
		b.Run(c.name+"/ripgrep", func(b *testing.B) {
			if _, err := exec.LookPath("rg"); err != nil {
				b.Skip("ripgrep is not installed")
			}
			for b.Loop() {
				out, _ := exec.Command("rg", "--hidden", "--no-require-git", "--line-number", c.pattern, dir).Output()
				b.ReportMetric(float64(strings.Count(string(out), "\n")), "lines")
			}
		})
	}
}
