package toolchain

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/shell"
)

var record = flag.Bool("record", false, "run the real test runners, and keep their output in testdata")

// A sample is a command and a small project, then what the real runner wrote: any
// "report:NAME" and its "output". Last is "want", which is what to make of them.
func samples(t testing.TB) map[string]*txtar.Archive {
	files, _ := filepath.Glob("testdata/*.txtar")
	all := map[string]*txtar.Archive{}
	for _, file := range files {
		a, err := txtar.ParseFile(file)
		if err != nil {
			t.Fatal(err)
		}
		all[file] = a
	}
	return all
}

func output(a *txtar.Archive) string { return string(a.Files[len(a.Files)-2].Data) }

func parse(dir, output string) Report {
	p := newParser(dir, io.Discard)
	_, _ = io.WriteString(p, output)
	return p.Report()
}

func describe(r Report) string {
	s := fmt.Sprintf("runner %q, counted %t, ran %d, skipped %d, cut %t\n", r.Runner, r.Counted, r.Ran, r.Skipped, r.Cut)
	for i, names := range [][]string{r.Names(Passed), r.Names(Failed), r.Names(Skipped), slices.Sorted(slices.Values(r.Unbuilt))} {
		for _, name := range names {
			s += []string{"passed", "failed", "skipped", "unbuilt"}[i] + " " + name + "\n"
		}
	}
	return s
}

func TestRealRunners(t *testing.T) {
	for file, a := range samples(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			if *record {
				recordSample(t, a)
				if err := os.WriteFile(file, txtar.Format(a), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want := string(a.Files[len(a.Files)-1].Data)
			for _, out := range []string{output(a), strings.ReplaceAll(output(a), "\n", "\r\n")} {
				if got := describe(replay(t, a, out)); got != want {
					t.Errorf("got:\n%swant:\n%s", got, want)
				}
			}
		})
	}
}

func projectFiles(a *txtar.Archive) []txtar.File {
	files := slices.Clone(a.Files[:len(a.Files)-2])
	return slices.DeleteFunc(files, func(f txtar.File) bool { return strings.HasPrefix(f.Name, "report:") })
}

func unpack(t *testing.T, a *txtar.Archive) (argv []string, dir string) {
	dir = t.TempDir()
	if err := txtar.Write(&txtar.Archive{Files: projectFiles(a)}, dir); err != nil {
		t.Fatal(err)
	}
	return split(t, string(a.Comment)), dir
}

