// Package words is the sample project of example.suite.json. Its faults are on
// purpose: they are what the suite's tasks are about.
package words

import "strings"

// Slug turns a title into the lower-case, hyphenated form used in a URL.
func Slug(title string) string {
	return strings.ReplaceAll(strings.ToLower(title), " ", "-")
}
