// Package mine turns a repository's history into a suite.
package mine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/base/git"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/ordered"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/protocol"
)

// rounds is how often a commit's tests must fail before it and pass after it.
const rounds = 2

// Miner draws tasks from the history of its host's workspace, which it only reads.
type Miner struct {
	Host *attempt.Host
	// Options give the test command, if the user named one, and its limits.
	Options protocol.Options
	Setup   string
	// It stops at Limit tasks or after Commits commits, and tries Jobs at a time.
	Limit, Commits, Jobs int
	// Log gets a line for each commit.
	Log io.Writer
}

// dropped says why a commit gives no task. Its kind is the same for many commits.
type dropped struct{ kind, detail string }

func (d dropped) Error() string {
	if d.detail == "" {
		return d.kind
	}
	return d.kind + ": " + d.detail
}

// Mine returns the tasks, newest first. Beside an error, it returns those found until then.
func (m Miner) Mine(ctx context.Context) (s suite.Suite, err error) {
	commits, err := history(ctx, m.git(), m.Commits)
	if err != nil {
		return s, err
	}
	type outcome struct {
		task suite.Task
		err  error
	}
	try := func(ctx context.Context, c commit) (o outcome) {
		o.task, o.err = m.draft(ctx, c)
		if o.err == nil {
			o.err = m.prove(ctx, &o.task)
		}
		return o
	}
	seen := 0
	kinds := map[string]int{}
	for c, o := range ordered.Map(ctx, commits, m.Jobs, try) {
		if ctx.Err() != nil {
			return s, fmt.Errorf("interrupted, with %s found", text.Count(len(s.Tasks), "task"))
		}
		seen++
		title := fmt.Sprintf("%.10s %s", c.hash, text.Line(c.subject(), 60))
		if o.err == nil {
			fmt.Fprintf(m.Log, "kept     %s\n", title)
			s.Tasks = append(s.Tasks, o.task)
		} else {
			fmt.Fprintf(m.Log, "dropped  %s: %s\n", title, text.Line(m.Host.Redactor.String(o.err.Error()), 300))
			why, _ := errors.AsType[dropped](o.err)
			kinds[cmp.Or(why.kind, "it could not be tried")]++
		}
		if len(s.Tasks) == m.Limit {
			break
		}
	}
	return s, m.conclude(len(s.Tasks), seen, kinds)
}

func (m Miner) git() git.Repo { return git.Repo{Dir: m.Host.Source.Dir()} }

func (m Miner) conclude(kept, seen int, kinds map[string]int) error {
	var tally []string
	for kind, n := range kinds {
		tally = append(tally, fmt.Sprintf("%6d  %s\n", n, kind))
	}
	slices.Sort(tally)
	slices.Reverse(tally)
	fmt.Fprintf(m.Log, "\nKept %s of %s, and dropped %d.\n%s", text.Count(kept, "task"), text.Count(seen, "commit"), seen-kept, strings.Join(tally, ""))
	const shallow = "this is a shallow clone: for the rest of its history, run git fetch --unshallow"
	historyCut := kept < m.Limit && seen < m.Commits && m.Host.Source.Shallow()
	switch {
	case kept == 0 && historyCut:
		return errors.New("no commit qualifies, and " + shallow)
	case kept == 0:
		return errors.New("no commit qualifies: it must change both source and tests, and make those tests pass. If they cannot run here, see --test, --setup and --allow-net")
	case historyCut:
		fmt.Fprintln(m.Log, "warning: "+shallow)
	}
	return nil
}

// prove completes the task's grader, by running it before and after the solution.
func (m Miner) prove(ctx context.Context, task *suite.Task) (err error) {
	if task.Test, err = m.testCommand(ctx, task.Base); err != nil {
		return err
	}
	task.Grade.Value = task.Test
	var before, after []attempt.Verdict
	for round := range rounds {
		idle, err := m.Host.Trial(ctx, *task, m.Options, "")
		switch {
		case err != nil:
			return err
		case idle.Passed && round > 0:
			return dropped{kind: flaky}
		case idle.Passed:
			return dropped{kind: "its tests pass without its change"}
		}
		solved, err := m.Host.Trial(ctx, *task, m.Options, task.Solution)
		if err != nil {
			return err
		}
		before = append(before, idle)
		after = append(after, solved)
		_, ok := required(task.Solution, before, after)
		switch {
		case !ok && round > 0:
			return dropped{kind: flaky}
		case !ok:
			return dropped{"its change turns no test green here", why(solved)}
		}
	}
	task.Grade.Tests, _ = required(task.Solution, before, after)
	return nil
}

const flaky = "its tests are flaky"

// required returns the tests that an attempt must pass: those that passed every
// time after the change. Others may then go on failing, and a test command that
// was made to run nothing does not pass. Where the change turned no named test
// green, only the exit code can decide, and it is not ok unless that was 0.
func required(solution string, before, after []attempt.Verdict) (tests []string, ok bool) {
	passes := func(verdicts []attempt.Verdict, test string) (n int) {
		for _, v := range verdicts {
			if v.Tests.Tests[test] == toolchain.Passed {
				n++
			}
		}
		return n
	}
	inSolution := inlineTests(solution)
	for _, test := range after[0].Tests.Names(toolchain.Passed) {
		if passes(after, test) == len(after) && !inSolution(test) {
			tests = append(tests, test)
			ok = ok || passes(before, test) == 0
		}
	}
	if !ok {
		return nil, !slices.ContainsFunc(after, func(v attempt.Verdict) bool { return !v.Passed })
	}
	return tests, !slices.ContainsFunc(after, func(v attempt.Verdict) bool { return v.TimedOut })
}

var rustTest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`#\[[\w:]*test[^\n]*?\][\s+]*(?:#\[[^\n]*\][\s+]*)*(?:async )?fn (\w+)`)
})

// inlineTests recognizes the tests that lie in a solution's source: Rust's test
// modules, and examples in comments. No attempt could be held to their names.
func inlineTests(solution string) func(test string) bool {
	names := map[string]bool{}
	for _, m := range rustTest().FindAllStringSubmatch(solution, -1) {
		names[m[1]] = true
	}
	return func(test string) bool {
		if file := toolchain.ExampleFile(test); file != "" {
			return strings.Contains(solution, "+++ b/"+file)
		}
		return slices.ContainsFunc(strings.Split(test, "::")[1:], func(part string) bool { return names[part] })
	}
}

// why quotes the likeliest line of the output too, if no test ran.
func why(v attempt.Verdict) string {
	lines := strings.Split(strings.TrimSpace(v.Output), "\n")
	if len(v.Tests.Tests) > 0 || lines[0] == "" {
		return v.Reason
	}
	at := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(strings.ToLower(line), "error:") })
	return v.Reason + ": " + lines[max(at, 0)]
}

// testCommand is the one that suits the project as it was at base.
func (m Miner) testCommand(ctx context.Context, base string) (string, error) {
	if m.Options.Test != "" {
		return m.Options.Test, nil
	}
	then, err := m.Host.Source.Copy(ctx, checkout.Spec{Base: base})
	if err != nil {
		return "", err
	}
	defer then.Remove()
	if command := cmp.Or(verify.Detect(then.Dir), verify.Detect(m.Host.Source.Dir())); command != "" {
		return command, nil
	}
	return "", dropped{kind: "no test command was found: name one with --test"}
}
