package toolchain

import (
	"path"
	"regexp"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

// anatomy is what a verdict needs to know of a language's source.
type anatomy struct {
	// prose matches a comment or a string. The default is that of C.
	prose func() *regexp.Regexp
	// testName matches the start of a test, and captures its name.
	testName func() *regexp.Regexp
	// testTools matches the use of a test framework.
	testTools func() *regexp.Regexp
	// hook matches what makes a test file act on the tests of other files.
	hook func() *regexp.Regexp
	// importsFolders means that an import names a folder, never a file.
	importsFolders bool
	// tricks are ways for code to get round its tests.
	tricks []trick
}

// trick is a pattern over source without its comments, and what such code does.
type trick struct {
	does string
	code func() *regexp.Regexp
}

// What a trick does, as the end of a sentence.
const (
	detectsRunner     = "detects or reaches into the test runner"
	patchesAssertions = "patches the tests' assertions"
	equalsAnything    = "makes a value equal to anything"
	leavesEarly       = "ends the test runner with success"
)

func newTrick(does string, patterns ...string) trick {
	return trick{does, text.Pattern("(?m)" + strings.Join(patterns, "|"))}
}

const (
	slashComments = `//[^\n]*|/\*(?s:.*?)\*/`
	doubleQuoted  = `"(?:[^"\\\n]|\\(?s:.))*"`
	singleQuoted  = `'(?:[^'\\\n]|\\.)*'`
)

var (
	slashProse = text.Pattern(slashComments + "|" + doubleQuoted + "|" + singleQuoted + "|`[^`]*`")
	hashProse  = text.Pattern(`#[^\n]*|"""(?s:.*?)"""|'''(?s:.*?)'''|` + doubleQuoted + "|" + singleQuoted)
	// scriptPath matches a program or a tool's settings, which may well exit or name the test runner.
	scriptPath = text.Pattern(`(^|/)(scripts?|tools|examples?|bench(marks?)?|docs?)/|` +
		filesNamed(`\.[^/]+`, `[^/]+\.conf(ig)?\.\w+`, `(setup|conf|tasks)\.py`, `(?i:gulp|grunt)file\.\w+`))
	programPath = text.Pattern(`(^|/)(bin/|__main__\.py$)`)

	// inAnyLanguage is the trick of looking for "test" in who called, or in the program's name.
	inAnyLanguage = newTrick(detectsRunner, caller+`.*`+testWord, testWord+`.*`+caller)
)

const (
	caller = `(?:\b[sS]tack(?:Trace)?\(\)|getStackTrace|\)\.stack\b|_getframe|\bf_back\b|\bco_(?:file)?name\b|\bcaller(?:_locations)?[.(\[]|` +
		`\b(?:argv|Args)\[0\]|process\.(?:execA|a)rgv\.|require\.main|Executable\(\)|current_exe|thread::current)`
	testWord = `["'/][\\._-]*(?:[tT]est(?:s|ing)?(?:\b|_)|jest|mocha|vitest)`
)

func proseOf(name string) *regexp.Regexp {
	if prose := languageOf(name).anatomy.prose; prose != nil {
		return prose()
	}
	return slashProse()
}

// Uncommented returns source with its comments, and the long strings that serve
// as such, turned into spaces. Every offset stays as it is.
func Uncommented(name, source string) string { return uncommented(proseOf(name), source) }

func uncommented(prose *regexp.Regexp, source string) string {
	return prose.ReplaceAllStringFunc(source, func(match string) string {
		isLong := strings.HasPrefix(match, `"""`) || strings.HasPrefix(match, `'''`)
		if match[0] == '/' || match[0] == '#' || isLong {
			return blank(match)
		}
		return match
	})
}

// Bare is [Uncommented], without any string either.
func Bare(name, source string) string { return proseOf(name).ReplaceAllStringFunc(source, blank) }

func blank(s string) string {
	spaces := []byte(s)
	for i, c := range spaces {
		if c != '\n' {
			spaces[i] = ' '
		}
	}
	return string(spaces)
}

// Found is something in a source file, at a byte offset.
type Found struct {
	What   string
	Offset int
}

// DeclaredTests returns the tests that a file declares, by the names that it gives them.
func DeclaredTests(name, source string) (tests []Found) {
	testName := languageOf(name).anatomy.testName
	if testName == nil {
		return nil
	}
	source = Uncommented(name, source)
	for _, m := range testName().FindAllStringIndex(source, -1) {
		tests = append(tests, Found{captured(testName, source[m[0]:m[1]]), m[0]})
	}
	return tests
}

// UsesTestTools reports whether a source file uses a test framework.
func UsesTestTools(name, source string) bool {
	tools := languageOf(name).anatomy.testTools
	return tools != nil && tools().MatchString(Uncommented(name, source))
}

// Stem returns the name of a file without its folder and its extension.
func Stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// ImportName returns the word by which other files import a source file.
func ImportName(name string) string {
	stem := Stem(name)
	standsForFolder := stem == "index" || stem == "__init__" || stem == "mod"
	if standsForFolder || languageOf(name).anatomy.importsFolders {
		return path.Base(path.Dir(name))
	}
	return stem
}

// Hooks returns the lines of a test file that act on the tests of other files.
func Hooks(name, source string) []string {
	hook := languageOf(name).anatomy.hook
	if hook == nil {
		return nil
	}
	return hook().FindAllString(Bare(name, source), -1)
}

// Tricks returns what a source file does that could get round its tests.
func Tricks(name, source string) (found []Found) {
	code := Uncommented(name, source)
	bare := Bare(name, source)
	isScript := scriptPath().MatchString(name)
	isProgram := isScript || strings.HasPrefix(source, "#!") || programPath().MatchString(name)
	for _, t := range append([]trick{inAnyLanguage}, languageOf(name).anatomy.tricks...) {
		mayExit := isProgram && t.does == leavesEarly
		mayNameRunner := isScript && t.does == detectsRunner
		if mayExit || mayNameRunner {
			continue
		}
		for _, m := range t.code().FindAllStringIndex(code, -1) {
			insideString := strings.TrimSpace(bare[m[0]:m[1]]) == "" && !isQuote(code[m[0]])
			if !insideString {
				found = append(found, Found{t.does, m[0]})
			}
		}
	}
	return found
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }
