package workbench

import (
	"context"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/toolchain"
	"github.com/helixcoder/helix/internal/verify"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

// Base is what the revision that a change started from says about testing.
// It decides, so that a change cannot pick its own judge.
type Base struct {
	// Originals has the content then of those of some files that have changed since.
	Originals map[string]string
	// Test is the command that is detected there. It is empty if the options name one.
	Test string
}

// ReadBase looks at the base of the options, and at some files in it. An error is bad usage.
func ReadBase(ctx context.Context, stateDir string, o protocol.Options, files []string) (Base, error) {
	store, err := snapshot.Open(stateDir, o.Workspace)
	if err != nil {
		return Base{}, err
	}
	change, release, err := store.Against(ctx, o.Base)
	if err != nil {
		return Base{}, err
	}
	defer func() { _ = release() }()
	base := Base{Originals: map[string]string{}}
	for _, name := range files {
		if before, _, err := change.Content(name); err == nil {
			base.Originals[name] = text.Decode(before)
		}
	}
	if o.Test != "" {
		return base, nil
	}
	then, err := change.Copy(ctx, func(string) bool { return true })
	if err != nil {
		return Base{}, err
	}
	defer then.Remove()
	base.Test = toolchain.Detect(then.Dir)
	return base, nil
}

// Judge gives the verdict on the change from the base to the workspace, whoever
// made it. The bench must have a test command.
func (b *Bench) Judge(ctx context.Context, emit func(protocol.Payload)) (verify.Verdict, Changes, error) {
	change, release, err := b.Snapshots.Against(ctx, b.config.Settings.Base)
	if err != nil {
		return verify.Verdict{}, Changes{Files: []string{}}, err
	}
	defer func() { _ = release() }()
	r := &Run{bench: b, snapshot: change, trial: b.suite.BeginAfter(ctx, change, emit)}
	defer r.Close()
	verdict, err := r.Verify(ctx, 1)
	return verdict, r.Changes(), err
}
