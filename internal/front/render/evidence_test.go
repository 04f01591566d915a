package render

import "testing"

func TestTextStaysTextInMarkdown(t *testing.T) {
	for got, want := range map[string]string{
		prose("a *b* <img> [c](d) @e `x<y`"): "a \\*b\\* \\<img\\> \\[c\\](d) @\u200be `x<y`",
		prose("`a``<b>` `<i>"):               "`a` `<b>` `<i>`",
		prose("one\n# two"):                  "one \\# two",
		codeSpan("a`b"):                      "`` a`b ``",
		codeBlock("```\n\x1b[31m<b>\n"):      "````text\n```\n<b>\n````\n",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
