package attempt

import (
	"context"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// Answer is how the run of [Host.Ask] ended.
type Answer struct {
	protocol.RunCompleted
	// Priced is false when its cost means nothing.
	Priced bool
}

// Ask puts a question to a model that may read the tree that an attempt at the task starts from.
func (h *Host) Ask(ctx context.Context, task suite.Task, options protocol.Options, question string) (Answer, error) {
	task.Setup = ""
	task.Prompt = question
	options.ReadOnly = true
	p, err := h.prepare(ctx, Job{Task: task, Options: options})
	if err != nil {
		return Answer{}, err
	}
	defer p.close()
	var seen evidence
	err = p.driveHelix(ctx, &seen, &Result{})
	return Answer{seen.RunCompleted, seen.cost != nil && seen.cost.Priced}, err
}

// HiddenTests returns, as a patch, what the task's grader does to the tests.
func (h *Host) HiddenTests(ctx context.Context, task suite.Task) (patch string, err error) {
	task.Setup = ""
	p, err := h.prepare(ctx, Job{Task: task})
	if err != nil {
		return "", err
	}
	defer p.close()
	g := task.Grade
	for _, name := range slices.Sorted(maps.Keys(g.Files)) {
		before, _ := p.copy.Read(name) // the file may be new
		patch += udiff.Unified(name, name, before, g.Files[name])
	}
	for _, name := range slices.Sorted(maps.Keys(g.InlineTests)) {
		before, _ := p.copy.Read(name)
		patch += udiff.Unified(name, name, before, toolchain.WithInlineTests(name, before, g.InlineTests[name]))
	}
	return patch + g.Patch, nil
}
