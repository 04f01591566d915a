package toolchain

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/helixcoder/helix/internal/base/text"
)

// Above this many bytes of names, a command could grow too long to start.
const maxSelectionBytes = 32 << 10

// Narrow returns a command that runs the given tests, and as few others as its
// runner allows, or false if it cannot. Each test is a name as a [Report] has it,
// a test's own name, or a file or folder relative to dir, where argv runs. None
// becomes an option of the runner.
func Narrow(argv []string, dir string, tests []string) (narrowed []string, ok bool) {
	call := findInvocation(argv, dir)
	if call.narrow == nil || len(tests) == 0 || len(strings.Join(tests, " ")) > maxSelectionBytes {
		return argv, false
	}
	s := selection{dir: dir, keepPaths: call.inScript}
	for _, test := range tests {
		if strings.TrimSpace(test) == "" || isOption(test) || strings.ContainsFunc(test, unicode.IsControl) {
			return argv, false
		}
		if file := s.existing(test); file != "" {
			s.files = append(s.files, file)
			s.hasData = s.hasData || !IsSource(file)
		} else {
			s.names = append(s.names, namesakeNumber().ReplaceAllString(test, ""))
		}
	}
	return call.replacing(argv, call.narrow(call.args, s))
}

var namesakeNumber = text.Pattern(` #\d+$`)

// A selection is the tests to which a command is narrowed.
type selection struct {
	dir       string
	files     []string // and folders; each starts with "./", so that no runner takes it for more
	names     []string
	hasData   bool // one of the files is not source code
	keepPaths bool // those that the command has cannot be taken out
}

// existing returns a path below the folder as a selection holds it, or "".
func (s selection) existing(name string) string {
	if !filepath.IsLocal(name) {
		return ""
	}
	if _, err := os.Stat(filepath.Join(s.dir, name)); err != nil {
		return ""
	}
	return "./" + path.Clean(filepath.ToSlash(name))
}

// byFile is for runners that take files and a filter, and whose tests are named
// by a file and titles, with separator between. It returns the files, unless a
// name has none, and the titles of each name, unless a whole file is selected.
func (s selection) byFile(separator string) (files []string, titles [][]string) {
	files = slices.Clone(s.files)
	allHaveFiles := true
	for _, name := range s.names {
		parts := strings.Split(name, separator)
		if file := s.existing(parts[0]); file != "" && len(parts) > 1 {
			files = append(files, file)
			parts = parts[1:]
		} else {
			allHaveFiles = false
		}
		titles = append(titles, parts)
	}
	if !allHaveFiles {
		files = nil
	}
	if len(s.files) > 0 {
		titles = nil
	}
	return distinct(files), titles
}

// filtered returns args with files in place of their paths, and with the flags of a filter.
func (s selection) filtered(args, files []string, filter ...string) []string {
	if len(files) == 0 && len(filter) == 0 {
		return nil
	}
	if len(files) > 0 {
		args = s.withoutPaths(args)
	}
	return addFlags(args, slices.Concat(filter, files)...)
}

// withoutPaths takes out the operands that say where the tests are. A word that
// may be an option's value stays, at the cost of running more tests.
func (s selection) withoutPaths(args []string) (kept []string) {
	switches := strings.Fields("-v -vv -q -x -s -ra -race -short -cover -failfast -A --verbose --quiet --run --ci --bail --recursive --check-leaks")
	for i, arg := range args {
		mayBeValue := i > 0 && isOption(args[i-1]) && !strings.Contains(args[i-1], "=") && !slices.Contains(switches, args[i-1])
		isPath := s.existing(arg) != "" || strings.HasSuffix(arg, "...") || strings.Contains(arg, "*")
		if s.keepPaths || isOption(arg) || mayBeValue || !isPath {
			kept = append(kept, arg)
		}
	}
	return kept
}

// identifiers is for runners that select classes and methods. It returns the names
// of the selected source files, and what pick makes of each name, if all are plain.
func (s selection) identifiers(pick func(name string) string) (words []string) {
	if s.hasData {
		return nil
	}
	for _, file := range s.files {
		words = append(words, Stem(file))
	}
	words = append(words, mapped(s.names, pick)...)
	if slices.ContainsFunc(words, func(word string) bool { return !identifier().MatchString(word) }) {
		return nil
	}
	return distinct(words)
}

var identifier = text.Pattern(`^[\pL\d_]+(\.[\pL\d_]+)*$`)

// regexpFlag returns a flag whose value matches any of the texts, or nothing if there are none.
func regexpFlag(flag string, texts []string) []string {
	if len(texts) == 0 {
		return nil
	}
	return []string{flag + "=" + anyText(texts)}
}

func anyText(texts []string) string {
	return strings.Join(mapped(distinct(texts), regexp.QuoteMeta), "|")
}

// innermost returns each test's own title, without those of its groups.
func innermost(titles [][]string) []string {
	return mapped(titles, func(parts []string) string { return parts[len(parts)-1] })
}

func mapped[T any](items []T, convert func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, convert(item))
	}
	return texts
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func cutBefore(s, separator string) string {
	head, _, _ := strings.Cut(s, separator)
	return head
}
