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
	"github.com/helixcoder/helix/internal/toolchain"
)

const (
	configFile   = ".meta/config.json"
	maxFileBytes = 4 << 20
)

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
		if e.track.Name != "" {
			found[e.track.Name] = true
		}
		switch {
		case only != "" && e.track.Name != only:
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
	track     toolchain.Track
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
	e.track = toolchain.TrackOf(stubs[0])
	if e.track.Name == "" {
		return suite.Task{}, fmt.Errorf("the language of %s is not one of the benchmark's six", stubs[0])
	}
	test := cmp.Or(commands.Test, e.track.Test)
	task := suite.Task{
		ID:       e.track.Name + "/" + e.slug,
		Prompt:   e.prompt(stubs),
		Grade:    suite.Grade{Type: suite.Command, Value: test, Files: e.tests(config.Files.Test), RestoreTests: true},
		Gold:     suite.Gold{Files: stubs},
		Test:     test,
		Setup:    cmp.Or(commands.Setup, e.track.Setup),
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
	for _, pattern := range e.track.Protected {
		matches, _ := fs.Glob(folder, pattern)
		listed = append(listed, matches...)
	}
	files := map[string]string{}
	for _, name := range listed {
		files[name] = e.read(name)
		if e.track.Skipped != "" {
			files[name] = regexp.MustCompile(e.track.Skipped).ReplaceAllString(files[name], e.track.Unskipped)
		}
	}
	return files
}

// solution is the patch that puts the reference files in place of the stubs.
func (e *exercise) solution(stubs, examples []string) string {
	if more := e.track.Unlisted; more != "" && e.has(more) && !slices.Contains(examples, more) {
		examples = append(examples, more)
	}
	var patch strings.Builder
	for _, example := range examples {
		// In most tracks, a reference stands for the stub of its kind.
		target := path.Join(path.Dir(stubs[0]), path.Base(example))
		i := slices.IndexFunc(stubs, func(stub string) bool { return path.Ext(stub) == path.Ext(example) })
		if i >= 0 && !e.track.KeepsNames {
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
