package toolchain

import (
	"regexp"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

// syntax is how a language brings in a name. Each pattern matches one line, and
// captures the name.
type syntax struct {
	// declaration matches a function or a type. Most languages need none of their own.
	declaration func() *regexp.Regexp
	// member matches a variable, a field, a method or a variant.
	member func() *regexp.Regexp
	// bodyStart, beside a brace, ends a declaration's header.
	bodyStart rune
	// constructor names the method that is called by the name of its class.
	constructor string
}

// capturing joins patterns in which NAME stands for the name to capture.
func capturing(patterns ...string) func() *regexp.Regexp {
	return text.Pattern(strings.ReplaceAll(strings.Join(patterns, "|"), "NAME", `([\pL_$][\pL\d_$]*)`))
}

const (
	modifiers = `^\s*(?:(?:export|default|pub(?:\(\w+\))?|public|async|unsafe|const|abstract)\s+)*`
	// capitalized matches an exported field, or a variant of an enumeration.
	capitalized = `^\s+(\p{Lu}\w*)(?:[\s,]|$)`
)

var keywordDeclaration = capturing(modifiers + `(?:func|type|def|class|function\*?|interface|fn|struct|enum|trait)\s+NAME`)

// Declaration is a function or a type, without its body.
type Declaration struct {
	// Name is what other code calls it by.
	Name   string
	Header string
}

// Declarations finds those among some lines of a source file.
func Declarations(file string, lines []string) (found []Declaration) {
	s := languageOf(file).syntax
	if s.declaration == nil {
		s.declaration = keywordDeclaration
	}
	class := ""
	for i, line := range lines {
		name := captured(s.declaration, line)
		if name == "" {
			continue
		}
		d := Declaration{name, s.header(strings.Join(lines[i:min(i+20, len(lines))], "\n"))}
		if name == s.constructor {
			d.Name = class
		} else if strings.HasPrefix(d.Header, "class ") {
			class = name
		}
		found = append(found, d)
	}
	return found
}

// Member returns the variable, field, method or variant that a line of a source file defines, or "".
func Member(file, line string) string {
	if member := languageOf(file).syntax.member; member != nil {
		return captured(member, line)
	}
	return ""
}

func captured(by func() *regexp.Regexp, line string) string {
	if m := by().FindStringSubmatch(line); m != nil {
		return strings.Join(m[1:], "")
	}
	return ""
}

// header cuts a declaration where its body starts.
func (s syntax) header(declaration string) string {
	depth := 0
	for i, r := range declaration {
		isEmptyInterface := r == '{' && strings.HasSuffix(declaration[:i], "interface")
		switch {
		case r == '(' || r == '[':
			depth++
		case r == ')' || r == ']':
			depth--
		case depth > 0 || isEmptyInterface:
		case r == '{' || r == '\n' || r == s.bodyStart:
			return text.Line(declaration[:i], 300)
		}
	}
	if depth > 0 { // its end is not among the lines, so those that follow may be anything
		declaration, _, _ = strings.Cut(declaration, "\n")
	}
	return text.Line(declaration, 300)
}

// ExampleFile returns the source file that holds a test, if the test is an
// example in a comment. Otherwise it returns "".
func ExampleFile(test string) string {
	for _, language := range languages {
		if language.exampleName == nil {
			continue
		}
		if file := captured(language.exampleName, test); file != "" {
			return file
		}
	}
	return ""
}

// HasInlineTests reports whether a source file's language keeps tests beside the code.
func HasInlineTests(file string) bool { return languageOf(file).graftTests != nil }

// WithInlineTests returns the code of one version of a file with the inline tests of another.
func WithInlineTests(file, code, tests string) string {
	if !HasInlineTests(file) {
		return code
	}
	return languageOf(file).graftTests(code, tests)
}
