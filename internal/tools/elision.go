package tools

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/text"
)

// minElided is how many lines a change must lose before a comment is suspected of standing for them.
const minElided = 10

// placeholder matches a comment that stands for code, or dots alone on a line.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	const (
		comment = `(//|#|/\*|\{/\*|<!--|--|;|\.\.\.|…|\[|\()`
		dots    = `(\.\.\.|…)`
		what    = `(code|file|functions?|methods?|class|implementation|content|tests?|imports|lines)`
	)
	return regexp.MustCompile(`(?i)^\s*` + comment + `[\s\W]*(` +
		`(the )?(rest|remainder) (of (the |this |your )?(\w+ )?` + what + `|as before|unchanged|remains|is the same)|` +
		`(keep )?(the )?(all )?(existing|remaining|previous|other|original) (\w+ )?` + what + `\s*(\W*$|here|remains?|stays?|unchanged|as before|omitted|go)|` +
		`(\w+ ){0,3}(unchanged|as before|omitted for brevity)\W*$)|` +
		`^\s*` + comment + `\s*` + dots + `\W*$|^\s*` + comment + `\s*` + dots + `.*\b(rest|existing|remaining|unchanged|same|omitted)\b`)
})

// refuseElision refuses a change that drops many lines and gains a comment such as "rest as before".
func refuseElision(c *fs.Change) error {
	lost := strings.Count(c.Before, "\n") - strings.Count(c.After, "\n")
	if lost < minElided || c.After == "" {
		return nil
	}
	had := map[string]bool{}
	for line := range strings.Lines(c.Before) {
		had[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(c.After) {
		if !had[strings.TrimSpace(line)] && placeholder().MatchString(line) {
			return fmt.Errorf("this would replace %d lines of %s with the placeholder %q: write the text out in full, or change only the parts that differ with edit_file", lost, c.Path, text.Line(line, 100))
		}
	}
	return nil
}
