package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/helixcoder/helix/helm"
	"github.com/helixcoder/helix/helm/skills/fs"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/policy"
	"github.com/helixcoder/helix/internal/tools/hooks"
	"github.com/helixcoder/helix/protocol"
)

// A Caller is one conversation's use of a Box, for one run.
type Caller struct {
	Box  *Box
	Seen *Seen
	// Ask opens a gate. It returns nil if the call is approved, and else the
	// refusal for the model, which is a [Declined] if the answer was no.
	Ask func(ctx context.Context, q Question) error
	// Change runs do, and records for undo what it changes in paths, or anywhere
	// if paths is nil.
	Change func(ctx context.Context, paths []string, do func() error) error
	// Hooks may be nil.
	Hooks *hooks.Runner
	// RunTests runs some tests, or all. It is nil if the run is not verified.
	RunTests func(ctx context.Context, tests []string) (report string, passed bool, err error)

	nesting
}

// A Question is what a gate asks about.
type Question struct {
	Call model.Call
	// Parent is the call inside which this one is made, if any.
	Parent string
	Op     string
	Diff   string
	// Rules would allow this command, and others that start like it.
	Rules []string
}

// A Step is a call that has been parsed, and waits for its turn.
type Step struct {
	// ID is the call's in events, where that of an inner call starts with its Parent's.
	ID, Parent string
	// Tool is the name that was called.
	Tool string
	// Alone says that no other call may run beside it, whatever its class.
	Alone bool
	Class protocol.Class
	// Args are the arguments as they were understood.
	Args json.RawMessage
	// Run carries the call out. Whatever goes wrong is an outcome for the model to act on.
	Run func(context.Context, Host) Outcome
}

// call is a call on its way through the pipeline.
type call struct {
	Caller
	asked model.Call
	host  Host

	// Set by parsing:
	tool    *tool
	helm    *helm.Helm // has the operation
	op      helm.Info
	request helm.Request

	plan
	hookNotes []string // for the model
}

// A plan is what a call would do now, and whether it may.
type plan struct {
	reach
	permission helm.Permission
	lookup     bool       // it is a command that only reads
	change     *fs.Change // nil unless a file's content changes
}

// Prepare starts a call on the pipeline: parse, judge, hooks, ask, run and
// record, hooks, present. A tool may make further calls in the same way.
func (c Caller) Prepare(ctx context.Context, asked model.Call) Step {
	if c.parent != "" {
		asked.ID = c.parent + "/" + asked.ID
	}
	next := &call{Caller: c, asked: asked}
	unparsed := next.parse(ctx)
	run := func(ctx context.Context, host Host) Outcome {
		next.host = host
		if unparsed != nil {
			return next.present(ctx, Outcome{}, unparsed)
		}
		outcome, err := next.carryOut(ctx)
		return next.present(ctx, outcome, err)
	}
	alone := next.tool != nil && next.tool.alone
	return Step{ID: asked.ID, Parent: c.parent, Tool: asked.Name, Alone: alone, Class: next.class(), Args: next.asked.Args, Run: run}
}

func (c *call) class() protocol.Class { return policy.ClassOf(c.op.Effects) }

func (c *call) parse(ctx context.Context) error {
	if c.asked.Fault != "" {
		return errors.New(c.asked.Fault)
	}
	args, err := c.route(ctx)
	if err != nil {
		return err
	}
	if c.decode(args) == nil {
		return nil
	}
	args = forgive(args, c.op.InputSchema)
	if err := c.decode(args); err != nil {
		return err
	}
	if c.asked.Name != callSkill.Name {
		c.asked.Args = args
	}
	return nil
}

// decode validates arguments, and makes them the call's input.
func (c *call) decode(args json.RawMessage) (err error) {
	c.request, err = c.helm.Parse(c.op.Name, args)
	if err == nil && c.onFiles() {
		c.request.Input = withoutMarks(c.request.Input)
	}
	return err
}

func (c *call) carryOut(ctx context.Context) (_ Outcome, err error) {
	c.plan, err = c.judge()
	if err != nil {
		return Outcome{}, err
	}
	hookAsks, err := c.beforeUse(ctx)
	if err != nil {
		return Outcome{}, err
	}
	diff := c.Box.diff(c.change)
	gated := c.permission == helm.Ask || hookAsks
	if gated {
		question := Question{Call: c.asked, Parent: c.parent, Op: c.Op, Diff: diff, Rules: c.Box.config.Policy.Prefixes(c.Action)}
		if err := c.Ask(ctx, question); err != nil {
			return Outcome{}, cmp.Or[error](ctx.Err(), denial{err})
		}
	}
	outcome, err := c.runRecorded(ctx, gated)
	if err != nil {
		return outcome, err
	}
	c.afterUse(ctx, &outcome)
	outcome.Diff = diff
	return outcome, nil
}

// runRecorded runs the tool, and has what it changes recorded for undo.
func (c *call) runRecorded(ctx context.Context, gated bool) (Outcome, error) {
	var outcome Outcome
	run := func() (err error) {
		// A gate can wait a long time, and so can a change, for the baseline.
		if gated || c.changesFiles() {
			if err := c.judgeAgain(); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		outcome, err = c.tool.run(ctx, c)
		return err
	}
	var err error
	if c.changesFiles() {
		err = c.Change(ctx, c.changeable(), run)
	} else {
		err = run()
	}
	return outcome, err
}

// judge applies the policy and then the tool's own guards, so that nobody is
// asked about a call that would fail.
func (c *call) judge() (plan, error) {
	reach, mistake := c.tool.touches(c)
	reach.Op = c.op.Name
	if c.tool.declaration != nil {
		reach.Op = c.tool.name
	}
	reach.Tool = c.asked.Name
	reach.Effects = c.op.Effects

	if err := c.subagentRefusal(reach.Op, reach.Effects); err != nil {
		return plan{}, err
	}
	decision := c.Box.config.Policy.Decide(reach.Action, c.op.Default)
	switch {
	case decision.Permission == helm.Deny:
		return plan{}, denial{errors.New(decision.Reason)}
	case errors.Is(mistake, fs.ErrOutside):
		return plan{}, denial{mistake}
	case mistake != nil:
		return plan{}, mistake
	}
	p := plan{reach: reach, permission: decision.Permission, lookup: decision.Lookup}
	if reach.preview == nil {
		return p, nil
	}
	var err error
	p.change, err = reach.preview()
	return p, err
}

// judgeAgain checks that the call is still allowed, and still does what was shown.
func (c *call) judgeAgain() error {
	now, err := c.judge()
	if isDenial(err) {
		return err
	}
	if err != nil || !slices.Equal(now.targets, c.targets) || !reflect.DeepEqual(now.change, c.change) {
		what := cmp.Or(text.List(c.targets, 2), "the workspace")
		return fmt.Errorf("%s changed while this call waited, so nothing was done: read it again", what)
	}
	return nil
}

func (c *call) changesFiles() bool {
	writes := slices.Contains(c.op.Effects, helm.Write) || slices.Contains(c.op.Effects, helm.Exec)
	return writes && !c.unrecorded && !c.lookup
}

// changeable returns the paths that the call may change, or nil for any.
func (c *call) changeable() []string {
	if c.folder {
		return nil
	}
	return c.targets
}
