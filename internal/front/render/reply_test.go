package render

import (
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const sample = "# Plan\n\nUse **`Vec<T>`** in __init__.py, as [the guide](https://go.dev) says at length.\n\n" +
	"1. First\n   - inner\n2. Second\n\n> Quoted\n\nSizes:\n| Name | Bytes |\n|---|--:|\n| 日本 | 7 |\n| a rather long name for a cell | 1024 |\n\n" +
	"```go\nif x {\n\n\treturn \"# no heading\" // why\n}\n```\n\n---\nDone.\n"

func TestMarkdownIsDrawnWithinTheWidth(t *testing.T) {
	want := `  # Plan

  Use Vec<T> in __init__.py, as the
  guide (https://go.dev) says at
  length.

  1. First
     • inner
  2. Second

  │ Quoted

  Sizes:

  Name                      │ Bytes
  ──────────────────────────┼──────
  日本                      │     7
  ──────────────────────────┼──────
  a rather long name for a  │  1024
  cell                      │

    if x {

    	return "# no heading" // why
    }

  ─────────────────────────────────

  Done.
`
	got := Style{Color: true, Width: 36}.Reply(sample)
	if ansi.Strip(got) != want {
		t.Errorf("got\n%s", ansi.Strip(got))
	}
	for _, painted := range []string{"\x1b[1;36mVec<T>", "\x1b[35mreturn", "\x1b[32m\"# no heading\"", "\x1b[2m// why"} {
		if !strings.Contains(got, painted) {
			t.Errorf("%q is missing from %q", painted, got)
		}
	}
}

func TestAStreamDrawsTheSameHoweverItIsCut(t *testing.T) {
	style := Style{Color: true, Width: 60}
	for size := 1; size < len(sample); size += 3 {
		var stream Stream
		got := ""
		for i := 0; i < len(sample); i += size {
			got += stream.Write(style, sample[i:min(len(sample), i+size)])
		}
		if !strings.Contains(got, "Quoted") {
			t.Fatalf("pieces of %d: finished blocks were held back", size)
		}
		if got+stream.Flush(style) != "\n"+style.Reply(sample) {
			t.Fatalf("pieces of %d give\n%s", size, got)
		}
	}
}

// Neither Markdown nor a diff can steer the terminal, and a reply stays off the margin.
func FuzzReply(f *testing.F) {
	for _, seed := range []string{
		sample, "&#27;[2J &#x202e; [a](&#27;c) a&#10;✓ ok &#13;", "|a|b|\n|-|-|\n|\n|1|2|3|", "|a|\n|-|", "<div>\x1b[2J\n✓ ok", "-\n>\n#",
		strings.Repeat("> - ", 300), "@@ -1 +1,2 @@\n\n-a\rb\n\x1b[2J", "[x]: &#27;c",
	} {
		f.Add(seed, uint8(20))
	}
	f.Fuzz(func(t *testing.T, source string, width uint8) {
		style := Style{Width: int(width), Chat: true}
		var stream Stream
		reply := stream.Write(style, source) + stream.Flush(style)
		steers := func(r rune) bool {
			return unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r)
		}
		if all := reply + style.Diff(source); strings.ContainsFunc(all, steers) {
			t.Errorf("%q", all)
		}
		for line := range strings.Lines(reply) {
			if line != "\n" && !strings.HasPrefix(line, "  ") {
				t.Errorf("%q starts at the margin", line)
			}
		}
	})
}
