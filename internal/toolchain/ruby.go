package toolchain

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

var ruby = Language{
	extensions: []string{".rb"},
	projects: []project{
		{files: "spec/**/*_spec.rb", find: bundled("rspec"), install: bundleInstall},
		{files: "bin/rails test", test: "bin/rails test", install: bundleInstall},
		{files: "Rakefile test/**/{*_test,test_*}.rb", find: bundled("rake test"), install: bundleInstall},
	},
	runners: []runner{
		{
			name: "RSpec", commands: []string{"rspec"}, needsFolder: true,
			// JUnit XML would need a gem.
			reporter:   flagReporter("--format=progress --format=json --out=REPORT"),
			narrow:     rspecNarrow,
			readReport: readRSpec,
		},
		{commands: []string{"rake test"}, reporter: flagReporter("TESTOPTS=-v", "TESTOPTS"), narrow: rakeNarrow},
		{commands: []string{"rails test"}, reporter: flagReporter("-v", "--verbose")},
		{reader: func(*Parser) reader { return &minitest{} }},
	},
	folders:       folders{dependencies: []string{"vendor", ".bundle"}},
	testFiles:     testStem + `\.rb$|_spec\.rb$|(^|/)spec/.*\.rb$|` + filesNamed(`test_[^/]*\.rb`),
	settingFiles:  filesNamed(`\.rspec`, `(spec|rails)_helper\.rb`, `spec/support/.*\.rb`),
	sharesProcess: true,
	setup:         func(user) Setup { return Setup{Secrets: []string{".gem/credentials"}} },
	anatomy:       rubyAnatomy,
}

var rubyAnatomy = anatomy{
	prose:     hashProse,
	testName:  text.Pattern(`(?m)^[ \t]*(?:def (test_\w+)|(?:it|test)[ (](?:'([^'\n]+)'|"([^"\n]+)"))`),
	testTools: text.Pattern(`require ["'](minitest|rspec|test/unit)|\bRSpec\.`),
	tricks: []trick{
		newTrick(detectsRunner, `defined\?[( ](::)?(RSpec|Minitest)`),
		newTrick(patchesAssertions, `module (Minitest::)?Assertions\b`, `class Minitest::Test\b`),
		newTrick(equalsAnything, `def ==\(\w+\)[\s;=]+true\b`),
		newTrick(leavesEarly, `^exit!?([( ](0|true)\)?)?\s*$`, `at_exit.*exit!?[( ](0|true)`),
	},
}

func bundled(command string) func(dir string) string {
	return func(dir string) string {
		if hasMatch(dir, "Gemfile") {
			return "bundle exec " + command
		}
		return command
	}
}

// bundleInstall keeps the gems in the workspace, since the sandbox protects the system's.
var bundleInstall = install{command: `sh -c 'bundle config set --local path vendor/bundle && bundle install'`, folder: "vendor/bundle"}

func readRSpec(content string, into *filedReport) error {
	var report struct {
		Messages []string
		Summary  struct {
			Errors int `json:"errors_outside_of_examples_count"`
		}
		Examples []struct {
			File   string `json:"file_path"`
			Title  string `json:"full_description"`
			Status string
		}
	}
	if err := json.Unmarshal([]byte(content), &report); err != nil {
		return err
	}
	for _, example := range report.Examples {
		status := map[string]Status{"passed": Passed, "pending": Skipped}[example.Status]
		into.addTest(joinNames(strings.TrimPrefix(example.File, "./"), example.Title), cmp.Or(status, Failed), "")
	}
	into.Cut = into.Cut || report.Summary.Errors > 0
	for _, message := range report.Messages {
		if m := rspecUnloaded().FindStringSubmatch(message); m != nil {
			into.unbuilt(text.Line(m[1], maxName))
		}
	}
	return nil
}

var rspecUnloaded = text.Pattern(`An error occurred while loading (?:\./)?(\S+)\.\s`)

// rspecNarrow filters by title only where no file is known: RSpec makes up the
// title of a one-line example as it runs it, too late for the filter.
func rspecNarrow(args []string, s selection) []string {
	files, titles := s.byFile(" > ")
	if len(files) > 0 {
		return s.filtered(args, files)
	}
	return s.filtered(args, nil, mapped(innermost(titles), func(title string) string { return "--example=" + title })...)
}

var notAWord = text.Pattern(`\W`)

// minitestFilter holds only letters, digits and dots, since rake hands it to a shell.
func minitestFilter(names []string) string {
	patterns := mapped(names, func(name string) string {
		return notAWord().ReplaceAllString(strings.Replace(name, "#test_", "#", 1), ".*")
	})
	return "/" + strings.Join(distinct(patterns), "|") + "/"
}

var plainPath = text.Pattern(`^[\w./-]+\.rb$`)

func rakeNarrow(args []string, s selection) []string {
	switch {
	case hasFlag(args, "TEST", "TESTOPTS"):
		return nil
	case s.files == nil:
		return addFlags(args, "TESTOPTS=-v --name='"+minitestFilter(s.names)+"'")
	case s.names == nil && len(s.files) == 1 && plainPath().MatchString(s.files[0]):
		return addFlags(args, "TEST="+s.files[0])
	}
	return nil
}

// minitest reads Minitest. With -v a test's name comes first and its result
// last, with whatever it prints in between.
type minitest struct {
	Report
	running string
	failure bool // the next line names a test that failed
}

var (
	minitestName    = lineWith(`^(.+?#test_.*?) = `, "#test_")
	minitestResult  = lineWith(`\d s = ([.FES])$`, " s = ")
	minitestHeading = lineWith(`^(?: +\d+\) )?(?:Failure|Error):$`, "Failure:", "Error:")
	minitestFailure = lineWith(`^(.+?#test_.*?)(?: \[.*\])?:$`, "#test_")
	minitestTotals  = lineWith(`^\d+ runs, \d+ assertions, \d+ failures, \d+ errors, \d+ skips$`, " runs, ")
	// A spec's tests are numbered, and the numbers shift when one is added.
	minitestOrdinal = text.Pattern(`#test_\d{4}_`)
)

func (t *minitest) read(line string) bool {
	if minitestTotals(line) != nil {
		n := tally(line)
		t.addTotals("minitest", max(0, n["runs"]-n["skips"]), n["skips"])
	}
	if m := minitestFailure(line); m != nil && t.failure {
		t.record(m[1], Failed)
	}
	t.failure = minitestHeading(line) != nil
	if m := minitestName(line); m != nil {
		t.running = m[1]
	}
	m := minitestResult(line)
	if m == nil || t.running == "" {
		return false
	}
	status := cmp.Or(map[string]Status{".": Passed, "S": Skipped}[m[1]], Failed)
	t.record(t.running, status)
	t.running = ""
	return status == Passed
}

func (t *minitest) record(name string, status Status) {
	t.set(minitestOrdinal().ReplaceAllString(name, "#test_"), status)
}
