// Package toolchain holds what Helix knows of each language: how its tests are
// found, run and read, and where its tools keep their files. A language is one
// file with a [Language] value, and one line in [languages].
//
// Results are read from a command's output, so a runner behind make or a package
// script is read too, or else from its report files. Start at [Prepare].
package toolchain

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/helixcoder/helix/internal/base/text"
)

// languages is in the order in which a test command is detected. A package.json
// or a makefile often only serves a project in another language, so they are late.
var languages = []*Language{
	&golang,
	&rust,
	&python,
	&jvm,
	&dotnet,
	&ruby,
	&php,
	&javascript,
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
	// folders are what its tools make inside a workspace.
	folders folders
	// programs is a glob of the folders in a workspace that hold its packages' programs.
	programs string
	// sources finds the source of a workspace's dependencies, if it uses the language.
	sources func(context.Context, Host) Sources
	// parse checks the syntax of one of its files. It returns nil where it cannot tell.
	parse func(ctx context.Context, h Host, name, content string) *syntaxError
	// setup says what its tools need outside a workspace.
	setup func(user) Setup
	// confinedEnv is for [ConfinedEnv].
	confinedEnv func(u user, temp string) []string
	// downloadSigns are for [DownloadSigns].
	downloadSigns []string

	// syntax finds the names that a mined task's prompt must give.
	syntax syntax
	// exampleName matches the name of a test that is an example in a comment, and captures its file.
	exampleName func() *regexp.Regexp
	// graftTests gives code the inline tests of another version. It is nil if tests have files of their own.
	graftTests func(code, tests string) string
	// track is its track on Exercism.
	track Track
}

// project is a kind of workspace.
type project struct {
	files string // globs, separated by spaces, that must all match
	test  string // the usual test command
	// find works the command out where it depends on more. With "", the project does not fit.
	find func(dir string) string
	// install fetches its dependencies.
	install install
}

// runner is a program that runs tests.
type runner struct {
	// commands are the one or two words that start it.
	commands []string
	// reporter returns the arguments with which it names every test, or nil to keep args.
	reporter func(args []string, at Place) []string
	// env returns variables that do the same, through any wrapper.
	env func(Place) []string
	// reader follows its output.
	reader func(*Parser) reader
	// narrow returns the arguments with which it runs at least a selection, or nil.
	narrow func(args []string, s selection) []string

	// The rest is for a runner whose results are read from files.
	name        string
	reports     string // a glob of those that it writes in the workspace unasked
	needsFolder bool   // reporter uses the Place's folder
	terse       bool   // only the files say why a test failed
	// readReport reads a file that is not JUnit XML.
	readReport func(content string, into *filedReport) error
}

// Detect returns the usual test command of a workspace, or "".
func Detect(workspace string) string {
	_, test := detectProject(workspace)
	return test
}

func detectProject(workspace string) (_ project, test string) {
	for _, language := range languages {
		for _, p := range language.projects {
			if test := p.commandIn(workspace); test != "" {
				return p, test
			}
		}
	}
	return project{}, ""
}

func (p project) commandIn(dir string) string {
	for glob := range strings.FieldsSeq(p.files) {
		if !hasMatch(dir, glob) {
			return ""
		}
	}
	if p.find != nil {
		return p.find(dir)
	}
	return p.test
}

// hasMatch reports whether a glob matches anything below dir.
func hasMatch(dir, glob string) bool {
	found, _ := doublestar.Glob(os.DirFS(dir), glob, doublestar.WithNoFollow())
	return len(found) > 0
}

// readProjectFile returns the text of a small file, or "".
func readProjectFile(dir, name string) string {
	file := filepath.Join(dir, name)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := text.ReadFile(file, 1<<20)
	return content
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
