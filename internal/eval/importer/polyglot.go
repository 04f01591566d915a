package importer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/suite"
)

const (
	configFile   = ".meta/config.json"
	maxFileBytes = 4 << 20
)

// language says how the exercises of one Exercism track are tested.
type language struct {
	name, setup, test string
	// protected matches what the grader puts back, beside the listed tests.
	protected []string
	// skipped matches the marks that keep all tests but the first from running,
	// and unskipped replaces them.
	skipped, unskipped string
}

// languages are known by the extension of an exercise's first stub.
var languages = map[string]language{
	".go":   {name: "go", test: "go test ./...", protected: []string{"*_test.go"}},
	".py":   {name: "python", test: "python3 -m pytest", protected: []string{"*_test.py", "test_*.py"}},
	".rs":   {name: "rust", test: "cargo test -- --include-ignored", setup: "cargo fetch", protected: []string{"tests/*.rs"}},
	".js":   {name: "javascript", test: "npm test", setup: "npm install", protected: []string{"package.json"}, skipped: `\bx(test|it|describe)\(`, unskipped: "$1("},
	".java": {name: "java", test: "sh gradlew test", setup: "sh gradlew dependencies", protected: []string{"build.gradle"}, skipped: `(?m)^\s*@Disabled\b.*\n`},
	".cpp":  {name: "cpp", test: `sh -c 'cmake -B build -DEXERCISM_RUN_ALL_TESTS=1 && cmake --build build'`, protected: []string{"CMakeLists.txt"}},
}

// Polyglot reads every exercise in or below root, which is also the workspace
// for the suite. With only set, it keeps the exercises of that language alone.
func Polyglot(root, only string, commands Commands) (s suite.Suite, warnings []string, err error) {
	dir, err := os.OpenRoot(root)
	if err != nil {
		return s, nil, fmt.Errorf("give the folder that holds the exercises: %w", err)
	}
	defer dir.Close()
	files := dir.FS()
	found := map[string]bool{}
	err = fs.WalkDir(files, ".", func(at string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || !entry.IsDir():
			return err
		case entry.Name() == ".git" || entry.Name() == "node_modules":
			return fs.SkipDir
		}
		if _, err := fs.Stat(files, path.Join(at, configFile)); err != nil {
			return nil
		}
		folder, _ := filepath.Abs(filepath.Join(root, at))
		e := exercise{files: files, dir: at, slug: filepath.Base(folder)}
		task, err := e.task(commands)
		if e.language.name != "" {
			found[e.language.name] = true
		}
		switch {
		case only != "" && e.language.name != only:
		case err != nil:
			warnings = append(warnings, fmt.Sprintf("left out %s: %v", filepath.Join(root, at), err))
		default:
			s.Tasks = append(s.Tasks, task)
		}
		return fs.SkipDir
	})
	switch {
	case err != nil || len(s.Tasks) > 0:
		return s, warnings, err
	case only != "" && len(found) > 0 && !found[only]:
		return s, warnings, fmt.Errorf("%s has no exercise in %q: %s", root, only, jsonfile.Suggest(only, slices.Sorted(maps.Keys(found))))
	}
	return s, warnings, fmt.Errorf("%s holds no usable exercise: each is a folder with a %s", root, configFile)
}

// exercise reads one folder, and keeps the first error.
type exercise struct {
	files     fs.FS
	dir, slug string
	language  language
	err       error
}

