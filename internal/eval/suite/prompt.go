package suite

import (
	"strings"
	"unicode"
)

// NamesIntro stands in a mined prompt between what is asked and the names that the hidden tests use.
const NamesIntro = "\n\nTests that you cannot see will check the change. They rely on the following, spelt just so.\n"

// minPromptWords is about the least in which a change can be described.
const minPromptWords = 6

// HasThinPrompt reports whether the prompt is too short to be likely to say what
// hidden tests expect. Numbers and links say nothing to an agent, and do not count.
func (t Task) HasThinPrompt() bool {
	request, _, _ := strings.Cut(t.Prompt, NamesIntro)
	words := 0
	for word := range strings.FieldsSeq(request) {
		switch {
		case strings.Contains(word, "://"):
		case strings.ContainsFunc(word, isUnspaced):
			words += len([]rune(word)) / 2
		case strings.ContainsFunc(word, unicode.IsLetter):
			words++
		}
	}
	return t.Grade.HasHiddenTests() && words < minPromptWords
}

// isUnspaced is true of the scripts that put no spaces between words.
func isUnspaced(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
