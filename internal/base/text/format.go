package text

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Head returns at most the first n bytes of s, never cutting a character.
func Head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 0 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:max(n, 0)]
}

// Tail returns at most the last n bytes of s, never cutting a character.
func Tail(s string, n int) string {
	start := max(len(s)-max(n, 0), 0)
	for start > 0 && start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	return s[start:]
}

// Clip keeps about n bytes of s, from its start and its end, and says how much
// it left out between them.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	head, tail := Head(s, n/2), Tail(s, n/2)
	return fmt.Sprintf("%s\n[… %s left out …]\n%s", head, Size(int64(len(s)-len(head)-len(tail))), tail)
}

// Line returns s cleaned and on one line, cut to n bytes with an ellipsis.
func Line(s string, n int) string {
	s = strings.Join(strings.Fields(Clean(s)), " ")
	if len(s) > n {
		return Head(s, n) + "…"
	}
	return s
}

// List joins the first n items with commas, and counts the rest.
func List(items []string, n int) string {
	if len(items) <= n {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:n], ", "), len(items)-n)
}

// JSON is json.Marshal without the escapes for HTML, which cost a model tokens
// and hide characters such as & from a search.
func JSON[T any](value T) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

// Count is "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Size is a number of bytes in a unit that suits it.
func Size(n int64) string {
	if n == 1 {
		return "1 byte"
	}
	value := float64(n)
	unit := "bytes"
	for _, next := range []string{"KiB", "MiB", "GiB"} {
		if value >= 1024 {
			value /= 1024
			unit = next
		}
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", value), ".0") + " " + unit
}

// USD is an amount of money, with the digits that a small one needs. The cost
// of a model with no price is marked, so that it is never taken for free.
func USD(usd float64, priced bool) string {
	switch {
	case !priced:
		return "$0.00 (unpriced)"
	case usd > 0 && usd < 1:
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}
