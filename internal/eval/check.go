package eval

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/ordered"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/protocol"
)

// Checker tests suites with no model.
type Checker struct {
	Host    *attempt.Host
	Options protocol.Options
	Connect attempt.Connect
	// Jobs tasks are tried at a time, and each is graded Repeat times.
	Jobs, Repeat int
}

// finding is what a check of one task showed.
type finding struct {
	// An unsound task gives wrong figures. A doubtful one is graded rightly, but may be unfair.
	unsound, doubtful bool
	notes             []string
	output            string
}

func (f *finding) note(format string, args ...any) {
	f.notes = append(f.notes, fmt.Sprintf(format, args...))
}

// Check writes a line for each task. The suite is sound if, every time, doing
// nothing fails each task and each solution passes.
func (c Checker) Check(ctx context.Context, s *suite.Suite, w io.Writer) (sound bool, err error) {
	var unsound, doubtful []string
	for task, f := range ordered.Map(ctx, s.Tasks, c.Jobs, c.checkTask) {
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		mark := "ok "
		switch {
		case f.unsound:
			mark = "BAD"
			unsound = append(unsound, task.ID)
		case f.doubtful:
			mark = "ok?"
			doubtful = append(doubtful, task.ID)
		}
		notes := text.Line(c.Host.Redactor.String(strings.Join(f.notes, "; ")), 600)
		if _, err := fmt.Fprintf(w, "%s  %s: %s\n%s", mark, task.ID, notes, attempt.Quote(f.output)); err != nil {
			return false, err
		}
	}
	total := text.Count(len(s.Tasks), "task")
	summary := "\n"
	if len(doubtful) > 0 {
		summary += fmt.Sprintf("Perhaps unfair, %d of %s: %s\n", len(doubtful), total, text.List(doubtful, 20))
	}
	if len(unsound) > 0 {
		summary += fmt.Sprintf("To fix or remove, %d of %s: %s\n", len(unsound), total, text.List(unsound, 20))
	} else {
		summary += fmt.Sprintf("The suite is sound: %s checked.\n", total)
	}
	_, err = io.WriteString(w, summary)
	return len(unsound) == 0, err
}

func (c Checker) checkTask(ctx context.Context, task suite.Task) (f finding) {
	err := c.checkIdle(ctx, task, &f)
	switch {
	case err != nil:
	case task.Solution == "":
		f.note("it has no solution to try")
	case task.Grade.Type == suite.SummaryContains:
		f.note("it is graded on words, so its solution was not tried")
	default:
		err = c.checkSolution(ctx, task, &f)
	}
	if err != nil {
		return finding{unsound: true, notes: []string{"it could not be tried: " + err.Error()}, output: attempt.FailureOutput(err)}
	}
	if task.HasThinPrompt() {
		f.doubtful = true
		f.note("its prompt is thin")
	}
	return f
}

func (c Checker) checkIdle(ctx context.Context, task suite.Task, f *finding) error {
	passes, _, err := c.repeat(ctx, task, "")
	f.unsound = passes > 0
	switch passes {
	case 0:
		f.note("doing nothing fails it")
	case c.Repeat:
		f.note("doing nothing passes it")
	default:
		f.note("it grades at random: doing nothing passed %d of %d times", passes, c.Repeat)
	}
	return err
}

func (c Checker) checkSolution(ctx context.Context, task suite.Task, f *finding) error {
	passes, failure, err := c.repeat(ctx, task, task.Solution)
	switch {
	case err != nil:
		return err
	case passes == c.Repeat:
		f.note("its solution passes")
		c.checkLoop(ctx, task, f)
		return nil
	case passes == 0:
		f.note("its solution fails: %s", failure.Reason)
	default:
		f.note("it grades at random: its solution passed %d of %d times, and otherwise %s", passes, c.Repeat, failure.Reason)
	}
	f.unsound = true
	f.output = failure.Output
	return nil
}

// checkLoop finds the tasks on which the agent would be told to undo a right answer.
func (c Checker) checkLoop(ctx context.Context, task suite.Task, f *finding) {
	gradedOnTheRun := task.Grade.Type != suite.Command
	if !gradedOnTheRun && task.Test == "" && c.Options.Test == "" {
		return // such a task is run with --no-test, or its whole suite might take hours
	}
	played, err := c.Host.Play(ctx, task, c.Options, c.Connect)
	switch {
	case err != nil:
		f.doubtful = true
		f.note("it could not be played through the agent's loop: %v", err)
	case !played.Passed:
		f.doubtful = true
		f.unsound = f.unsound || gradedOnTheRun
		f.note("but in the agent's loop, %s", played.Reason)
	default:
		f.note("the agent's loop accepts it")
	}
}

// repeat grades a patch in fresh copies, and returns the last verdict that was a failure.
func (c Checker) repeat(ctx context.Context, task suite.Task, patch string) (passes int, failure attempt.Verdict, err error) {
	for range c.Repeat {
		v, err := c.Host.Try(ctx, task, c.Options, patch)
		switch {
		case err != nil:
			return 0, failure, err
		case v.Passed:
			passes++
		default:
			failure = v
		}
	}
	return passes, failure, nil
}
