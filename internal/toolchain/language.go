// Package toolchain holds what Helix knows of each language: how its tests are
// found, run and read, and where its tools keep their files. A language is one
// file with a [Language] value, and one line in [languages].
//
// Results are read from a command's output alone, so a runner behind make or a
// package script is read too. Pass a command through [Instrument], and send both
// of its streams to a [Parser].
package toolchain

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// languages is in the order in which a test command is detected.
var languages = []*Language{
	&golang,
	&rust,
	&python,
	&javascript,
	&jvm,
	&ruby,
	&php,
	&cFamily,
	&shellScript,
	&otherLanguages,
}

// Language is all that Helix knows of one language. Any field may be left out.
// Patterns are regular expressions, and paths in them have slashes.
type Language struct {
	// extensions are those of its source files.
	extensions []string
	// projects say how a workspace is tested. The first that fits is taken.
	projects []project
	// runners are its test runners.
	runners []runner

	// testFiles matches the paths of its tests and their data.
	testFiles string
	// settingFiles matches the paths of files that change how tests run, even when new.
	settingFiles string
	// anatomy finds tests in its source, and code that games them.
	anatomy anatomy
	// sharesProcess means that any test file can patch the code that other files test.
	sharesProcess bool
	// mixed says how to take apart a file that holds both code and tests, or is nil.
	// scripts are the package scripts that the test command reaches.
	mixed func(name string, scripts []string) *Mixed

	// installedIn names the folders that hold installed packages.
	installedIn []string
	// setup says what its tools need outside a workspace.
	setup func(user) Setup
	// downloadSigns are for [DownloadSigns].
	downloadSigns []string

	// syntax finds the names that a mined task's prompt must give.
	syntax syntax
	// exampleName matches the name of a test that is an example in a comment, and captures its file.
	exampleName func() *regexp.Regexp
	// track is its track on Exercism.
	track Track
}

// project is a kind of workspace.
type project struct {
	files string // all must be there; separated by spaces
	test  string // the usual test command
}

// runner is a program that runs tests.
type runner struct {
	// reporter returns the flag that makes the runner name every test, and its
	// place in argv. The flag is empty if argv has it, or is another program's.
	reporter func(argv []string) (at int, flag string)
	// env returns variables that do the same, through any wrapper.
	env func(Place) []string
	// reader follows its output.
	reader func(*Parser) reader
}

// Detect returns the usual test command of a workspace, or "".
func Detect(workspace string) string {
	for _, language := range languages {
		for _, p := range language.projects {
			if hasAll(workspace, strings.Fields(p.files)) {
				return p.test
			}
		}
	}
	return ""
}

func hasAll(dir string, names []string) bool {
	for _, name := range names {
		if _, err := os.Stat(filepath.Join(dir, name)); err != nil {
			return false
		}
	}
	return true
}

// languageOf returns the language of a source file. For any other file, it
// returns one of which nothing is known.
func languageOf(name string) *Language {
	for _, language := range languages {
		if slices.Contains(language.extensions, path.Ext(name)) {
			return language
		}
	}
	return &Language{}
}

// IsSource reports whether a path is that of source code, a test's included.
func IsSource(name string) bool { return languageOf(name).extensions != nil }

// SourceExtensions returns the extensions of source files in every language.
func SourceExtensions() []string {
	var all []string
	for _, language := range languages {
		all = append(all, language.extensions...)
	}
	return all
}

// IsInstalled reports whether a path lies in a folder of installed packages.
func IsInstalled(name string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(name), "/"), HoldsPackages)
}

// HoldsPackages reports whether a folder of this name holds installed packages.
func HoldsPackages(folder string) bool {
	return slices.ContainsFunc(languages, func(l *Language) bool { return slices.Contains(l.installedIn, folder) })
}

// allRunners returns the runners of every language.
func allRunners() []runner {
	var all []runner
	for _, language := range languages {
		all = append(all, language.runners...)
	}
	return all
}
