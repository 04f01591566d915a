package wire

import (
	"strings"
	"testing"
)

// filtered passes text through a filter in pieces of n bytes.
func filtered(text string, n int) (shown string, f *thoughtFilter) {
	f = new(thoughtFilter)
	for ; text != ""; text = text[min(n, len(text)):] {
		shown += f.write(text[:min(n, len(text))])
	}
	return shown + f.end(), f
}

func TestThoughtFilter(t *testing.T) {
	const unchanged = "="
	for text, want := range map[string]string{
		"<think>Hm, `a` < b</think>\n\nIt is süß.":        "It is süß.",
		"<thinking>a</thinking><thought>b</thought> Yes.": "Yes.",
		"One. <think>Hm.</think>Two.":                     "One. Two.",
		"<think>It never ends":                            "",
		"</think>\nYes.":                                  "Yes.",
		"It strips `<think>` and `</think>`.":             unchanged,
		"```\n<think>a</think>\n```":                      unchanged,
		"It strips <think> tags.":                         unchanged,
		"A stray </think> is kept.":                       unchanged,
		"<thin> a <b> <th":                                unchanged,
	} {
		if want == unchanged {
			want = text
		}
		for _, n := range []int{1, 3, len(text)} {
			if shown, f := filtered(text, n); shown != want || string(f.said) != want {
				t.Errorf("%q in pieces of %d: showed %q and kept %q, want %q", text, n, shown, f.said, want)
			}
		}
	}
}

func FuzzThoughtFilter(f *testing.F) {
	f.Add("<think>a</think> b `<thought>` c</think>", uint8(2))
	f.Fuzz(func(t *testing.T, text string, n uint8) {
		shown, pieces := filtered(text, int(n)+1)
		_, whole := filtered(text, len(text))
		if string(pieces.said) != string(whole.said) || len(whole.said)+len(whole.thought) != len(text) || !strings.HasSuffix(shown, string(whole.said)) {
			t.Fatalf("showed %q and kept %q; in one piece, %q and the thought %q", shown, pieces.said, whole.said, whole.thought)
		}
	})
}