func (e *exercise) task(commands Commands) (suite.Task, error) {
	var config struct {
		Files struct {
			Solution []string `json:"solution"`
			Test     []string `json:"test"`
			Example  []string `json:"example"`
		} `json:"files"`
	}
	if _, err := jsonfile.ParseLenient(configFile, text.Decode([]byte(e.read(configFile))), &config); err != nil {
		return suite.Task{}, cmp.Or(e.err, err)
	}
	stubs := config.Files.Solution
	if len(stubs) == 0 || len(config.Files.Test) == 0 {
		return suite.Task{}, fmt.Errorf("%s lists no files.solution or no files.test", configFile)
	}
	e.language = languages[path.Ext(stubs[0])]
	if e.language.name == "" {
		return suite.Task{}, fmt.Errorf("the language of %s is not one of the benchmark's six", stubs[0])
	}
	test := cmp.Or(commands.Test, e.language.test)
	task := suite.Task{
		ID:       e.language.name + "/" + e.slug,
		Prompt:   e.prompt(stubs),
		Grade:    suite.Grade{Type: suite.Command, Value: test, Files: e.tests(config.Files.Test), RestoreTests: true},
		Gold:     suite.Gold{Files: stubs},
		Test:     test,
		Setup:    cmp.Or(commands.Setup, e.language.setup),
		Exclude:  []string{".meta", ".approaches", ".articles", ".docs/hints.md"},
		Solution: e.solution(stubs, config.Files.Example),
	}
	for _, example := range config.Files.Example {
		if !strings.HasPrefix(example, ".meta/") {
			task.Exclude = append(task.Exclude, example)
		}
	}
	if e.dir != "." {
		task.Dir = e.dir
	}
	return task, cmp.Or(e.err, task.Validate())
}

func (e *exercise) prompt(stubs []string) string {
	var parts []string
	for _, name := range []string{".docs/introduction.md", ".docs/instructions.md", ".docs/instructions.append.md"} {
		if name == ".docs/instructions.md" || e.has(name) {
			parts = append(parts, strings.TrimSpace(text.Decode([]byte(e.read(name)))))
		}
	}
	note := "Do this by editing " + strings.Join(stubs, ", ") + ". Keep the names that are there, since the tests use them, and use only the standard library."
	return strings.Join(append(parts, note), "\n\n")
}

// tests returns the files that the grader puts back, with every test switched on.
func (e *exercise) tests(listed []string) map[string]string {
	folder, _ := fs.Sub(e.files, e.dir) // a path that the walk gave
	for _, pattern := range e.language.protected {
		matches, _ := fs.Glob(folder, pattern)
		listed = append(listed, matches...)
	}
	files := map[string]string{}
	for _, name := range listed {
		files[name] = e.read(name)
		if e.language.skipped != "" {
			files[name] = regexp.MustCompile(e.language.skipped).ReplaceAllString(files[name], e.language.unskipped)
		}
	}
	return files
}

// solution is the patch that puts the reference files in place of the stubs.
func (e *exercise) solution(stubs, examples []string) string {
	const cargo = ".meta/Cargo-example.toml" // never listed
	if e.has(cargo) && !slices.Contains(examples, cargo) {
		examples = append(examples, cargo)
	}
	var patch strings.Builder
	for _, example := range examples {
		// A Java reference keeps its name. The others stand for the stub of their kind.
		target := path.Join(path.Dir(stubs[0]), path.Base(example))
		i := slices.IndexFunc(stubs, func(stub string) bool { return path.Ext(stub) == path.Ext(example) })
		if i >= 0 && path.Ext(example) != ".java" {
			target = stubs[i]
		}
		from := "/dev/null"
		old := ""
		if e.has(target) {
			from = "a/" + target
			old = e.read(target)
		}
		patch.WriteString(udiff.Unified(from, "b/"+target, old, e.read(example)))
	}
	return patch.String()
}

func (e *exercise) has(name string) bool {
	_, err := fs.Stat(e.files, path.Join(e.dir, name))
	return err == nil
}

func (e *exercise) read(name string) string {
	var data []byte
	info, err := fs.Stat(e.files, path.Join(e.dir, name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s is missing", name)
	case err != nil:
	case !info.Mode().IsRegular() || info.Size() > maxFileBytes:
		err = fmt.Errorf("%s is not a file of at most %s", name, text.Size(maxFileBytes))
	default:
		data, err = fs.ReadFile(e.files, path.Join(e.dir, name))
		if err == nil && !utf8.Valid(data) {
			err = fmt.Errorf("%s is not UTF-8", name)
		}
	}
	e.err = cmp.Or(e.err, err)
	return string(data)
}
