package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The brackets of a mark. Source code hardly ever has them, so no escape that a
// model means literally is taken for one.
const (
	markOpen  = '⟦'
	markClose = '⟧'
)

var markPattern = Pattern(`⟦(?:U\+[0-9A-F]{4}|0x[89A-F][0-9A-F])⟧`)

// Reveal is [Clean] without loss. It puts a mark in the place of each character
// that Clean would drop, such as ⟦U+001B⟧, and of each byte that is not UTF-8,
// such as ⟦0xE9⟧. [Restore] turns the result into s again.
func Reveal(s string) string {
	if strings.ContainsRune(s, markOpen) {
		// Text that only looks like a mark must not come back as what it names.
		s = markPattern().ReplaceAllStringFunc(s, func(lookAlike string) string {
			return markOf(markOpen) + strings.TrimPrefix(lookAlike, string(markOpen))
		})
	}
	if isClean(s) {
		return s
	}
	var out strings.Builder
	for s != "" {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, "%c0x%02X%c", markOpen, s[0], markClose)
		case unsafe(r):
			out.WriteString(markOf(r))
		default:
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}

func markOf(r rune) string { return fmt.Sprintf("%c%U%c", markOpen, r, markClose) }

// Restore replaces the marks that [Reveal] makes with what they stand for.
func Restore(s string) string {
	if !strings.ContainsRune(s, markOpen) {
		return s
	}
	return markPattern().ReplaceAllStringFunc(s, func(mark string) string {
		name := strings.Trim(mark, string(markOpen)+string(markClose))
		number, _ := strconv.ParseUint(name[2:], 16, 16) // the pattern has only hex digits there
		r := rune(number)
		switch {
		case strings.HasPrefix(name, "0x"):
			return string([]byte{byte(number)})
		case unsafe(r), r == markOpen:
			return string(r)
		}
		return mark
	})
}
