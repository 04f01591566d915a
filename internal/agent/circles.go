package agent

import (
	"crypto/sha256"
	"strings"
	"unicode"

	"github.com/helixcoder/helix/protocol"
)

// How often one call may come round again with nothing new in between.
const (
	warnRepeats = 2
	maxRepeats  = 5
)

// circles notices a model that learns nothing new: all its calls are old ones,
// with their old results. Any new call or result, such as a real edit, starts
// the count afresh. So a cycle of any length is caught, while reading files
// again, or rerunning the tests after each edit, is not.
type circles struct {
	seen    map[digest]bool
	repeats map[digest]int
}

// A digest stands for a call with its result.
type digest = [sha256.Size]byte

// observe takes a turn, and returns the most often that one of its calls has
// been repeated since the last new one.
func (c *circles) observe(steps []step) int {
	if c.seen == nil {
		c.seen = map[digest]bool{}
		c.repeats = map[digest]int{}
	}
	turn := map[digest]bool{}
	news := false
	for _, s := range steps {
		output := s.Output
		if s.Class == protocol.ClassExec {
			output = strings.Map(withoutDigits, output)
		}
		key := sha256.Sum256([]byte(s.Tool + "\x00" + string(s.Args) + "\x00" + output))
		news = news || !c.seen[key]
		c.seen[key] = true
		turn[key] = true
	}
	if news {
		clear(c.repeats)
		return 0
	}
	most := 0
	for key := range turn {
		c.repeats[key]++
		most = max(most, c.repeats[key])
	}
	return most
}

// withoutDigits keeps timings from making every run of a command look new.
func withoutDigits(r rune) rune {
	if unicode.IsDigit(r) {
		return -1
	}
	return r
}
