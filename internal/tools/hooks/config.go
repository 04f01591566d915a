// Package hooks runs the user's commands at points of a session, in the format
// of Claude Code. docs/hooks.md says what each event gets and may answer.
package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/jsonfile"
	"github.com/helixcoder/helix/internal/base/shell"
	"github.com/helixcoder/helix/internal/base/text"
)

// The events at which hooks run.
const (
	SessionStart     = "SessionStart"
	UserPromptSubmit = "UserPromptSubmit"
	PreToolUse       = "PreToolUse"
	PostToolUse      = "PostToolUse"
	Stop             = "Stop"
)

const (
	maxHooks   = 100 // in a file
	maxSeconds = 3600
)

// defaultSeconds is how long a hook may take, for each event that Helix has.
var defaultSeconds = map[string]float64{SessionStart: 600, UserPromptSubmit: 30, PreToolUse: 600, PostToolUse: 600, Stop: 600}

// A Hook is a command, and when to run it.
type Hook struct {
	event     string
	matcher   *regexp.Regexp
	condition *regexp.Regexp // on "Tool subject"; nil if it has none
	command   string
	args      []string // nil if command is shell text
	timeout   time.Duration
}

// File is what a settings file says about hooks.
type File struct {
	Hooks    []Hook
	Disabled bool
	// OtherEvents are those that it names and Helix lacks.
	OtherEvents []string
	// Skipped says of each hook that cannot be run why not.
	Skipped []string
	// Understood is all that Helix has read of the file, as JSON for the user to
	// review. It is empty if nothing in it bears on a run.
	Understood string
}

// settings is the part of a file that is about hooks. The rest, which Claude Code
// changes often, is left out, so that it has no bearing on trust.
type settings struct {
	Disabled bool `json:"disableAllHooks,omitzero"`
	Hooks    map[string][]struct {
		Matcher string  `json:"matcher,omitzero"`
		Hooks   []entry `json:"hooks"`
	} `json:"hooks,omitzero"`
}

// entry is a hook as it is written.
type entry struct {
	Type    string   `json:"type,omitzero"`
	Command string   `json:"command,omitzero"`
	Args    []string `json:"args,omitzero"`
	If      string   `json:"if,omitzero"`
	Timeout float64  `json:"timeout,omitzero"`
	Async   bool     `json:"async,omitzero"`
}

// Parse reads the hooks of a settings file, and ignores the rest of it.
func Parse(name, content string) (File, error) {
	if content == "" {
		return File{}, nil
	}
	var written settings
	doc, err := jsonfile.ParseLenient(name, content, &written)
	if err != nil {
		return File{}, err
	}
	file := File{Disabled: written.Disabled}
	skip := func(field string, why error) {
		file.Skipped = append(file.Skipped, doc.Errorf(field, "this hook is not run: %v", why).Error())
	}
	for _, event := range slices.Sorted(maps.Keys(written.Hooks)) {
		if defaultSeconds[event] == 0 {
			file.OtherEvents = append(file.OtherEvents, event)
			continue
		}
		for i, group := range written.Hooks[event] {
			if len(file.Hooks)+len(file.Skipped)+max(len(group.Hooks), 1) > maxHooks {
				return File{}, doc.Errorf("hooks", "there are more than the limit of %d: join some in a script", maxHooks)
			}
			field := fmt.Sprintf("hooks.%s[%d]", event, i)
			if group.Hooks == nil {
				skip(field, errors.New(`put it in a list named "hooks"`))
			}
			for j, e := range group.Hooks {
				hook, err := e.compile(event, group.Matcher)
				if err != nil {
					skip(fmt.Sprintf("%s.hooks[%d]", field, j), err)
					continue
				}
				file.Hooks = append(file.Hooks, hook)
			}
		}
	}
	if file.Hooks != nil || file.Skipped != nil || file.Disabled {
		file.Understood = encode(written, "  ")
	}
	return file, nil
}

// encode leaves && and > as they are, for users to read and for guards to search.
func encode[T any](value T, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // only plain values, and JSON that was decoded before
	return out.String()
}

func (e entry) compile(event, matcher string) (h Hook, err error) {
	switch {
	case e.Type != "command" && e.Type != "":
		return h, fmt.Errorf(`its type is %q, and Helix has only "command"`, text.Line(e.Type, 40))
	case strings.TrimSpace(e.Command) == "":
		return h, errors.New("it has no command")
	case e.Async:
		return h, errors.New(`it is "async", and Helix must wait for a hook to verify its changes: remove that field`)
	case e.Timeout < 0:
		return h, errors.New("its timeout is negative")
	}
	// A shell ends with code 2 on a slip of syntax, which would pass for a refusal.
	if _, err := shell.Needed(e.Command); err != nil && e.Args == nil {
		return h, err
	}
	seconds := min(cmp.Or(e.Timeout, defaultSeconds[event]), maxSeconds)
	h = Hook{event: event, command: e.Command, args: e.Args}
	h.timeout = max(time.Duration(seconds*float64(time.Second)), time.Millisecond)
	h.matcher, err = compileMatcher(matcher)
	if err != nil {
		return h, fmt.Errorf("its matcher: %w", err)
	}
	if e.If != "" {
		h.condition, err = compileCondition(e.If)
	}
	return h, err
}

// compileMatcher takes "*", a list of exact names, or a regular expression.
func compileMatcher(matcher string) (*regexp.Regexp, error) {
	names := strings.FieldsFunc(matcher, func(r rune) bool { return strings.ContainsRune(" ,|", r) })
	switch {
	case len(names) == 0 || matcher == "*":
		matcher = ""
	case regexp.MustCompile(`^[\w ,|-]+$`).MatchString(matcher):
		matcher = "^(" + strings.Join(names, "|") + ")$"
	}
	return regexp.Compile(matcher)
}

// compileCondition takes a rule such as Bash(git push *) or Edit(*.ts). Its
// pattern may match at any word of a command or folder of a path, so that in
// doubt a guard runs.
func compileCondition(rule string) (*regexp.Regexp, error) {
	tool, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
	pattern = regexp.MustCompile(`^\.?/+|[ :]\*$|\*\*/`).ReplaceAllString(pattern, "")
	pattern = strings.ReplaceAll(regexp.QuoteMeta(cmp.Or(pattern, "*")), `\*`, ".*")
	return regexp.Compile(`(?s)^` + regexp.QuoteMeta(tool) + ` (.*\W)?` + pattern + `(\W|$)`)
}

func (h Hook) fits(e Event) bool {
	switch {
	case h.event != e.Name:
		return false
	case h.condition != nil && !h.condition.MatchString(e.Tool+" "+e.Subject):
		return false
	}
	return e.Names == nil || slices.ContainsFunc(e.Names, h.matcher.MatchString)
}

// line is the hook's command with its arguments.
func (h Hook) line() string { return strings.Join(append([]string{h.command}, h.args...), " ") }

// argv is what starts the hook. Without a shell, its one variable is filled in here.
func (h Hook) argv(shell, workspace string) []string {
	if h.args == nil {
		return []string{shell, "-c", h.command}
	}
	argv := append([]string{h.command}, h.args...)
	for i, word := range argv {
		argv[i] = strings.ReplaceAll(word, "${CLAUDE_PROJECT_DIR}", workspace)
	}
	return argv
}
