package verify

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/internal/toolchain"
)

// How runners join the parts of a test's name, such as its file, its groups and its parameters.
const (
	partStart = `(^|[./:]| > )`
	partEnd   = `($|[./\[(]|::| > | #\d)`
)

// withParameters matches a name such as a.py::test_x[1-2], but not the path app/[id]/a.js.
var withParameters = text.Pattern(`^((?:\S*?::)?[\pL\d_.]+)\[.*\]$`)

// family returns a test's name without the parameters or the number that tell it
// from its siblings. Those shift when a row is put among them.
func family(test string) string {
	if strings.HasSuffix(test, "]") {
		test = withParameters().ReplaceAllString(test, "$1")
	}
	for _, prefix := range []string{".Test", ".Fuzz"} {
		if i := strings.Index(test, prefix); i >= 0 && !strings.Contains(test[:i], " ") {
			function, _, _ := strings.Cut(test[i:], "/")
			return test[:i] + function
		}
	}
	if head, number, found := strings.Cut(test, " #"); found && strings.Trim(number, "0123456789") == "" {
		return head
	}
	return test
}

// ownName returns the last part of a test's name, as its source has it.
func ownName(test string) string {
	name := family(test)
	if i := strings.LastIndex(name, " > "); i >= 0 {
		return name[i+len(" > "):]
	}
	if strings.Contains(name, " ") {
		return name
	}
	return name[strings.LastIndexAny(name, ".:/")+1:]
}

// waivers are the patterns of --may-change, in which only * is special.
type waivers struct{ test, file *regexp.Regexp }

func newWaivers(patterns []string) waivers {
	if len(patterns) == 0 {
		return waivers{}
	}
	var exprs []string
	for _, p := range patterns {
		quoted := regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimPrefix(p, "./"), "\uFFFD"))
		exprs = append(exprs, strings.ReplaceAll(strings.TrimSuffix(quoted, "/"), `\*`, ".*"))
	}
	anyOf := "(" + strings.Join(exprs, "|") + ")"
	return waivers{
		test: regexp.MustCompile(partStart + anyOf + partEnd),
		file: regexp.MustCompile("^" + anyOf + "(/|$)|/" + anyOf + "$"),
	}
}

func (w waivers) matchesFile(name string) bool { return w.file != nil && w.file.MatchString(name) }

// coverage returns what tells whether a test is covered, by its name or by its file.
func (w waivers) coverage(project *survey) func(test string) bool {
	if w.test == nil {
		return func(string) bool { return false }
	}
	declaredIn := map[string][]string{}
	for _, file := range project.read(w.matchesFile) {
		for _, test := range toolchain.DeclaredTests(file.path, file.content) {
			declaredIn[test.What] = append(declaredIn[test.What], file.path)
		}
	}
	return func(test string) bool {
		return w.test.MatchString(test) || slices.ContainsFunc(declaredIn[ownName(test)], func(file string) bool { return mayLieIn(test, file) })
	}
}

// mayLieIn is false if a test's name holds another file's.
func mayLieIn(test, file string) bool {
	return !holdsFile(test, path.Ext(file)) || strings.Contains(test, path.Base(file))
}

// holdsFile reports whether a test's name starts with that of a file with some extension.
func holdsFile(test, extension string) bool {
	return strings.Contains(test, extension+"::") || strings.Contains(test, extension+" > ")
}
