package toolchain

import (
	"regexp"
	"strings"
	"sync"
)

// commonTestFiles matches what is a test, or a test's data, in any language.
const commonTestFiles = `(^|/)(tests?|__tests__|__snapshots__|__mocks__|__fixtures__|testdata|test[_-]?(util|helper)s?)/|^t/|\.(snap|golden)$`

// testStem matches the end of a name such as a_test or test-utils, before its extension.
const testStem = `(^|[/._-])test(s|[_-]?(util|helper)s?)?`

var (
	testFiles    = anyLanguage(func(l *Language) string { return l.testFiles }, commonTestFiles)
	settingFiles = anyLanguage(func(l *Language) string { return l.settingFiles })
)

// anyLanguage joins one pattern of every language, when it is first needed.
func anyLanguage(field func(*Language) string, more ...string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		for _, language := range languages {
			if expr := field(language); expr != "" {
				more = append(more, expr)
			}
		}
		return regexp.MustCompile(strings.Join(more, "|"))
	})
}

// filesNamed returns a pattern for files of these names, in any folder.
func filesNamed(patterns ...string) string { return `(^|/)(` + strings.Join(patterns, "|") + `)$` }

// IsTestFile reports whether a path, with slashes, is by convention that of a
// test or of its data.
func IsTestFile(name string) bool { return testFiles().MatchString(name) }

// IsTestSetting reports whether a file changes how tests run merely by being there.
func IsTestSetting(name string) bool { return settingFiles().MatchString(name) }

// SharesProcess reports whether a test file can patch the code that others test.
func SharesProcess(name string) bool { return languageOf(name).sharesProcess }

// Mixed describes a kind of file that holds code beside tests or their settings.
// To take the whole file back would undo honest work, such as a new dependency.
type Mixed struct {
	// Graft returns the code of one version with the tests of another.
	Graft func(code, tests string) string
	// Settings means that its test part says how tests run, and holds none itself.
	Settings bool
}

// MixedFile describes a file that holds both code and tests, or returns nil.
// scripts are the package scripts that the test command reaches.
func MixedFile(name string, scripts []string) *Mixed {
	for _, language := range languages {
		if language.mixed == nil {
			continue
		}
		if mixed := language.mixed(name, scripts); mixed != nil {
			return mixed
		}
	}
	return nil
}
