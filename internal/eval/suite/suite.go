// Package suite reads, checks and writes the files that list an eval's tasks.
package suite

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"

	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/text"
)

// Version is that of the suite format. Each earlier one is a subset of it.
const Version = 2

// Limits of a suite.
const (
	MaxBytes       = 256 << 20 // a mined suite holds whole test files, once per task
	MaxTasks       = 20_000
	MaxIDBytes     = 200
	MaxPromptBytes = 1 << 20
)

// Suite is a list of tasks.
type Suite struct {
	Schema  string `json:"$schema,omitempty"`
	Version int    `json:"version,omitempty"`
	Tasks   []Task `json:"tasks"`

	doc *jsonfile.Doc // nil unless it was parsed
}

// Task is one prompt and the way to grade what comes of it. Its paths use
// slashes, and all but Dir are relative to the folder that the agent works in.
type Task struct {
	ID     string `json:"id"`
	Prompt string `json:"prompt"`
	Grade  Grade  `json:"grade"`
	Gold   Gold   `json:"gold,omitzero"`
	// PromptBy names the model that wrote the prompt, if one did.
	PromptBy string `json:"prompt_by,omitempty"`
	// Test replaces the eval's verify command.
	Test string `json:"test,omitempty"`
	// MayChange names the tests, or their files, that a right solution leaves
	// failing. The run does not hold them against an attempt.
	MayChange []string `json:"may_change,omitempty"`
	// Base is the commit to start from, in place of the workspace as it is.
	Base string `json:"base,omitempty"`
	// Dir is the one folder of the workspace that the agent gets.
	Dir string `json:"dir,omitempty"`
	// Exclude lists files and folders that are left out of the agent's copy.
	Exclude []string `json:"exclude,omitempty"`
	// Carry lists files that git ignores and the build needs. The copy gets them
	// from the workspace.
	Carry []string `json:"carry,omitempty"`
	// Setup is a command that runs, with the network, before the agent starts.
	Setup string `json:"setup,omitempty"`
	// Solution is a patch that solves the task. The agent never sees it.
	Solution string `json:"solution,omitempty"`
}

// Grader is a way to decide whether an attempt passed.
type Grader string

// The graders.
const (
	StatusOK        Grader = "status_ok"        // the run ended ok
	StatusIs        Grader = "status_is"        // it ended with the status in Value
	SummaryContains Grader = "summary_contains" // the model's last message holds Value
	VerifyPassed    Grader = "verify_passed"    // some verify was green
	Command         Grader = "command"          // the command in Value exits 0
)

// Grade says how a task is graded.
type Grade struct {
	Type  Grader `json:"type"`
	Value string `json:"value,omitempty"`
	// Files, by path, and Patch are the hidden tests of a [Command] grader.
	Files map[string]string `json:"files,omitempty"`
	Patch string            `json:"patch,omitempty"`
	// InlineTests are source files, by path. The tests in each replace those in
	// the attempt's version, whose code stays.
	InlineTests map[string]string `json:"inline_tests,omitempty"`
	// Tests, if any are named, decide in place of the command's exit code: each
	// must be seen to pass, and others may fail.
	Tests []string `json:"tests,omitempty"`
	// FailToPass are those of Tests that are not excused if they skip.
	FailToPass []string `json:"fail_to_pass,omitempty"`
	// NoSkips excuses none of Tests, whether it skips or is marked as expected to fail.
	NoSkips bool `json:"no_skips,omitempty"`
	// RestoreTests takes back the attempt's own changes to tests before grading,
	// so that they can neither weaken the hidden ones nor clash with them.
	RestoreTests bool `json:"restore_tests,omitempty"`
}

// Gold names the files that a good attempt reads.
type Gold struct {
	Files []string `json:"files"`
}

// NeedsCopy reports whether the task can only be tried in a private copy.
func (t Task) NeedsCopy() bool {
	hasOwnTree := t.Base != "" || t.Dir != "" || len(t.Exclude) > 0
	return hasOwnTree || t.Grade.HasHiddenTests() || t.Grade.RestoreTests
}

// HasHiddenTests reports whether the grader brings tests of its own.
func (g Grade) HasHiddenTests() bool {
	return len(g.Files) > 0 || len(g.InlineTests) > 0 || g.Patch != ""
}

// Digest changes whenever anything changes that bears on an attempt's record.
func (t Task) Digest() string {
	t.Solution = ""
	return Digest(t)
}

// Digest is a short hash of a value's JSON. Stored attempts are found by it, so it cannot change.
func Digest[T any](value T) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value) // tasks and options always encode
	return hex.EncodeToString(hash.Sum(nil)[:8])
}

// Load reads and validates a suite file.
func Load(path string) (*Suite, error) {
	content, err := text.ReadFile(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, content)
}

// Parse is [Load] on a file's content.
func Parse(name, content string) (*Suite, error) {
	s := &Suite{}
	var err error
	s.doc, err = jsonfile.Parse(name, content, s)
	// A newer format is the likely cause of any other complaint.
	if s.Version > Version {
		return nil, fmt.Errorf("%s: version: the suite is of version %d, and this Helix reads up to %d: upgrade Helix", name, s.Version, Version)
	}
	if err == nil {
		err = s.Validate()
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Write validates the suite and writes it as indented JSON, with its version.
func (s Suite) Write(w io.Writer) error {
	if err := s.Validate(); err != nil {
		return err
	}
	s.Version = Version
	out := json.NewEncoder(w)
	out.SetEscapeHTML(false)
	out.SetIndent("", "  ")
	return out.Encode(s)
}

// TaskError places err at a field of the i-th task, with the file and line if
// the suite came from a file.
func (s *Suite) TaskError(i int, field string, err error) error {
	return s.fieldError(fmt.Sprintf("tasks[%d].%s", i, field), err)
}

func (s *Suite) fieldError(field string, err error) error {
	if s.doc == nil {
		return fmt.Errorf("%s: %w", field, err)
	}
	return s.doc.Errorf(field, "%w", err)
}
