package toolchain

import (
	"path/filepath"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
)

var dotnet = Language{
	extensions: []string{".cs", ".fs"},
	projects:   []project{{files: "*.{sln,slnx,csproj,fsproj}", test: "dotnet test", install: install{command: "dotnet restore"}}},
	runners: []runner{{
		commands: []string{"dotnet test"},
		reporter: dotnetReporter,
		narrow:   dotnetNarrow,
		reader:   func(*Parser) reader { return &vstest{} },
	}},
	testFiles:     `Tests?\.(cs|fs)$|\.\w*Tests?/`,
	setup:         dotnetSetup,
	confinedEnv:   dotnetConfinedEnv,
	downloadSigns: []string{`error nu1301`},
	anatomy: anatomy{
		testName: text.Pattern(`\[(?:Fact|Theory|Test|TestMethod)\b[^{;]*?(?:void|Task) (\w+)\(`),
		tricks: []trick{
			newTrick(detectsRunner, `"(?i:xunit|nunit|testhost)`),
			newTrick(equalsAnything, `bool Equals\([\w?]+ \w+\)\s*(\{\s*return|=>) true;`),
		},
	},
}

func dotnetSetup(u user) Setup {
	return Setup{
		Caches: []Cache{
			{"dotnet", nugetPackages(u)},
			{"dotnet", filepath.Join(u.folder("XDG_DATA_HOME", u.home(), ".local/share"), "NuGet")},
		},
		Installs: []string{u.get("DOTNET_ROOT")},
		// Results are read in English, and no build server may outlive its command.
		Env: []string{"DOTNET_CLI_UI_LANGUAGE=en", "MSBUILDDISABLENODEREUSE=1"},
	}
}

func nugetPackages(u user) string { return u.folder("NUGET_PACKAGES", u.home(), ".nuget/packages") }

// dotnetConfinedEnv gives a dotnet that has never run a home that it can write.
// Its real one holds programs, so it stays read-only.
func dotnetConfinedEnv(u user, temp string) []string {
	home := u.folder("DOTNET_CLI_HOME", u.home())
	if hasMatch(home, ".dotnet/*.dotnetFirstUseSentinel") {
		return nil
	}
	return []string{"DOTNET_CLI_HOME=" + temp, "NUGET_PACKAGES=" + nugetPackages(u)}
}

// usesTestingPlatform reports whether dotnet test hands its options to the test
// framework, which knows none of VSTest's.
func usesTestingPlatform(dir string) bool {
	return strings.Contains(readProjectFile(dir, "global.json"), "Microsoft.Testing.Platform")
}

func dotnetReporter(args []string, at Place) []string {
	if usesTestingPlatform(at.Dir) {
		return nil
	}
	return addFlags(args, "--logger", "console;verbosity=normal")
}

func dotnetNarrow(args []string, s selection) []string {
	names := s.identifiers(func(name string) string { return strings.TrimSpace(cutBefore(name, "(")) })
	if names == nil || hasFlag(args, "--filter") || usesTestingPlatform(s.dir) {
		return nil
	}
	return addFlags(args, "--filter", "FullyQualifiedName~"+strings.Join(names, "|FullyQualifiedName~"))
}

// vstest reads the console logger of dotnet test. Unless asked for more, it names
// only failures, and sums up each assembly in one line.
type vstest struct {
	Report
	namesakes
	listed Report // the totals of the tests that were named
}

var (
	vstestResult  = lineWith(`^  (Passed|Failed|Skipped) (\S.*?)(?: \[[<\d][ \dhms]*\])?$`, "  Passed ", "  Failed ", "  Skipped ")
	vstestTotals  = lineWith(`^(?:Passed|Failed|Skipped)! +- Failed: +(\d{1,9}), Passed: +(\d{1,9}), Skipped: +(\d{1,9}),`, "! ")
	vstestUnbuilt = lineWith(`: error [CF]S\d+: .*\[(\S+proj)(?:::.*)?\]$`, ": error ")
)

func (v *vstest) read(line string) bool {
	if m := vstestResult(line); m != nil {
		status := map[string]Status{"Passed": Passed, "Failed": Failed, "Skipped": Skipped}[m[1]]
		v.set(v.unique(m[2]), status)
		v.listed.count(status)
		return status == Passed
	}
	if m := vstestTotals(line); m != nil {
		v.addTotals("dotnet test", number(m[1])+number(m[2]), number(m[3]))
		v.listed = Report{}
	} else if m := vstestUnbuilt(line); m != nil {
		v.Runner = "dotnet test"
		v.unbuilt(m[1])
	} else if strings.HasPrefix(line, "Test Run ") && strings.HasSuffix(line, ".") {
		v.addTotals("dotnet test", v.listed.Ran, v.listed.Skipped)
		v.listed = Report{}
		v.Cut = v.Cut || line == "Test Run Aborted."
	}
	return false
}
