package attempt

import (
	"context"
	"maps"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/protocol"
)

// Answer is how the run of [Trial.Ask] ended.
type Answer struct {
	protocol.RunCompleted
	// Priced is false when its cost means nothing.
	Priced bool
}

// Ask puts a question to a model that works in the trial's copy.
func (t *Trial) Ask(ctx context.Context, question string) (Answer, error) {
	t.place.Task.Prompt = question
	var seen evidence
	err := t.place.driveHelix(ctx, &seen, &Result{})
	return Answer{seen.RunCompleted, seen.cost != nil && seen.cost.Priced}, err
}

// HiddenTests returns, as a patch, what the task's grader does to the tests.
func (t *Trial) HiddenTests() (patch string) {
	p := t.place
	g := p.Task.Grade
	for _, name := range slices.Sorted(maps.Keys(g.Files)) {
		before, _ := p.copy.Read(name) // the file may be new
		patch += udiff.Unified(name, name, before, g.Files[name])
	}
	for _, name := range slices.Sorted(maps.Keys(g.InlineTests)) {
		before, _ := p.copy.Read(name)
		patch += udiff.Unified(name, name, before, toolchain.WithInlineTests(name, before, g.InlineTests[name]))
	}
	return patch + g.Patch
}
