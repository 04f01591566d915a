package brief

import (
	"slices"
	"strings"
	"unicode"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
)

const (
	maxNames = 24
	maxTask  = 16 << 10 // bytes in which names are looked for
)

// namesIn returns the words of a task that look like code: quoted with
// backticks, called, dotted, or spelt as no ordinary word is.
func namesIn(task string) (names []string) {
	add := func(name string) {
		if len(name) > 1 && len(names) < maxNames && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	task = text.Head(task, maxTask)
	for rest := task; ; {
		start := strings.IndexFunc(rest, isNameRune)
		if start < 0 {
			return names
		}
		before := task[:len(task)-len(rest)+start]
		length := len(rest[start:]) - len(strings.TrimLeftFunc(rest[start:], isDottedNameRune))
		word := strings.TrimRight(rest[start:start+length], ".")
		rest = rest[start+len(word):]
		switch {
		case toolchain.IsSource(word):
			add(word)
		case looksLikeCode(before, word, rest):
			for part := range strings.SplitSeq(word, ".") {
				add(part)
			}
		}
	}
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' || r == '$'
}

func isDottedNameRune(r rune) bool { return isNameRune(r) || r == '.' }

func looksLikeCode(before, word, after string) bool {
	if unicode.IsDigit(rune(word[0])) {
		return false
	}
	quoted := strings.Count(before, "`")%2 == 1
	called := strings.HasPrefix(after, "(") || strings.HasPrefix(after, "::") || strings.HasSuffix(before, "::")
	joined := strings.ContainsAny(word, "_.") || strings.ContainsFunc(word[1:], unicode.IsUpper)
	capitalized := unicode.IsUpper(rune(word[0])) && !startsSentence(before)
	decorator := strings.HasSuffix(before, "@")
	return quoted || decorator || called || joined || capitalized
}

func startsSentence(before string) bool {
	before = strings.TrimRight(before, " ")
	return before == "" || strings.ContainsAny(before[len(before)-1:], ".!?\n")
}
