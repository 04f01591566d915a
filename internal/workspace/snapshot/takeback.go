package snapshot

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/protocol"
)

// TakenBackDir holds a patch of each set of changes that Helix took back unasked.
func TakenBackDir(stateDir string) string { return filepath.Join(snapshotsDir(stateDir), "taken-back") }

// TakeBack undoes all that the run has changed so far, and the run goes on as if
// it had not. What is left alone, as a conflict, still counts as the run's change.
func (r *Run) TakeBack(ctx context.Context) (protocol.Undone, error) {
	r.changing.Lock()
	defer r.changing.Unlock()
	if err := r.finish(ctx); err != nil {
		return protocol.Undone{}, err
	}
	report, err := r.withdraw()
	if err != nil || len(r.unsaved)+len(r.saved.Moves) == 0 {
		return report, err
	}
	return report, r.save()
}

// RecordOnly runs do, and counts what it does to paths, which are as in
// [Run.Changes], as the run's. Every other file that it changed is put back.
func (r *Run) RecordOnly(ctx context.Context, paths []string, do func() error) error {
	return r.record(ctx, &pending{Whole: true}, func(st *step) error {
		doErr := do()
		others := r.store.newRun("")
		if err := others.settle(context.WithoutCancel(ctx), st); err != nil {
			return errors.Join(doErr, err)
		}
		for _, name := range paths {
			delete(others.edits, name)
		}
		_, err := others.withdraw()
		return errors.Join(doErr, err)
	})
}

// withdraw reverts the run's changes and forgets them. Nobody asked for it file
// by file, and a user's edit during a command passes for the command's, so it
// first saves them as a patch.
func (r *Run) withdraw() (protocol.Undone, error) {
	p := r.plan()
	if err := r.store.check(p); err != nil {
		return protocol.Undone{}, fmt.Errorf("nothing was taken back: %w", err)
	}
	if patch, err := r.Patch(); err != nil || len(patch) > 0 {
		name := fmt.Sprintf("%s-%s.patch", time.Now().Format("20060102-150405.000000"), filepath.Base(r.store.workspace))
		// With no room for the patch, the files are kept in the workspace.
		if err != nil || disk.Replace(filepath.Join(TakenBackDir(r.store.state), name), patch, 0o600) != nil {
			p.careful = true
		}
	}
	return r.store.reverse(func(v *reversal) error {
		finished := v.revert(p)
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, e := range p.edits {
			if v.look(string(e.Path)) == e.Before {
				e.After = e.Before
				r.set(e)
			}
		}
		if finished {
			r.journal.Moves = nil
			r.journal.Originals = nil
			r.journal.risk = risk{}
		}
		return nil
	})
}
