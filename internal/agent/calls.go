package agent

import (
	"cmp"
	"context"
	"fmt"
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
	tools.Step
	tools.Outcome
	took time.Duration
}

// callTools runs the calls of a turn in order, neighbouring reads side by side,
// and answers every one of them, even when the run is cancelled.
func (r *run) callTools(ctx context.Context, calls []model.Call) (*tools.Finish, error) {
	steps := make([]step, len(calls))
	for i, call := range calls {
		if call.Fault != "" {
			r.notice(protocol.Warn, "one of the model's calls could not be read; telling it why")
		}
		steps[i] = step{Step: r.Tools.Prepare(ctx, call)}
	}
	for rest := steps; len(rest) > 0; {
		n := max(leadingReads(rest), 1)
		r.runTogether(ctx, rest[:n])
		rest = rest[n:]
	}
	finish := r.settleFinish(steps)

	answer := r.answer(calls, steps)
	// After a finish the verdict says more, and a subagent leaves the news to the run's model.
	if finish == nil && !r.subagent {
		answer.Text += r.Redactor.String(r.Verifier.News())
	}
	repeats := r.circles.observe(steps)
	if repeats == warnRepeats {
		r.notice(protocol.Warn, "the model is repeating itself, and was told so")
		answer.Text += circlesAdvice
	}
	r.Conversation.Add(answer)
	if repeats >= maxRepeats {
		return nil, end(protocol.StatusFailed, "The model went in circles: it kept calling %s with the same arguments and the same result.", text.Line(steps[0].Tool, 64))
	}
	return finish, ctx.Err()
}

// settleFinish returns the turn's finish, unless another of its calls makes that
// void. Only then is its outcome known, and reported.
func (r *run) settleFinish(steps []step) (finish *tools.Finish) {
	void := needAttention(steps)
	for i := range steps {
		s := &steps[i]
		switch {
		case s.Finish == nil:
			continue
		case void:
			s.Outcome = tools.Outcome{Output: voidFinishAdvice, Failed: true}
		case finish == nil || !finish.GaveUp: // a "cannot" is not taken back in the same breath
			finish = s.Finish
		}
		r.report(*s)
	}
	return finish
}

// needAttention reports whether a call failed, or left a file in doubt that no later call changed.
func needAttention(steps []step) bool {
	for i, s := range steps {
		changesAgain := func(later step) bool { return later.Diff != "" && slices.Equal(later.Paths, s.Paths) }
		if s.Failed || s.Doubtful && !slices.ContainsFunc(steps[i+1:], changesAgain) {
			return true
		}
	}
	return false
}

func leadingReads(steps []step) int {
	n := 0
	for n < len(steps) && steps[n].Class == protocol.ClassRead && !steps[n].Alone {
		n++
	}
	return n
}

// answer holds the results of a turn, and the instructions of the folders that it reached.
func (r *run) answer(calls []model.Call, steps []step) model.Message {
	answer := model.Message{Role: model.User}
	room := maxTurnOutput
	for i, s := range steps {
		output := s.Output
		if limit := max(room, minOutput); len(output) > limit {
			output = text.Head(output, limit) + turnFullAdvice
		}
		room -= len(output)
		answer.Results = append(answer.Results, model.Result{ID: calls[i].ID, Name: s.Tool, Output: output, Failed: s.Failed})
		for _, image := range s.Images {
			image.Call = calls[i].ID
			answer.Images = append(answer.Images, image)
		}
		answer.Text += r.Redactor.String(r.Instructions.Nested(s.Paths))
	}
	return answer
}

func (r *run) runTogether(ctx context.Context, steps []step) {
	for _, s := range steps {
		r.Emit(Inside(s.Parent, protocol.ToolRequested{Call: s.ID, Tool: s.Tool, Class: s.Class, Args: s.Args}))
	}
	var group errgroup.Group
	group.SetLimit(parallelReads)
	for i := range steps {
		group.Go(func() error {
			steps[i].carryOut(ctx, host{r, steps[i].ID})
			return nil
		})
	}
	_ = group.Wait()
	for _, s := range steps {
		if s.Finish == nil {
			r.report(s)
		}
	}
}

func (s *step) carryOut(ctx context.Context, h host) {
	if ctx.Err() != nil {
		s.Outcome = tools.Outcome{Output: "Not run: the run was stopped.", Failed: true}
		return
	}
	began := time.Now()
	s.Outcome = s.Run(ctx, h)
	s.took = time.Since(began)
}

// report emits a call's outcome, and notes what the run's result needs of it.
func (r *run) report(s step) {
	event := protocol.ToolCompleted{
		Call: s.ID, Tool: s.Tool, Class: s.Class, OK: !s.Failed,
		Output: text.Clip(s.Output, maxEventOutput), Summary: s.Summary, Diff: s.Diff, DurationMS: s.took.Milliseconds(),
	}
	if s.Failed {
		event.Error = cmp.Or(text.Line(s.Output, maxEventError), "failed")
	}
	r.Emit(Inside(s.Parent, event))
	if s.Denied {
		r.deniedTool = text.Line(s.Tool, 64)
		r.denial = event.Error
	}
	if s.Declined != nil {
		r.declined = true
		r.pinRefusal(s)
	}
	r.noteRetrieved(s.Retrieved)
}

// pinRefusal keeps the user's reason for a no through any compaction.
func (r *run) pinRefusal(s step) {
	if reason := s.Declined.Reason; reason != "" {
		args := text.Line(r.Redactor.String(string(s.Args)), 200)
		r.Conversation.Pin(fmt.Sprintf("(On refusing %s %s) %s", s.Tool, args, reason))
	}
}
