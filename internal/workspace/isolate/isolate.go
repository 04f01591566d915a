// Package isolate lets an eval's attempts work in the workspace itself, each from
// the same commit, and loses nothing of the user's on the way.
package isolate

import (
	"context"
	"fmt"

	"github.com/helixcoder/helix/internal/workspace/checkout"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
)

const keptIn = "files that may hold the only copy of something are kept in "

// Workspace is one that is reset before each attempt. Git knows nothing of ignored
// files, and would delete one that an attempt had renamed. So each attempt is
// recorded, and taken back before the reset.
type Workspace struct {
	start    *checkout.Start
	attempts *snapshot.Run
	warn     func(...string)
}

// Open saves the user's uncommitted work, and says through warn how to get it back.
func Open(ctx context.Context, start *checkout.Start, stateDir string, warn func(...string)) (*Workspace, error) {
	const getBack = " To set the last attempt's edits aside and get it back, run: git stash && git stash apply "
	store, err := snapshot.Open(stateDir, start.Dir())
	if err != nil {
		return nil, err
	}
	store.Omit(start.Spared)
	// Once HEAD has moved on, what an earlier eval left is the user's.
	session := "isolate " + start.Commit
	w := &Workspace{start: start, attempts: store.Begin(session, "isolate"), warn: warn}
	leftovers, err := store.Latest(session)
	if err != nil {
		return nil, err
	}
	if leftovers != nil {
		if err := w.takeBack(ctx, leftovers); err != nil {
			return nil, err
		}
		warn("the edits that the last --isolate left were taken back, and are a patch in " + snapshot.TakenBackDir(stateDir))
		if earlier := start.LastSaved(ctx); earlier != "" {
			warn("the uncommitted work that an earlier --isolate saved is still there." + getBack + earlier)
		}
	}
	ref, err := start.Save(ctx)
	if err != nil {
		return nil, fmt.Errorf("uncommitted work could not be saved, so nothing was reset: %w", err)
	}
	if ref != "" {
		warn("uncommitted work was saved before the reset." + getBack + ref)
	}
	return w, nil
}

// Attempt resets the workspace, and runs do in it.
func (w *Workspace) Attempt(ctx context.Context, do func() error) error {
	if err := w.reset(ctx); err != nil {
		return fmt.Errorf("the workspace could not be reset: %w", err)
	}
	return w.attempts.Record(ctx, nil, do)
}

func (w *Workspace) reset(ctx context.Context) error {
	// What is left after the taking back was too large to record, or ignored at the time.
	careful := w.attempts.Disturbed()
	if err := w.takeBack(ctx, w.attempts); err != nil {
		return err
	}
	kept, err := w.start.Reset(ctx, careful)
	for _, dir := range kept {
		w.warn(keptIn + dir)
	}
	return err
}

func (w *Workspace) takeBack(ctx context.Context, run *snapshot.Run) error {
	undone, err := run.TakeBack(ctx)
	if undone.Kept != "" {
		w.warn(keptIn + undone.Kept)
	}
	for name, why := range undone.Failures {
		return fmt.Errorf("%s cannot be put back: %s", name, why)
	}
	return err
}
