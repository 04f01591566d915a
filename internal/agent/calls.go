package agent

import (
	"cmp"
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools"
	"github.com/helixcoder/helix/protocol"
)

const (
	parallelReads = 8
	// maxTurnOutput bounds the results of one turn together. Those past it are
	// cut to minOutput.
	maxTurnOutput = 160 << 10
	minOutput     = 512
	// What an event shows of a result.
	maxEventOutput = 4 << 10
	maxEventError  = 500
)

// step is a call and what came of it.
type step struct {
	model.Call
	class protocol.Class
	tools.Outcome
	took time.Duration
}

// callTools runs the calls of a turn in order, neighbouring reads side by side,
// and answers every one of them, even when the run is cancelled.
func (r *run) callTools(ctx context.Context, calls []model.Call) error {
	steps := make([]step, len(calls))
	for i, call := range calls {
		steps[i] = step{Call: call, class: r.Tools.Class(ctx, call)}
	}
	for rest := steps; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(s step) bool { return s.class != protocol.ClassRead })
		if n < 0 {
			n = len(rest)
		}
		r.runTogether(ctx, rest[:max(n, 1)])
		rest = rest[max(n, 1):]
	}

	answer, room := model.Message{Role: model.User}, maxTurnOutput
	for _, s := range steps {
		output := s.Output
		if len(output) > max(room, minOutput) {
			output = text.Head(output, max(room, minOutput)) + turnFullAdvice
		}
		room -= len(output)
		answer.Results = append(answer.Results, model.Result{ID: s.ID, Name: s.Name, Output: output, Failed: s.Failed})
		answer.Text += r.Redactor.String(r.Instructions.Nested(s.Paths))
	}
	repeats := r.circles.observe(steps)
	if repeats == warnRepeats {
		r.notice(protocol.Warn, "the model is repeating itself, and was told so")
		answer.Text += circlesAdvice
	}
	r.Conversation.Add(answer)
	if repeats >= maxRepeats {
		return end(protocol.StatusFailed, "The model went in circles: it kept calling %s with the same arguments and the same result.", text.Line(calls[0].Name, 64))
	}
	return ctx.Err()
}

func (r *run) runTogether(ctx context.Context, steps []step) {
	for _, s := range steps {
		r.Emit(protocol.ToolRequested{Call: s.ID, Tool: s.Name, Class: s.class, Args: s.Args})
	}
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for i := range steps {
		group.Go(func() error {
			s, began := &steps[i], time.Now()
			s.Outcome = tools.Outcome{Output: "Not run: the run was stopped.", Failed: true}
			if ctx.Err() == nil {
				s.Outcome = r.Tools.Call(ctx, s.Call)
			}
			s.took = time.Since(began)
			return nil
		})
	}
	_ = group.Wait()
	for _, s := range steps {
		r.report(s)
	}
}

func (r *run) report(s step) {
	event := protocol.ToolCompleted{
		Call: s.ID, Tool: s.Name, Class: s.class, OK: !s.Failed,
		Output: text.Clip(s.Output, maxEventOutput), Diff: s.Diff, DurationMS: s.took.Milliseconds(),
	}
	if s.Failed {
		event.Error = cmp.Or(text.Line(s.Output, maxEventError), "failed")
	}
	r.Emit(event)
	if s.Denied {
		r.denied, r.denial = text.Line(s.Name, 64), event.Error
	}
	if s.Retrieved != "" && !slices.Contains(r.retrieved, s.Retrieved) {
		r.retrieved = append(r.retrieved, s.Retrieved)
	}
}
