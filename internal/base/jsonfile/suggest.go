package jsonfile

import (
	"fmt"
	"strings"
)

// Suggest says what to write in place of a word that is none of names: the
// nearest of them if it looks like a slip, else all of them.
func Suggest(word string, names []string) string {
	nearest := ""
	least := 3 // a slip is nearer than this
	for _, name := range names {
		if len(word) > len(name)+least {
			continue
		}
		d := distance(strings.ToLower(word), strings.ToLower(name))
		if d < least && d < len(name) {
			nearest = name
			least = d
		}
	}
	if nearest != "" {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(names, ", ")
}

// distance is Levenshtein's, over bytes.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0]++
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			above := row[j+1]
			row[j+1] = min(diagonal, row[j]+1, above+1)
			diagonal = above
		}
	}
	return row[len(b)]
}
