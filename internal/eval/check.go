package eval

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/eval/attempt"
	"github.com/helixcoder/helix/internal/eval/ordered"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/protocol"
)

// finding is what a check of one task showed.
type finding struct {
	sound        bool
	note, output string
}

// Check tests a suite with no model, and writes a line for each task. The suite
// is sound if doing nothing fails each task, and each solution passes.
func Check(ctx context.Context, host *attempt.Host, s *suite.Suite, options protocol.Options, jobs int, w io.Writer) (sound bool, err error) {
	var unsound []string
	check := func(ctx context.Context, task suite.Task) finding { return checkTask(ctx, host, task, options) }
	for task, f := range ordered.Map(ctx, s.Tasks, jobs, check) {
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		mark := "ok "
		if !f.sound {
			mark = "BAD"
			unsound = append(unsound, task.ID)
		}
		lines := fmt.Sprintf("%s  %s: %s\n", mark, task.ID, text.Line(host.Redactor.String(f.note), 400))
		for line := range strings.Lines(lastLines(f.output, 8)) {
			lines += "       " + strings.TrimSuffix(line, "\n") + "\n"
		}
		if _, err := io.WriteString(w, lines); err != nil {
			return false, err
		}
	}
	total := text.Count(len(s.Tasks), "task")
	if len(unsound) > 0 {
		_, err = fmt.Fprintf(w, "\nTo fix or remove, %d of %s: %s\n", len(unsound), total, text.List(unsound, 20))
		return false, err
	}
	_, err = fmt.Fprintf(w, "\nThe suite is sound: %s checked.\n", total)
	return true, err
}

func checkTask(ctx context.Context, host *attempt.Host, task suite.Task, options protocol.Options) finding {
	idle, err := host.Trial(ctx, task, options, "")
	if err != nil {
		return untried(err)
	}
	f := finding{sound: true, note: "doing nothing fails it"}
	if idle.Passed {
		f = finding{note: "doing nothing passes it"}
	}
	switch {
	case task.Solution == "":
		f.note += "; it has no solution to try"
	case task.Grade.Type == suite.SummaryContains:
		f.note += "; it is graded on words, so its solution was not tried"
	default:
		solved, err := host.Trial(ctx, task, options, task.Solution)
		if err != nil {
			return untried(err)
		}
		if !solved.Passed {
			return finding{note: f.note + "; its solution fails: " + solved.Reason, output: solved.Output}
		}
		f.note += "; its solution passes"
	}
	return f
}

func untried(err error) finding {
	f := finding{note: "it could not be tried: " + err.Error()}
	if failed, ok := errors.AsType[*attempt.SetupError](err); ok {
		f.output = failed.Output
	}
	return f
}

func lastLines(s string, n int) string {
	lines := strings.Split(strings.TrimSpace(s), "\n")
	return strings.Join(lines[max(0, len(lines)-n):], "\n")
}
