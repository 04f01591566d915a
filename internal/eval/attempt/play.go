package attempt

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"unicode/utf8"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

// Connect starts an engine whose sessions all have the given model.
type Connect func(model.Model) *client.Client

// Play has a script make the task's solution through the agent's own tools and
// loop. It says whether a model that found that solution would be told it is done.
func (h *Host) Play(ctx context.Context, task suite.Task, options protocol.Options, connect Connect) (Verdict, error) {
	calls, err := h.solutionCalls(ctx, task)
	if err != nil {
		return Verdict{}, err
	}
	if task.Grade.Type == suite.Command {
		task.Grade = suite.Grade{Type: suite.StatusOK} // what matters here is the loop's own verdict
	}
	options.Autonomy = true
	options.MaxIters = 1
	script := &player{calls: calls}
	scripted := *h
	scripted.Client = connect(script)
	played, err := scripted.Run(ctx, Job{Task: task, Options: options})
	record := played.Record
	switch {
	case record.Error:
		return Verdict{}, cmp.Or(err, errors.New(record.Reason))
	case script.refusal != "":
		return verdict(false, "a tool refuses it: %s", script.refusal), nil
	}
	return verdict(record.Passed, "%s", record.Reason), nil
}

// solutionCalls returns the tool calls that make the solution. Test files that
// it outdates become what the grader has, as a model would have to mend them.
func (h *Host) solutionCalls(ctx context.Context, task suite.Task) (calls []model.Call, err error) {
	task.Setup = ""
	solved, err := h.StartTrial(ctx, task, protocol.Options{}, task.Solution)
	if err != nil {
		return nil, err
	}
	defer solved.Close()
	tree := solved.place.copy
	outdated := slices.DeleteFunc(slices.Clone(task.MayChange), func(name string) bool {
		_, err := tree.Read(name)
		return err != nil || slices.Contains(solved.changed, name)
	})
	if len(outdated) > 0 {
		if err := solved.place.revealTests(ctx, nil); err != nil {
			return nil, err
		}
	}
	for _, name := range slices.Concat(solved.changed, outdated) {
		after, afterErr := tree.Read(name)
		before, _ := tree.ReadOriginal(name)
		switch {
		case errors.Is(afterErr, fs.ErrNotExist):
			calls = append(calls, call("delete_file", map[string]string{"path": name}))
		case afterErr != nil || !utf8.ValidString(before+after):
			return nil, fmt.Errorf("%s is not a text file, which is all that the agent's tools write", name)
		case before == "":
			calls = append(calls, call("write_file", map[string]string{"path": name, "content": after}))
		case before != after:
			calls = append(calls, call("edit_file", map[string]string{"path": name, "old": before, "new": after}))
		}
	}
	return calls, nil
}

func call(tool string, args map[string]string) model.Call {
	encoded, _ := json.Marshal(args) // strings always encode
	return model.Call{Name: tool, Args: encoded}
}

// player is a model that makes its calls in one turn, and then stops.
type player struct {
	calls   []model.Call
	refusal string
}

func (p *player) Stream(_ context.Context, request model.Request, _ func(string)) (model.Reply, error) {
	for _, result := range request.Messages[len(request.Messages)-1].Results {
		if result.Failed {
			p.refusal = result.Output
		}
	}
	reply := model.Message{Role: model.Assistant, Text: "This is the reference solution.", Calls: p.calls}
	p.calls = nil
	return model.Reply{Message: reply}, nil
}
