// Package importer turns public benchmarks into suites.
package importer

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/suite"
)

// Commands are the user's choices for every imported task. Either may be empty.
type Commands struct {
	Test, Setup string
}

// instance is a SWE-bench record. Keys match in either case, as some derived
// sets need.
type instance struct {
	Repo       string   `json:"repo"`
	ID         string   `json:"instance_id"`
	Base       string   `json:"base_commit"`
	Problem    string   `json:"problem_statement"`
	Patch      string   `json:"patch"`
	TestPatch  string   `json:"test_patch"`
	FailToPass testList `json:"FAIL_TO_PASS"`
	PassToPass testList `json:"PASS_TO_PASS"`
}

// testList is an array of test names, or a string that holds such an array.
type testList []string

func (l *testList) UnmarshalJSON(data []byte) error {
	var inner string
	if json.Unmarshal(data, &inner) == nil {
		data = []byte(cmp.Or(inner, "[]"))
	}
	if json.Unmarshal(data, (*[]string)(l)) != nil {
		return errors.New("FAIL_TO_PASS and PASS_TO_PASS must be lists of test names")
	}
	return nil
}

// SWEBench reads instances, one to a line or as one array. With repo set, it
// keeps those of that repository alone.
func SWEBench(path, repo string, commands Commands) (suite.Suite, []string, error) {
	content, err := text.ReadFile(path, suite.MaxBytes)
	if err != nil {
		return suite.Suite{}, nil, err
	}
	return parseSWEBench(path, content, repo, commands)
}

func parseSWEBench(name, content, repo string, commands Commands) (s suite.Suite, warnings []string, err error) {
	var repos []string
	seen := map[string]bool{}
	err = eachRecord(name, content, func(record []byte) error {
		var in instance
		if err := json.Unmarshal(record, &in); err != nil {
			return explain(err)
		}
		if !slices.Contains(repos, in.Repo) {
			repos = append(repos, in.Repo)
		}
		if repo != "" && in.Repo != repo {
			return nil
		}
		if seen[in.ID] {
			return fmt.Errorf("the instance %q appears twice", in.ID)
		}
		seen[in.ID] = true
		task, err := in.task(commands)
		s.Tasks = append(s.Tasks, task)
		return err
	})
	switch {
	case err != nil:
		return suite.Suite{}, nil, err
	case len(repos) == 0:
		return s, nil, fmt.Errorf("%s holds no instance", name)
	case len(s.Tasks) == 0:
		return s, nil, fmt.Errorf("%s has no instance of %s, only of %s", name, repo, text.List(repos, 15))
	case repo == "" && len(repos) > 1:
		warnings = append(warnings, "an eval has one workspace, and these instances are of several repositories: choose one of "+text.List(repos, 15)+" with --repo")
	}
	return s, warnings, nil
}

// eachRecord visits the elements of an array, or else the lines that are not blank.
func eachRecord(name, content string, visit func([]byte) error) error {
	if strings.HasPrefix(strings.TrimSpace(content), "[") {
		var records []json.RawMessage
		if err := json.Unmarshal([]byte(content), &records); err != nil {
			return fmt.Errorf("%s: %w", name, explain(err))
		}
		for i, record := range records {
			if err := visit(record); err != nil {
				return fmt.Errorf("%s: instance %d: %w", name, i+1, err)
			}
		}
		return nil
	}
	number := 0
	for line := range strings.Lines(content) {
		number++
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		if err := visit([]byte(line)); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	return nil
}

func explain(err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("%s cannot be of type %s", cmp.Or(wrong.Field, "an instance"), wrong.Value)
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); !ok {
		return err
	}
	if strings.Contains(err.Error(), "unexpected end") {
		return errors.New("the record is cut short: download the file again, or give each instance one line")
	}
	return fmt.Errorf("not SWE-bench JSON, which has one instance to a line or in one array: %w", err)
}

func (in instance) task(commands Commands) (suite.Task, error) {
	for _, field := range [][2]string{{"instance_id", in.ID}, {"base_commit", in.Base}, {"problem_statement", in.Problem}, {"test_patch", in.TestPatch}} {
		if strings.TrimSpace(field[1]) == "" {
			return suite.Task{}, fmt.Errorf("%s is missing", field[0])
		}
	}
	// The runner is given the Python files that hold the listed tests, since a
	// whole suite of these repositories takes up to an hour.
	var files []string
	for _, id := range slices.Concat(in.FailToPass, in.PassToPass) {
		file, _, namesFile := strings.Cut(id, "::")
		if namesFile && strings.HasSuffix(file, ".py") && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		files = slices.DeleteFunc(patched(in.TestPatch, "+++ b/"), func(file string) bool { return !strings.HasSuffix(file, ".py") })
	}
	command := cmp.Or(commands.Test, "python -m pytest")
	if in.Repo == "django/django" && commands.Test == "" {
		command = djangoTest
		files = djangoLabels(files)
	}
	task := suite.Task{
		ID: in.ID, Prompt: in.Problem, Base: in.Base, Setup: commands.Setup, Solution: in.Patch,
		Gold: suite.Gold{Files: patched(in.Patch, "--- a/")},
		Grade: suite.Grade{
			Type:         suite.Command,
			Value:        strings.TrimSpace(command + " " + shell.Join(files)),
			Patch:        in.TestPatch,
			Tests:        slices.DeleteFunc(slices.Concat(in.FailToPass, in.PassToPass), isProgress),
			FailToPass:   slices.DeleteFunc(in.FailToPass, isProgress),
			RestoreTests: true,
		},
	}
	return task, task.Validate()
}

// isProgress is true of what SWE-bench's log parser took for a test in a few instances.
func isProgress(id string) bool { return id == "[100%]" }

// Django has a runner of its own, which takes modules and not files.
const djangoTest = "env PYTHONPATH=. python tests/runtests.py --verbosity 2 --settings=test_sqlite --parallel 1"

func djangoLabels(files []string) (labels []string) {
	for _, file := range files {
		module := strings.TrimSuffix(strings.TrimPrefix(file, "tests/"), ".py")
		labels = append(labels, strings.ReplaceAll(module, "/", "."))
	}
	return labels
}

// patched lists the files that a patch names after the given mark.
func patched(patch, mark string) (files []string) {
	for line := range strings.Lines(patch) {
		if file, ok := strings.CutPrefix(line, mark); ok {
			files = append(files, strings.TrimRight(file, "\t\r\n"))
		}
	}
	return files
}