func prepare(t *testing.T, argv []string, at Place) *Run {
	run, err := Prepare(argv, at, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(run.Close)
	return run
}

func finish(t *testing.T, run *Run, out string) Report {
	_, _ = io.WriteString(run, out)
	report, err := run.Report()
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func replay(t *testing.T, a *txtar.Archive, out string) Report {
	argv, dir := unpack(t, a)
	run := prepare(t, argv, Place{Dir: dir, SeenAt: "/project"})
	for _, file := range a.Files {
		if name, ok := strings.CutPrefix(file.Name, "report:"); ok {
			if err := disk.Replace(filepath.Join(run.files.dir, name), file.Data, 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
	return finish(t, run, out)
}

func runForReal(t *testing.T, argv []string, dir string) (*Run, string) {
	run := prepare(t, argv, Place{Dir: dir})
	cmd := exec.Command(run.Argv[0], run.Argv[1:]...)
	cmd.Dir, cmd.Env = dir, slices.Concat(os.Environ(), run.Env, []string{"CI=1"})
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return run, string(out)
}

// recordSample also checks that the runner, narrowed to its first failure, fails it again.
func recordSample(t *testing.T, a *txtar.Archive) {
	argv, dir := unpack(t, a)
	run, out := runForReal(t, argv, dir)
	home, _ := os.UserHomeDir()
	installed := regexp.MustCompile(`[./]*(` + regexp.QuoteMeta(home) + `|/opt|/tmp)/\S*?(node_modules|lib|bin|share)/`)
	properties := regexp.MustCompile(`(?s)<properties>.*?</properties>| hostname="[^"]*"|,"backtrace":\[".*?"\]`)
	anonymous := func(s string) []byte {
		s = properties.ReplaceAllString(strings.ReplaceAll(s, dir, "/project"), "")
		s = regexp.MustCompile(`/[\w/]*helix-report-\d+`).ReplaceAllString(s, "/reports")
		return []byte(installed.ReplaceAllString(s, "/usr/$2/"))
	}
	want := a.Files[len(a.Files)-1]
	a.Files = projectFiles(a)
	if run.files != nil {
		for _, name := range slices.Sorted(maps.Keys(run.files.list())) {
			a.Files = append(a.Files, txtar.File{Name: "report:" + name, Data: anonymous(readProjectFile(run.files.dir, name))})
		}
	}
	whole := finish(t, run, out)
	if len(want.Data) == 0 {
		want.Data = []byte(describe(whole))
	}
	a.Files = append(a.Files, txtar.File{Name: "output", Data: anonymous(out)}, want)

	failed := whole.Names(Failed)
	if narrowed, ok := Narrow(argv, dir, failed[:min(1, len(failed))]); ok {
		run, out := runForReal(t, narrowed, dir)
		part := finish(t, run, out)
		t.Logf("%s ran %d of %d", shell.Join(narrowed), part.Ran, whole.Ran)
		if part.Tests[failed[0]] != Failed {
			t.Errorf("%s did not fail again:\n%s%s", failed[0], describe(part), out)
		}
	}
}

func TestTheLogKeepsFailuresAndDropsPasses(t *testing.T) {
	all := samples(t)
	for name, c := range map[string]struct{ keep, drop []string }{
		"go":       {[]string{"got 1, want 3", "undefined: Gone", "last words"}, []string{"chatter", "TestAdds", `"Action"`}},
		"pytest":   {[]string{"1 != 3", "no database"}, []string{"PASSED", "XFAIL", "%]"}},
		"unittest": {[]string{"1 != 3", `File "test_a.py"`}, []string{"... ok"}},
		"jest":     {[]string{"Expected: 3"}, []string{"✓", "\x1b"}},
		"vitest":   {[]string{"expected 1 to be 3"}, []string{"✓", "\x1b"}},
		"node-tap": {[]string{"1 == 3", "Cannot find module"}, []string{"adds"}},
		"cargo":    {[]string{"left: 1"}, []string{"... ok"}},
		"tap":      {[]string{"not ok 2", "# got 1, want 3"}, []string{"adds"}},
	} {
		var log strings.Builder
		p := newParser("/project", &log)
		_, _ = io.WriteString(p, output(all[filepath.Join("testdata", name+".txtar")]))
		p.Report()
		for _, s := range slices.Concat(c.keep, c.drop) {
			if strings.Contains(log.String(), s) != slices.Contains(c.keep, s) {
				t.Errorf("%s: wrong about %q:\n%s", name, s, &log)
			}
		}
	}
}

func TestTerseOutput(t *testing.T) {
	const empty = ", counted true, ran 0, skipped 0, cut false\n"
	for out, want := range map[string]string{
		"No tests found, exiting with code 0\n":                                         `runner "jest"` + empty,
		"No test files found, exiting with code 0\n":                                    `runner "vitest"` + empty,
		" ✓ a.test.js > sum >  3ms\n ✓ a.test.js > 12ms\n      Tests  2 passed (2)\n":   "passed a.test.js >\npassed a.test.js > sum >\n",
		"?   \tcalc\t[no test files]\n":                                                 `runner "go test"` + empty,
		"?   \tcalc\t[no test files]\nok  \tcalc/b\t0.1s\n":                             "counted false",
		"tests::sum --- FAILED\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n": "failed tests::sum\n",
	} {
		if got := describe(parse("", out)); !strings.Contains(got, want) {
			t.Errorf("%q: got %s, want %s", out, got, want)
		}
	}
}

func TestAPanicCutsOnlyAGoPackageThatFails(t *testing.T) {
	const events = `{"Action":"output","Package":"p","Test":"TestA","Output":"panic: x\n"}
{"Action":"END","Package":"p","Test":"TestA"}
{"Action":"output","Package":"p","Output":"PASS\n"}
{"Action":"END","Package":"p"}
`
	for out, want := range map[string]bool{
		strings.ReplaceAll(events, "END", "pass"):         false,
		strings.ReplaceAll(events, "END", "fail"):         true,
		"panic: x\nok  \tp\t0.1s\n":                       false,
		"--- FAIL: TestA (0s)\npanic: x\nFAIL\tp\t0.1s\n": true,
	} {
		if got := parse("", out); got.Cut != want {
			t.Errorf("%q: got %s", out, describe(got))
		}
	}
}

func TestInstrument(t *testing.T) {
	dir := t.TempDir()
	scripts := `{"scripts": {"test": "cross-env A=1 jest", "test:unit": "vitest run", "all": "jest && eslint .", "go": "go test"}}`
	if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte(scripts), 0o644); err != nil {
		t.Fatal(err)
	}
	for command, want := range map[string]string{
		"go test ./... -args -x":    "go test -json ./... -args -x",
		"go test -json ./...":       "",
		"go vet ./...":              "",
		"cargo test -- --nocapture": "cargo test --no-fail-fast -- --nocapture",
		"python -m unittest a b":    "python -m unittest a b -v",
		"npx jest src":              "npx jest src --verbose",
		"npx vitest --reporter=dot": "",
		"grep -q jest package.json": "",
		"sh jest.sh":                "",
		"./jest.sh":                 "",
		"npm test":                  "npm test -- --verbose",
		"npm t -- src":              "npm t -- src --verbose",
		"npm test -- --verbose":     "",
		"yarn test:unit":            "yarn test:unit --reporter=verbose",
		"pnpm run test:unit":        "pnpm run test:unit --reporter=verbose",
		"npm run all":               "",
		"npm test --workspaces":     "",
		"make test":                 "",
	} {
		argv := strings.Fields(command)
		if want == "" {
			want = command
		}
		if got := prepare(t, argv, Place{Dir: dir}).Argv; strings.Join(got, " ") != want || strings.Join(argv, " ") != command {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestARunnerIsToldWhereToReport(t *testing.T) {
	for _, command := range []string{"mocha", "bun test", "deno test", "rspec", "phpunit"} {
		run := prepare(t, strings.Fields(command), Place{Dir: t.TempDir()})
		if last := run.Argv[len(run.Argv)-1]; !strings.HasSuffix(last, "="+filepath.Join(run.Writable[0], "report")) {
			t.Errorf("%s: got %q", command, run.Argv)
		}
	}
}

func TestDotnetGetsAHomeOnlyForItsFirstUse(t *testing.T) {
	for file, want := range map[string]bool{".dotnet/dotnet": true, ".dotnet/10.0.100.dotnetFirstUseSentinel": false} {
		env := ConfinedEnv([]string{"HOME=" + layOut(t, file)}, "/tmp")
		if slices.Contains(env, "DOTNET_CLI_HOME=/tmp") != want {
			t.Errorf("with %s: got %q", file, env)
		}
	}
}

func TestIsTestFile(t *testing.T) {
	for want, paths := range map[bool]string{
		true:  "a_test.go x/testdata/in.txt test_a.py tests/util.py a.test.tsx a.spec.js __tests__/a.js test.sh FooTest.java a/conftest.py x/testutil/eq.go src/test-utils.tsx a.golden spec/support/a.rb Calc.Tests/Util.cs t/a.sh",
		false: "latest.go contest.py testing/a.go spec/openapi.yaml src/attest.rs Latest.java protests/a.js",
	} {
		for path := range strings.FieldsSeq(paths) {
			if IsTestFile(path) != want {
				t.Errorf("IsTestFile(%q) = %t", path, !want)
			}
		}
	}
}

// However the output is cut into writes, the report is the same and the log is clean.
func FuzzParser(f *testing.F) {
	for _, a := range samples(f) {
		f.Add(output(a), uint8(7))
	}
	f.Add("ok 1 - \x1b[31mred\xff\r50%\n  ---\nnot ok 2", uint8(0))
	f.Fuzz(func(t *testing.T, out string, size uint8) {
		var log strings.Builder
		p := newParser("/project", &log)
		for chunk := range slices.Chunk([]byte(out), int(size)+1) {
			_, _ = p.Write(chunk)
		}
		got := p.Report()
		if want := parse("/project", out); !reflect.DeepEqual(got, want) || got.Ran < 0 || got.Skipped < 0 {
			t.Errorf("got:\n%swant:\n%s", describe(got), describe(want))
		}
		if strings.ContainsAny(log.String()+describe(got), "\x1b\r\x00") {
			t.Errorf("control characters in %q", log.String()+describe(got))
		}
	})
}

func BenchmarkParser(b *testing.B) {
	out := strings.Repeat("2026-01-02 12:00:00 some line that a test logged\n", 20_000)
	b.SetBytes(int64(len(out)))
	for b.Loop() {
		parse("/project", out)
	}
}

func TestDetect(t *testing.T) {
	const scripted = `package.json={"scripts":{"test":"jest"}}`
	for names, want := range map[string]string{
		"README.md": "", "go.mod package.json": "go test ./...", "Cargo.toml": "cargo test", "pyproject.toml": "pytest",
		"pyproject.toml uv.lock": "uv run pytest", "package.json": "npm test", "package.json pnpm-lock.yaml": "pnpm test",

		"go.work=use(\n.\n./a//b\n../c\n)\nreplace\tx=>./b go.mod=m a/go.mod=m b/go.mod=m": "go test ./... ./a/...",

		"setup.py": "pytest", "pytest.ini .venv/bin/pytest": ".venv/bin/python -m pytest", "tox.ini": "pytest", "tox.ini .tox/py/x": "tox -e py",
		"pom.xml " + scripted: "mvn test", "pom.xml mvnw": "sh mvnw test", "settings.gradle.kts": "gradle test", "App.sln " + scripted: "dotnet test",
		"Gemfile spec/a/b_spec.rb": "bundle exec rspec", "Rakefile test/test_a.rb": "rake test", "Gemfile Rakefile test/a.js " + scripted: "npm test",
		"phpunit.xml.dist vendor/bin/phpunit": "vendor/bin/phpunit", "deno.json": "deno test", `deno.json={"tasks":{"test":"x"}}`: "deno task test",
		"bun.lock package.json": "bun test", "bun.lock " + scripted: "bun run test",
		"Makefile=test:\n": "make test", "Makefile=test:=1\n": "", "Makefile=test:\n package.json": "make test", "Makefile=test:\n " + scripted: "npm test",
		"CMakeLists.txt=include(CTest) Makefile=test:\n": "sh -c 'cmake -S . -B build && cmake --build build && ctest --test-dir build'", "CMakeLists.txt": "",
	} {
		if got := Detect(layOut(t, strings.Split(names, " ")...)); got != want {
			t.Errorf("%s: got %q, want %q", names, got, want)
		}
	}
}
