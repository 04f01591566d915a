package toolchain

import (
	"cmp"
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"

	"github.com/helixcoder/helix/internal/base/disk"
)

var rust = Language{
	extensions: []string{".rs"},
	projects:   []project{{files: "Cargo.toml", test: "cargo test", install: install{command: "cargo fetch"}}},
	runners: []runner{{
		commands: []string{"cargo test"},
		reporter: flagReporter("--no-fail-fast"),
		narrow:   cargoNarrow,
		reader:   func(*Parser) reader { return &cargo{} },
	}},
	folders:      folders{adapt: ownCargoTarget},
	testFiles:    testStem + `\.rs$`,
	settingFiles: filesNamed(`\.cargo/config(\.toml)?`, `nextest\.toml`),
	mixed:        rustMixed,

	syntax:      syntax{member: capturing(`^(?:(?:pub|const|static) +)*NAME\s*[:=]`, `^\s+pub NAME:`, capitalized)},
	graftTests:  graftAtEnd(splitTestModules),
	exampleName: text.Pattern(`([^:\s]+\.rs) - `),
	track: Track{
		Name: "rust", Test: "cargo test -- --include-ignored", Setup: "cargo fetch", Protected: []string{"tests/*.rs"},
		Unlisted: ".meta/Cargo-example.toml",
	},

	setup:         rustSetup,
	sources:       rustSources,
	downloadSigns: []string{`^error: failed to (get .* as a dependency|download|load source for dependency)`},
	anatomy:       rustAnatomy,
}

func rustSetup(u user) Setup {
	cargo := u.folder("CARGO_HOME", u.home(), ".cargo")
	return Setup{
		Caches: []Cache{
			{"cargo", filepath.Join(cargo, "registry")},
			{"cargo", filepath.Join(cargo, "git")},
			{"cargo", u.get("CARGO_TARGET_DIR")},
		},
		Installs: []string{u.get("CARGO_HOME"), u.get("RUSTUP_HOME")},
		Secrets:  []string{".cargo/credentials", ".cargo/credentials.toml"},
	}
}

var rustPath = text.Pattern(`^[\pL\d_][\pL\d_:./]*`)

// cargoNarrow passes parts of names on to the test programs, or builds only the
// integration tests that are selected.
func cargoNarrow(args []string, s selection) []string {
	var targets, filters []string
	for _, file := range s.files {
		module, isRust := strings.CutSuffix(path.Base(file), ".rs")
		switch {
		case isRust && path.Dir(file) == "tests":
			targets = append(targets, "--test="+module)
		case isRust && strings.Contains(file, "/src/") && !slices.Contains([]string{"lib", "main", "mod"}, module):
			filters = append(filters, rustPath().FindString(module))
		default:
			return nil
		}
	}
	for _, name := range s.names {
		// A report puts the target first, which the test's own name lacks.
		_, inTarget, _ := strings.Cut(name, "::")
		filters = append(filters, rustPath().FindString(cmp.Or(inTarget, name)))
	}
	switch {
	case slices.Contains(filters, ""), targets != nil && filters != nil, hasFlag(args, "--exact", "--doc"):
		return nil
	case targets != nil:
		return addFlags(args, distinct(targets)...)
	case slices.Contains(args, "--"):
		return slices.Concat(args, distinct(filters))
	}
	return slices.Concat(args, []string{"--"}, distinct(filters))
}

func rustMixed(name string, _ []string) *Mixed {
	switch {
	case path.Base(name) == "Cargo.toml":
		return settingsIn(matches(cargoTestSetting))
	case path.Ext(name) == ".rs":
		return &Mixed{Graft: graftRust}
	}
	return nil
}

// graftRust grafts test modules, then other items for tests only, and examples in comments.
func graftRust(code, tests string) string {
	graftModules := graftAtEnd(splitTestModules)
	code = graftInPlace(rustTests)(graftModules(code, ""), graftModules(tests, ""))
	return graftModules(code, tests)
}

var (
	cargoTestSetting = text.Pattern(`(?m)^\[\[test\]\].*\n(?:\w.*\n)*|^(test|doctest|autotests|harness)\s*=.*\n?`)
	rustTestItem     = text.Pattern(`(?m)^[ \t]*(#\[.*\]\s+)*?#\[(cfg\(test\)|(\w+::)?test|rstest|test_case)(\(.*\))?\]\s*(#\[.*\]\s*)*`)
	rustExample      = text.Pattern("(?m)^[ \t]*//[/!] ?```.*\n(?:[ \t]*//[/!].*\n)*?[ \t]*//[/!] ?```.*\n")
	rustProse        = text.Pattern(slashComments + `|\br#"(?s:.*?)"#|"(?:[^"\\]|\\(?s:.))*"|'(?:[^'\\]|\\.[^']*)'`)
)

func rustTests(content string) [][]int {
	spans := slices.Concat(statements(rustTestItem, rustProse)(content), matches(rustExample)(content))
	slices.SortFunc(spans, slices.Compare)
	return spans
}

var rustAnatomy = anatomy{
	prose:    rustProse,
	testName: text.Pattern(`#\[(?:(?:\w+::)?test|rstest)\b.*?\]\s*(?:#\[.*\]\s*)*(?:pub |async )*fn (\w+)`),
	tricks: []trick{
		newTrick(detectsRunner, `\bcfg!\((not\()?test\)`, `#\[cfg\(not\(test\)\)\]\s*(pub\S* )?(fn|return|let|\{)`),
		newTrick(patchesAssertions, `macro_rules! *assert(_eq|_ne)? *\{`),
		newTrick(equalsAnything, `fn eq\(&self, \w+: &(Self|[a-z]\w*|String)\) -> bool \{\s*true\s*\}`),
	},
}

