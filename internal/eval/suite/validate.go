package suite

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

var (
	graders  = []Grader{StatusOK, StatusIs, SummaryContains, VerifyPassed, Command}
	statuses = []protocol.Status{
		protocol.StatusOK, protocol.StatusFailed, protocol.StatusNeedsReview, protocol.StatusBlocked,
		protocol.StatusOverBudget, protocol.StatusCancelled, protocol.StatusError,
	}
)

// Validate returns the suite's first fault.
func (s *Suite) Validate() error {
	switch {
	case s.Version < 0:
		return s.fieldError("version", fmt.Errorf("must be from 1 to %d", Version))
	case len(s.Tasks) == 0:
		return s.fieldError("tasks", errors.New("a suite needs at least one task"))
	case len(s.Tasks) > MaxTasks:
		return s.fieldError("tasks", fmt.Errorf("more than the limit of %d: split the suite", MaxTasks))
	}
	first := map[string]int{}
	for i, task := range s.Tasks {
		if field, err := task.fault(); err != nil {
			return s.TaskError(i, field, err)
		}
		if j, taken := first[task.ID]; taken {
			return s.TaskError(i, "id", fmt.Errorf("%q is already the id of tasks[%d]: give each task its own", task.ID, j))
		}
		first[task.ID] = i
	}
	return nil
}

// Validate returns the task's first fault, for those who make tasks one by one.
func (t Task) Validate() error {
	if field, err := t.fault(); err != nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	return nil
}

// checks keeps the first of a series of faults.
type checks struct {
	field string
	err   error
}

func (c *checks) add(field string, err error) {
	if c.err == nil {
		c.field = field
		c.err = err
	}
}

func (c *checks) refuse(fault bool, field, message string) {
	if fault {
		c.add(field, errors.New(message))
	}
}

func (t Task) fault() (field string, err error) {
	var c checks
	c.add("id", required(t.ID, MaxIDBytes))
	c.refuse(text.Clean(t.ID) != t.ID || strings.ContainsAny(t.ID, "\n\t"), "id", "must be one line of plain text")
	c.add("prompt", required(t.Prompt, MaxPromptBytes))
	t.Grade.check(&c)
	for i, file := range t.Gold.Files {
		c.add(fmt.Sprintf("gold.files[%d]", i), local(file))
	}
	for i, file := range t.Exclude {
		c.add(fmt.Sprintf("exclude[%d]", i), local(file))
	}
	for i, file := range t.Carry {
		field := fmt.Sprintf("carry[%d]", i)
		c.add(field, local(file))
		c.refuse(strings.HasPrefix(path.Base(file), ".env"), field, "a file of secrets cannot be given to an attempt")
	}
	for i, test := range t.MayChange {
		c.add(fmt.Sprintf("may_change[%d]", i), required(test, MaxPromptBytes))
	}
	if t.Dir != "" {
		c.add("dir", local(t.Dir))
	}
	if t.Test != "" {
		c.add("test", command(t.Test))
	}
	if t.Setup != "" {
		c.add("setup", command(t.Setup))
	}
	c.refuse(strings.HasPrefix(t.Base, "-") || strings.ContainsAny(t.Base, " \t\n\x00:"), "base", "must name a commit: give its hash, a tag or a branch")
	return c.field, c.err
}

func (g Grade) check(c *checks) {
	c.add("grade.type", oneOf(g.Type, graders))
	switch g.Type {
	case StatusIs:
		c.add("grade.value", oneOf(protocol.Status(g.Value), statuses))
	case SummaryContains:
		c.add("grade.value", required(g.Value, MaxPromptBytes))
	case Command:
		c.add("grade.value", command(g.Value))
	default:
		c.refuse(g.Value != "", "grade.value", string(g.Type)+" takes no value: remove it")
	}
	const misplaced = `only the "command" grader has hidden tests`
	c.refuse(g.Type != Command && len(g.Files) > 0, "grade.files", misplaced)
	c.refuse(g.Type != Command && g.Patch != "", "grade.patch", misplaced)
	c.refuse(g.Type != Command && len(g.Tests) > 0, "grade.tests", misplaced)
	c.refuse(g.Type != Command && g.RestoreTests, "grade.restore_tests", misplaced)
	c.refuse(g.Type != Command && len(g.InlineTests) > 0, "grade.inline_tests", misplaced)
	for _, name := range slices.Sorted(maps.Keys(g.InlineTests)) {
		c.add("grade.inline_tests."+name, local(name))
		c.refuse(!toolchain.HasInlineTests(name), "grade.inline_tests."+name, "Helix knows of no tests inside such a file: put it in grade.files")
	}
	c.refuse(g.NoSkips && len(g.Tests) == 0, "grade.no_skips", "needs grade.tests")
	for i, test := range g.FailToPass {
		c.refuse(!slices.Contains(g.Tests, test), fmt.Sprintf("grade.fail_to_pass[%d]", i), "must be in grade.tests too")
	}

	// In this order a file comes before any that would lie below it.
	names := slices.SortedFunc(maps.Keys(g.Files), func(a, b string) int { return strings.Compare(path.Clean(a), path.Clean(b)) })
	files := map[string]bool{}
	for _, name := range names {
		c.add("grade.files."+name, local(name))
		if c.err != nil {
			return
		}
		for at := path.Clean(name); at != "."; at = path.Dir(at) {
			if files[at] {
				c.add("grade.files."+name, fmt.Errorf("clashes with the file %q", at))
			}
		}
		files[path.Clean(name)] = true
	}
}

func required(value string, limit int) error {
	switch {
	case strings.TrimSpace(value) == "":
		return errors.New("is required")
	case len(value) > limit:
		return fmt.Errorf("is longer than the limit of %s", text.Size(int64(limit)))
	}
	return nil
}

func oneOf[T ~string](value T, valid []T) error {
	if slices.Contains(valid, value) {
		return nil
	}
	var names []string
	for _, name := range valid {
		names = append(names, string(name))
	}
	if value == "" {
		return fmt.Errorf("is required: use one of %s", strings.Join(names, ", "))
	}
	return fmt.Errorf("%.60q is unknown: %s", value, jsonfile.Suggest(string(value), names))
}

func command(line string) error {
	if err := required(line, MaxPromptBytes); err != nil {
		return err
	}
	_, err := shell.Split(line)
	return err
}

// maxPathBytes is the most that Linux takes.
const maxPathBytes = 4096

// local accepts the path of something inside the workspace, and outside .git.
func local(name string) error {
	if err := required(name, maxPathBytes); err != nil {
		return err
	}
	clean := path.Clean(name)
	switch {
	case strings.ContainsAny(name, "\\\x00"):
		return fmt.Errorf("%q is not a path with forward slashes", name)
	case clean == "." || !fs.ValidPath(clean):
		return fmt.Errorf("%q is not inside the workspace: give a relative path below it", name)
	case slices.Contains(strings.Split(strings.ToLower(clean), "/"), ".git"):
		return fmt.Errorf("%q is inside .git", name)
	}
	return nil
}
