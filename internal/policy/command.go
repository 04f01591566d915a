package policy

import (
	"errors"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/policy/floor"
)

// A commandPattern matches a command word by word. A * alone stands for any
// number of words; inside a word, for any text.
type commandPattern struct {
	words      []string
	launches   int  // how many commands the pattern itself spells out
	anyProgram bool // its wildcards can stand for any program
}

func parseCommand(s string) (commandPattern, error) {
	words, err := shell.Split(s)
	if err != nil {
		return commandPattern{}, err
	}
	last := words[len(words)-1]
	if last != "*" && strings.HasSuffix(last, "*") {
		words = append(words, "*")
	}
	reach, err := floor.Inspect(floor.Command{Argv: withUnknowns(words)})
	runsAnything := errors.Is(err, floor.ErrOpaque) || slices.ContainsFunc(reach.Commands, takesAnyCode)
	return commandPattern{
		words:      words,
		launches:   len(reach.Commands),
		anyProgram: runsAnything && strings.Contains(s, "*"),
	}, nil
}

// withUnknowns turns a pattern into a command that the floor can inspect. A *
// alone becomes enough words to get past a wrapper's own operands.
func withUnknowns(words []string) []string {
	var argv []string
	for _, word := range words {
		argv = append(argv, strings.ReplaceAll(word, "*", floor.Unknown))
		if word == "*" {
			argv = append(argv, floor.Unknown, floor.Unknown, floor.Unknown)
		}
	}
	return argv
}

// takesAnyCode recognises an interpreter whose program is left to the caller.
func takesAnyCode(argv []string) bool {
	name := strings.TrimRight(floor.Program(argv[0]), "0123456789.")
	if !slices.Contains([]string{"python", "node", "deno", "bun", "perl", "ruby", "php", "lua", "awk", "pwsh"}, name) {
		return false
	}
	i := slices.IndexFunc(argv[1:], func(arg string) bool { return !isOption(arg) })
	return i >= 0 && argv[1+i] == floor.Unknown
}

// allows matches the command as it is written. An environment, or a command
// that the wildcards let in (find -exec), is more than the pattern showed.
func (p commandPattern) allows(c call) bool {
	if len(c.Commands) == 0 {
		return false
	}
	exceedsPattern := len(c.Env) > 0 || len(c.Commands) > p.launches
	if exceedsPattern && !p.anyProgram {
		return false
	}
	return matchAll(p.words, c.Commands[0], "*", matchWord)
}

// denies matches a command that starts like the pattern, whatever the folder
// of its program and whatever options come between the pattern's words.
func (p commandPattern) denies(argv []string) bool {
	// matched[i]: the words so far can end just before argv[i].
	matched := make([]bool, len(argv)+1)
	matched[0] = true
	for n, word := range p.words {
		next := make([]bool, len(argv)+1)
		for i, arg := range argv {
			if word == "*" {
				next[i] = next[i] || matched[i]
				next[i+1] = next[i] || matched[i+1]
				continue
			}
			if !matched[i] {
				continue
			}
			if n == 0 {
				next[1] = matchWord(floor.Program(word), floor.Program(arg))
				break
			}
			next[i+1] = matchWord(word, arg) || strings.HasPrefix(arg, floor.Unknown)
			// An option of the pattern may stand anywhere; one of the command may have a value.
			previous := argv[max(i-1, 0)]
			if isOption(word) || isOption(arg) || isOption(previous) {
				matched[i+1] = true
			}
		}
		matched = next
	}
	return slices.Contains(matched, true)
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

func matchWord(pattern, word string) bool {
	return matchAll([]byte(pattern), []byte(word), '*', func(a, b byte) bool { return a == b })
}

// matchAll matches items against a pattern in which star is any run of items.
func matchAll[T comparable](pattern, items []T, star T, fits func(pattern, item T) bool) bool {
	var p, i int   // the places in pattern and items
	lastStar := -1 // the place in pattern to go back to
	afterStar := 0 // the first item that the last star has not taken
	for i < len(items) {
		switch {
		case p < len(pattern) && pattern[p] == star:
			lastStar = p
			afterStar = i
			p++
		case p < len(pattern) && fits(pattern[p], items[i]):
			p++
			i++
		case lastStar >= 0:
			afterStar++
			p = lastStar + 1
			i = afterStar
		default:
			return false
		}
	}
	return !slices.ContainsFunc(pattern[p:], func(rest T) bool { return rest != star })
}
