package text

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/helixcoder/helix/internal/base/property"
)

func TestReveal(t *testing.T) {
	for in, want := range map[string]string{
		"plain\té ⟦a⟧\uFFFD\n": "plain\té ⟦a⟧\uFFFD\n",
		"\x1b[31m\r\f\u202e":   "⟦U+001B⟧[31m⟦U+000D⟧⟦U+000C⟧⟦U+202E⟧",
		"caf\xe9":              "caf⟦0xE9⟧",
		"⟦0xE9⟧":               "⟦U+27E6⟧0xE9⟧",
	} {
		if got := Reveal(in); got != want {
			t.Errorf("Reveal(%q) = %q, want %q", in, got, want)
		}
	}
	if visible := "⟦U+002F⟧⟦0x2F⟧"; Restore(visible) != visible {
		t.Errorf("a mark spelt out %q", Restore(visible))
	}
}

func checkReveal(t interface{ Fatalf(string, ...any) }, s string) {
	if shown := Reveal(s); Clean(shown) != shown || Restore(shown) != s {
		t.Fatalf("%q is shown as %q, and comes back as %q", s, shown, Restore(shown))
	}
}

func TestRevealLosesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"⟦", "⟧", "U+001B", "U+27E6", "0xE9", "\x1b", "\xe2", "\x9f", "\xa6", "\r", "\n", "a"})
	property.Check(t, func(t *rapid.T) { checkReveal(t, strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")) })
}

func FuzzReveal(f *testing.F) {
	f.Add("⟦U+001B⟧\x1b⟦⟦0xE9⟧\xe9")
	f.Fuzz(func(t *testing.T, s string) { checkReveal(t, s) })
}
