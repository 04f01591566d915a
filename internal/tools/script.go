package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/tools/script"
	"github.com/helixcoder/helix/protocol"
)

const (
	scriptSkillName = "script"
	scriptOp        = scriptSkillName + ".run"
	// maxScriptPage is the bytes of a file that a script gets from one read.
	maxScriptPage = 4 << 20
	maxRemarks    = 10
)

// scriptBasics are shown whenever a search finds script.run, since nearly every script needs them.
var scriptBasics = []string{"fs.list", "fs.search", "fs.read", "fs.edit"}

var runScript = define(spec{op: scriptOp, alone: true}, touchesNoPath[scriptInput], evaluate)

type scriptInput struct {
	Code string `json:"code"`
}

// scriptSkill declares script.run as a read: only the calls inside it change anything.
func scriptSkill() helm.Skill {
	op := helm.NewOp(helm.Spec{
		Name: "run", Effects: []helm.Effect{helm.Read}, Default: helm.Allow,
		Signature: "({code: string}) => any",
		Tags:      []string{"javascript", "code", "batch", "bulk", "loop", "many"},
		Description: "Make many calls in one turn. code is the body of an async JavaScript function, and only what it returns comes back. " +
			"Call any operation as in `await agent.fs.read({path})`; a failed call throws. There are no modules, timers or console. " +
			"A list or search that was cut has next: give it a high limit.",
	}, func(_ context.Context, in scriptInput) (scriptInput, error) { return in, nil })
	return helm.Skill{Name: scriptSkillName, Ops: []helm.AnyOp{op}}
}

// scriptRun is a script's calls, and what the model must learn of them whatever the script returns.
type scriptRun struct {
	host    Host
	caller  Caller
	stop    context.CancelCauseFunc
	calls   int
	changed []string
	remarks []string
}

func evaluate(ctx context.Context, c *call, in scriptInput) (Outcome, error) {
	if c.inScript {
		return Outcome{}, errors.New("a script cannot run another: make that one a function")
	}
	c.Box.oneScript.Lock()
	defer c.Box.oneScript.Unlock()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s := &scriptRun{host: c.host, caller: c.inner(), stop: stop}
	s.caller.inScript = true
	result, err := script.Run(ctx, c.Box.config.Sandbox(), in.Code, func(op string, args json.RawMessage) (json.RawMessage, error) {
		return s.call(ctx, op, args)
	})
	return s.outcome(result, err), err
}

// outcome is the script's result, followed by what it may have kept quiet about.
func (s *scriptRun) outcome(result string, err error) Outcome {
	if len(result) > maxPage {
		result = text.Clip(result, maxPage) + "\n[the result was cut: return less]"
	}
	var parts []string
	switch {
	case err == nil:
		parts = append(parts, cmp.Or(result, "[the script returned nothing]"))
	case len(s.changed) > 0:
		parts = append(parts, fmt.Sprintf("[its changes until then stand: %s]", text.List(s.changed, maxRemarks)))
	}
	parts = append(parts, s.remarks[:min(len(s.remarks), maxRemarks)]...)
	if len(s.remarks) > maxRemarks {
		parts = append(parts, fmt.Sprintf("[and %d more of these]", len(s.remarks)-maxRemarks))
	}
	return Outcome{Output: strings.Join(parts, "\n"), Paths: s.changed, Doubtful: len(s.remarks) > 0}
}

// call takes one of a script's calls through the pipeline, and returns its typed result.
func (s *scriptRun) call(ctx context.Context, op string, args json.RawMessage) (json.RawMessage, error) {
	s.calls++
	asked := s.caller.Box.callOf(op, args)
	asked.ID = strconv.Itoa(s.calls)
	step := s.caller.Prepare(ctx, asked)
	outcome := s.host.Run(ctx, step)
	if outcome.Declined != nil { // or the user might have to refuse every further call too
		s.stop(fmt.Errorf("the script was stopped at call %d, %s: %s", s.calls, op, outcome.Output))
		return nil, outcome.Declined
	}

	// A command that exits with an error code still has a result.
	failed := outcome.Failed && outcome.value == nil
	if outcome.Doubtful || failed && step.Class == protocol.ClassWrite {
		s.remarks = append(s.remarks, fmt.Sprintf("[call %d, %s: %s]", s.calls, op, text.Line(outcome.Output, 300)))
	}
	if failed {
		return nil, errors.New(outcome.Output)
	}
	for _, path := range outcome.Paths {
		if step.Class == protocol.ClassWrite && !slices.Contains(s.changed, path) {
			s.changed = append(s.changed, path)
		}
	}
	if outcome.value == nil {
		outcome.value = outcome.Output
	}
	value, err := json.Marshal(outcome.value)
	if err != nil {
		return nil, err
	}
	return s.caller.Box.config.Redactor.JSON(value), nil
}

// callOf names an operation as the model would, so that events, gates and hooks need know no other way.
func (b *Box) callOf(op string, args json.RawMessage) model.Call {
	for _, t := range b.tools {
		if t.op == op && t.name != "" {
			return model.Call{Name: t.name, Args: args}
		}
	}
	return model.Call{Name: callSkill.Name, Args: encode(map[string]json.RawMessage{"name": encode(op), "args": args})}
}
