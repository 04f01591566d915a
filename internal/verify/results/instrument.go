package results

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
)

// Instrument returns a command that runs the same tests as argv does in dir, and
// names each of them, with the variables to add to its environment. A command
// that it does not know comes back unchanged.
func Instrument(argv []string, dir string) (instrumented, env []string) {
	// This reaches pytest through any wrapper, and means nothing to other programs.
	env = []string{strings.TrimSpace("PYTEST_ADDOPTS="+os.Getenv("PYTEST_ADDOPTS")) + " -rfExXp"}
	if name := ScriptName(argv); name != "" {
		// Further arguments go to the script's last command, which may be its only one.
		script, _ := shell.Split(Scripts(readPackage(dir))[name])
		own, passed := argv, []string(nil)
		if i := slices.Index(argv, "--"); i >= 0 {
			own, passed = argv[:i], argv[i+1:]
		}
		at, flag := reporter(slices.Concat(script, passed))
		// An option of the package manager may choose another package.
		if flag == "" || at != len(script)+len(passed) || slices.ContainsFunc(own, isOption) {
			return argv, env
		}
		if program(argv[0]) == "npm" && !slices.Contains(argv, "--") {
			return slices.Concat(argv, []string{"--", flag}), env
		}
		return slices.Concat(argv, []string{flag}), env
	}
	if at, flag := reporter(argv); flag != "" {
		return slices.Insert(slices.Clone(argv), at, flag), env
	}
	return argv, env
}

// reporter returns the flag that argv lacks, and where it goes.
func reporter(argv []string) (at int, flag string) {
	has := func(flags ...string) bool {
		return slices.ContainsFunc(argv, func(arg string) bool {
			name, _, _ := strings.Cut(arg, "=")
			return slices.Contains(flags, name)
		})
	}
	end := len(argv)
	for i, word := range argv {
		next := ""
		if i+1 < end {
			next = argv[i+1]
		}
		switch name := program(word); {
		case name == "go" && next == "test" && !has("-json", "--json", "-C"):
			return i + 2, "-json"
		case name == "cargo" && next == "test" && !has("--no-fail-fast"):
			return i + 2, "--no-fail-fast"
		case word == "-m" && next == "unittest" && !has("-v", "--verbose"):
			return end, "-v"
		case name == "jest" && launched(argv[:i]) && !has("--verbose", "--reporters", "--json"):
			return end, "--verbose"
		case name == "vitest" && launched(argv[:i]) && !has("--reporter"):
			return end, "--reporter=verbose"
		}
	}
	return 0, ""
}

// launched reports whether the word after these is a program, not an argument.
func launched(before []string) bool {
	launchers := []string{"npx", "npm", "pnpm", "yarn", "bunx", "exec", "node", "env", "cross-env"}
	return !slices.ContainsFunc(before, func(word string) bool {
		return !slices.Contains(launchers, program(word)) && !isOption(word) && !strings.Contains(word, "=")
	})
}

func program(word string) string {
	name := filepath.Base(word)
	if ext := filepath.Ext(name); slices.Contains([]string{".exe", ".cmd", ".js", ".mjs"}, ext) {
		return strings.TrimSuffix(name, ext)
	}
	return name
}

func isOption(word string) bool { return strings.HasPrefix(word, "-") }

// ScriptName returns the script of package.json that argv runs, or "".
func ScriptName(argv []string) string {
	if len(argv) < 2 || !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, program(argv[0])) {
		return ""
	}
	switch {
	case (argv[1] == "run" || argv[1] == "run-script") && len(argv) > 2:
		return argv[2]
	case argv[1] == "t":
		return "test"
	case strings.HasPrefix(argv[1], "test") && program(argv[0]) != "bun": // whose "test" is a runner
		return argv[1]
	}
	return ""
}

// Scripts returns the scripts in the content of a package.json.
func Scripts(packageJSON string) map[string]string {
	var pkg struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(packageJSON), &pkg) // the package manager reports a broken one
	return pkg.Scripts
}

func readPackage(dir string) string {
	file := filepath.Join(dir, "package.json")
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, _ := text.ReadFile(file, 1<<20)
	return content
}

var testPath = pattern(`(^|/)(tests?|__tests__|__snapshots__|__mocks__|__fixtures__|testdata|test[_-]?(util|helper)s?)/` +
	`|(^|/)(test_[^/]*\.(py|sh|c|cc|cpp|rb)|test-[^/]*\.([cm]?[jt]s|sh)|conftest\.py)$` +
	`|(^|[/._-])test(s|[_-]?(util|helper)s?)?\.(go|py|rs|rb|[cm]?[jt]sx?|(ba)?sh|c|cc|cpp|exs|dart|lua|php|pl)$` +
	`|\.spec\.[cm]?[jt]sx?$|_spec\.rb$|Tests?\.(java|kt|cs|php|swift|scala)$|\.(bats|snap|golden)$`)

// IsTestFile reports whether a path, with slashes, is by convention that of a
// test or of its data.
func IsTestFile(path string) bool { return testPath().MatchString(path) }
