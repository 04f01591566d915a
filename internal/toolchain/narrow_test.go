package toolchain

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/shell"
)

// layOut makes a folder with the given files, each empty or holding what follows "=".
func layOut(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for _, file := range files {
		name, content, _ := strings.Cut(file, "=")
		if err := disk.Replace(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func split(t testing.TB, command string) []string {
	argv, err := shell.Split(command)
	if err != nil {
		t.Fatal(err)
	}
	return argv
}

var narrowingFiles = []string{
	"pkg/a.go", "pkg/a_test.go=func TestA(t *testing.T) {}\nfunc helper() {}\nfunc TestB(t *testing.T) {}", "data.json=1",
	"tests/test_a.py", "tests/test_b.py", "tests/api.rs", "src/sum.rs", "src/lib.rs", "app/[id]/a.test.js", "a.test.js", "-v", "@list",
	"spec/a_spec.rb", "test/a_test.rb", "src/CalcTest.java",
	`package.json={"scripts": {"test": "xo && vitest run src", "both": "jest && tsd", "down": "cd sub && jest"}}`,
}

// Each is a command, its tests with ";" between, and the narrowed command, if there is one.
var narrowings = [][3]string{
	{"go test -race ./...", "example.com/m.v2/pkg.TestA/sub.case;example.com/m.TestB", "go test -race '-run=^(TestA|TestB)$' example.com/m example.com/m.v2/pkg"},
	{"go test ./...", "TestA", "go test ./... '-run=^(TestA)$'"},
	{"go test ./...", "pkg/a_test.go", "go test '-run=^(TestA|TestB)$' ./pkg"},
	{"go test -tags pkg ./...", "pkg/a.go;m.TestC", "go test -tags pkg ./pkg m"},
	{"go test ./...", "pkg;example.com/unbuilt", "go test ./pkg/... example.com/unbuilt"},
	{"go test ./...", "data.json", ""},
	{"go test ./...", "-exec=sh", ""},
	{"go test -run Short ./...", "TestA", ""},
	{"cargo test", "calc::sum::adds #2;calc::src/lib.rs - add", "cargo test -- src/lib.rs sum::adds"},
	{"cargo test -- --nocapture", "src/sum.rs", "cargo test -- --nocapture sum"},
	{"cargo test", "tests/api.rs", "cargo test --test=api"},
	{"cargo test", "src/lib.rs", ""},
	{"cargo test", "calc::--logfile=x", ""},
	{"uv run pytest -q tests", "tests/test_a.py::T::test_x[a::b]", "uv run pytest -q -k test_x ./tests/test_a.py"},
	{"python -m pytest --ignore tests", "tests/test_b.py;tests/test_a.py::test_x", "python -m pytest --ignore tests ./tests/test_a.py ./tests/test_b.py"},
	{"pytest tests", "test_x;test_y", "pytest tests -k 'test_x or test_y'"},
	{"pytest", "@list;./-v", "pytest ./-v ./@list"},
	{"python -m unittest discover", "a.T.test_x;tests/test_b.py", "python -m unittest discover -k a.T.test_x -k test_b"},
	{"npx jest", "app/[id]/a.test.js > sum > 1 + 1", `npx jest '--testNamePattern=1 \+ 1' './app/\[id\]/a\.test\.js'`},
	{"npm test", "a.test.js > adds", "npm test -- --testNamePattern=adds ./a.test.js"},
	{"npm run both", "adds", ""},
	{"npm run down", "adds", ""},
	{"node --test a.test.js", "sum > adds", "node --test '--test-name-pattern=adds|sum' a.test.js"},
	{"npx mocha", "sum > adds", "npx mocha --grep=adds"},
	{"npx ava", "!adds", "npx ava '--match=*!adds*'"},
	{"bun test", "a.test.js > adds", "bun test --test-name-pattern=adds ./a.test.js"},
	{"deno test -A", "a.test.js > sum > step", "deno test -A '--filter=/step|sum/' ./a.test.js"},
	{"./mvnw test", "a.SumTest$In > adds;src/CalcTest.java;zero", "./mvnw test '-Dtest=CalcTest*,a.SumTest*,*#zero*' -Dsurefire.failIfNoSpecifiedTests=false -DfailIfNoTests=false"},
	{"mvn test", "module calc", ""},
	{"sh gradlew test check", "a.SumTest > adds()", "sh gradlew test '--tests=*a.SumTest*' check"},
	{"sh -c 'make && ctest'", "it's a.b", `sh -c "make && ctest -R '(it'\''s a\\.b)'"`},
	{"bundle exec rspec spec", "spec/a_spec.rb > Sum adds", "bundle exec rspec ./spec/a_spec.rb"},
	{"rake test", "Sum#test_it's $(x)", `rake test "TESTOPTS=-v --name='/Sum.*it.*s.*.*.*x.*/'"`},
	{"vendor/bin/phpunit", `App.SumTest > testAdds with data set "x"`, "vendor/bin/phpunit --filter=/testAdds/"},
	{"dotnet test", "A.SumTests.Adds(n: 1);Zero", "dotnet test --filter 'FullyQualifiedName~A.SumTests.Adds|FullyQualifiedName~Zero'"},
	{"make test", "adds", ""},
}

func TestNarrow(t *testing.T) {
	dir := layOut(t, narrowingFiles...)
	for _, c := range narrowings {
		argv := split(t, c[0])
		got, ok := Narrow(argv, dir, strings.Split(c[1], ";"))
		want := argv
		if c[2] != "" {
			want = split(t, c[2])
		}
		if ok != (c[2] != "") || !slices.Equal(got, want) || !slices.Equal(argv, split(t, c[0])) {
			t.Errorf("%s, to %s: got %s", c[0], c[1], shell.Join(got))
		}
	}
}

// Whatever a test is called, each word that is added is a flag of ours or no flag at all.
func FuzzNarrow(f *testing.F) {
	dir := layOut(f, narrowingFiles...)
	ours := strings.Fields(`-- -run --test -k --testNamePattern --test-name-pattern --grep --match --filter -Dtest
		-Dsurefire.failIfNoSpecifiedTests -DfailIfNoTests --tests -R --example --name`)
	for _, c := range narrowings {
		f.Add(c[1])
	}
	f.Add("a::-x;a > --x;a › -x;a.test.js > @x")
	f.Fuzz(func(t *testing.T, tests string) {
		for _, c := range narrowings {
			argv := split(t, c[0])
			got, _ := Narrow(argv, dir, strings.Split(tests, ";"))
			if argv[0] == "sh" && argv[1] == "-c" {
				got = split(t, strings.TrimPrefix(got[2], "make && "))
			}
			for _, word := range got {
				if !slices.Contains(argv, word) && strings.IndexAny(word, "-@") == 0 && !slices.Contains(ours, cutBefore(word, "=")) {
					t.Errorf("%s, to %q: got %q", c[0], tests, got)
				}
			}
		}
	})
}