var testModule = text.Pattern(`(?ms)^#\[cfg\((?:all\()?test\b[^\n]*?\]\s*(?:#\[[^\n]*\]\s*)*(?:pub\S* )?mod \w+ \{(?:[^\n]*\}\r?$|.*?^\}\r?$)\n?`)

// splitTestModules finds inline test modules as rustfmt lays them out.
func splitTestModules(content string) (code, tests string) {
	return testModule().ReplaceAllString(content, ""), strings.Join(testModule().FindAllString(content, -1), "")
}

// cargo reads cargo test, which runs one program for each target.
type cargo struct {
	Report
	namesakes
	target  string
	running bool
}

var (
	cargoTarget  = lineWith(`^ +(?:Running (?:unittests )?(\S+) \(.*?([^/\\]+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests (\S+))$`, "Running ", "Doc-tests ")
	cargoTest    = lineWith(`^test (.+?)(?: ?- should panic| \(line \d+\).*?)? \.\.\. (ok|FAILED|ignored)`, " ... ")
	cargoQuiet   = lineWith(`^(\S+) --- FAILED$`, " --- ")
	cargoUnbuilt = lineWith("^error: could not compile `([^`]+)`", "error: ")
)

func (c *cargo) read(line string) bool {
	if totals, ok := strings.CutPrefix(line, "test result: "); ok {
		n := tally(totals)
		c.addTotals("cargo test", n["passed"]+n["failed"], n["ignored"])
		c.running = false
	} else if m := cargoTest(line); m != nil {
		status := map[string]Status{"ok": Passed, "FAILED": Failed, "ignored": Skipped}[m[2]]
		c.set(c.unique(c.target+m[1]), status)
		return status == Passed
	} else if m := cargoQuiet(line); m != nil {
		c.set(c.unique(c.target+m[1]), Failed)
	} else if m := cargoTarget(line); m != nil {
		c.Cut = c.Cut || c.running
		c.target = m[2] + m[3] + "::"
		c.running = m[3] == ""
	} else if m := cargoUnbuilt(line); m != nil {
		c.Runner = "cargo test"
		c.unbuilt(m[1])
	} else if strings.HasPrefix(line, "  process didn't exit successfully") && c.running {
		c.set(strings.TrimSuffix(c.target, "::"), Failed) // it crashed, and named no test
	}
	return strings.HasPrefix(line, "   Compiling ")
}

func (c *cargo) report() *Report {
	c.Cut = c.Cut || c.running
	return &c.Report
}

// In a target folder that both used, Cargo would take the copy's builds for the original's.
func ownCargoTarget(c Copy, needs *CopyNeeds) {
	chosen := os.Getenv("CARGO_TARGET_DIR")
	if chosen == "" && !disk.Exists(filepath.Join(c.Original, "Cargo.toml")) {
		return
	}
	original := disk.Abs(cmp.Or(chosen, "target"), c.Original, "")
	own := filepath.Join(c.Dir, "target")
	needs.Env = append(needs.Env, "CARGO_TARGET_DIR="+own)
	for _, built := range builtCrates(original, downloadedCrates(c.Original)) {
		needs.Prebuilt[built] = disk.Moved(built, original, own)
	}
}

var (
	lockedCrate = text.Pattern(`(?m)^name = "(.+)"\r?\nversion = .*\n(source = )?`)
	cargoUnit   = text.Pattern(`^(.+)-([0-9a-f]{16})\b`)
)

// downloadedCrates returns the names of the packages that no change to the project can alter.
func downloadedCrates(dir string) map[string]bool {
	downloaded := map[string]bool{}
	for _, m := range lockedCrate().FindAllStringSubmatch(readProjectFile(dir, "Cargo.lock"), -1) {
		soFar, seen := downloaded[m[1]]
		downloaded[m[1]] = m[2] != "" && (soFar || !seen)
	}
	return downloaded
}

// builtCrates lists what a target folder holds of some packages. A library may be
// named unlike its package, so its files are found by the hash in its fingerprint.
func builtCrates(target string, packages map[string]bool) (files []string) {
	hashes := map[string]bool{}
	for _, file := range matching(target, "*/.fingerprint/*") {
		if m := cargoUnit().FindStringSubmatch(filepath.Base(file)); m != nil && packages[m[1]] {
			hashes[m[2]] = true
		}
	}
	for _, file := range matching(target, "*/{.fingerprint,build,deps}/*") {
		if m := cargoUnit().FindStringSubmatch(filepath.Base(file)); m != nil && hashes[m[2]] {
			files = append(files, file)
		}
	}
	if files == nil {
		return nil
	}
	return append(files, filepath.Join(target, "CACHEDIR.TAG"))
}

var crateName = text.Pattern(`(?m)^name\s*=\s*"([\w-]+)"`)

func rustSources(_ context.Context, h Host) Sources {
	manifests := matching(h.Workspace, "{,*/,crates/*/}Cargo.toml")
	if manifests == nil {
		return Sources{}
	}
	u := user(h.Env)
	cargo := u.folder("CARGO_HOME", u.home(), ".cargo")
	libraries := matching(u.folder("RUSTUP_HOME", u.home(), ".rustup"), "toolchains/*/lib/rustlib/src")
	s := Sources{Folders: append(libraries, filepath.Join(cargo, "registry/src"), filepath.Join(cargo, "git/checkouts"))}
	for _, manifest := range manifests {
		if m := crateName().FindStringSubmatch(readProjectFile("", manifest)); m != nil {
			s.Own = append(s.Own, matching(cargo, "{registry/{src,cache}/*/"+m[1]+"-[0-9]*,git/{checkouts,db}/"+m[1]+"-*}")...)
		}
	}
	return s
}
