package snapshot

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/helixcoder/helix/protocol"
)

// history yields the runs of a [sessionKey] that changed anything, newest first.
// It ends with the first error, which it leaves in failure.
func (s *Store) history(key string, failure *error) iter.Seq[*Run] {
	return func(yield func(*Run) bool) {
		files, err := s.journals(key)
		*failure = err
		for _, file := range slices.Backward(files) {
			r, err := s.load(file)
			if err != nil {
				*failure = err
				return
			}
			changed := len(r.Changes())+len(r.journal.Moves)+len(r.journal.Uncovered) > 0
			if changed && !yield(r) {
				return
			}
		}
	}
}

// Latest returns the latest run that changed anything, or nil. An empty session
// stands for any.
func (s *Store) Latest(session string) (latest *Run, err error) {
	for r := range s.history(sessionKey(session), &err) {
		return r, nil
	}
	return nil, err
}

// Undone returns the runs at the end of a session that are taken back, newest first.
func (s *Store) Undone(session string) (runs []*Run, err error) {
	for r := range s.history(sessionKey(session), &err) {
		if !r.Undone() {
			break
		}
		runs = append(runs, r)
	}
	return runs, err
}

// sessionKey is the [sessionKey] of the run's session.
func (r *Run) sessionKey() string {
	_, rest, _ := strings.Cut(filepath.Base(r.file), "-")
	key, _, _ := strings.Cut(rest, "-")
	return "-" + key + "-"
}

// Whole returns the changes of a session's runs as those of one, which is only to
// be read, or nil. It leaves out runs that are undone. An empty session stands
// for the latest.
func (s *Store) Whole(session string) (*Run, error) {
	latest, err := s.Latest(session)
	if latest == nil {
		return nil, err
	}
	runs := slices.DeleteFunc(slices.Collect(s.history(latest.sessionKey(), &err)), (*Run).Undone)
	whole := s.newRun("")
	j := &whole.journal
	j.Run = latest.ID()
	for _, r := range slices.Backward(runs) {
		for name, e := range r.edits {
			if earlier, known := whole.edits[name]; known {
				e.Mixed = e.Mixed || whole.mixed(name, e.Before)
				e.Before = earlier.Before
			}
			whole.apply(e)
		}
		j.Moves = append(j.Moves, r.journal.Moves...)
		j.Uncovered = union(j.Uncovered, r.journal.Uncovered)
		j.Unwatched = union(j.Unwatched, r.journal.Unwatched)
		j.Later = union(j.Later, r.journal.Later)
	}
	return whole, err
}

func union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// Undo takes back the target's changes. A file that someone else has changed too
// is left alone. If an undo fails, is killed or leaves a file alone, the next one
// finishes it. After one that finished, a plain undo is a [Store.Redo].
func (s *Store) Undo(t protocol.Target) (protocol.Undone, error) {
	latest, err := s.Latest(t.Session)
	switch {
	case err != nil:
		return protocol.Undone{}, err
	case latest == nil:
	case t.All:
		return s.undoTogether(latest.sessionKey(), func(*Run) bool { return true })
	case !t.Back && latest.whollyUndone():
		return s.Redo(t)
	}
	return s.reverse(func(v *reversal) (err error) {
		for r := range s.history(sessionKey(t.Session), &err) {
			if r.whollyUndone() {
				continue
			}
			retried := r.Undone()
			if err := v.undoOrRedo(r, true, false); err != nil {
				return err
			}
			// A conflict that nobody settles must not bar the way to earlier runs.
			barred := t.Back && retried && v.changes == 0
			if !barred {
				break
			}
		}
		return err
	})
}

// UndoRuns takes back some runs of a session, as one undo.
func (s *Store) UndoRuns(session string, ids []string) (protocol.Undone, error) {
	return s.undoTogether(sessionKey(session), func(r *Run) bool { return slices.Contains(ids, r.ID()) })
}

// undoTogether takes back the chosen runs of a [sessionKey], so that one redo makes them all again.
func (s *Store) undoTogether(key string, chosen func(*Run) bool) (protocol.Undone, error) {
	return s.reverse(func(v *reversal) (err error) {
		together := false
		for r := range s.history(key, &err) {
			if r.whollyUndone() || !chosen(r) {
				continue
			}
			if err := v.undoOrRedo(r, true, together); err != nil {
				return err
			}
			together = true
		}
		return err
	})
}

// Redo makes again what the last undo took back or, with t.All, all that is undone.
func (s *Store) Redo(t protocol.Target) (protocol.Undone, error) {
	var err error
	var runs []*Run
	for r := range s.history(sessionKey(t.Session), &err) {
		if r.whollyDone() {
			break
		}
		runs = append(runs, r)
	}
	if err != nil {
		return protocol.Undone{}, err
	}
	report, err := s.reverse(func(v *reversal) error {
		for _, r := range slices.Backward(runs) {
			retried := !r.Undone()
			together := r.journal.Together
			if err := v.undoOrRedo(r, false, together); err != nil {
				return err
			}
			barred := retried && v.changes == 0
			if !t.All && !together && !barred {
				break
			}
		}
		return nil
	})
	report.Redid = true
	return report, err
}

func (r *Run) whollyDone() bool   { return !r.journal.Undone && !r.journal.Unfinished }
func (r *Run) whollyUndone() bool { return r.journal.Undone && !r.journal.Unfinished }

// undoOrRedo takes a run back or makes it again, and notes that in its journal.
func (v *reversal) undoOrRedo(r *Run, undo, together bool) error {
	p := r.plan()
	if !undo {
		p = p.inverse()
	}
	if err := v.check(p); err != nil {
		return fmt.Errorf("the run %s was left as it is: %w", r.ID(), err)
	}
	// A full state folder must not stand in the way of getting files back.
	r.journal.Undone = undo
	r.journal.Together = together
	r.journal.Unfinished = true
	_ = r.save()
	r.journal.Unfinished = !v.revert(p)
	v.gaps = append(v.gaps, r.Gaps()...)
	if err := r.save(); err != nil {
		v.gaps = append(v.gaps, fmt.Sprintf("This could not be noted in the state folder, so it may not be reversible: %s.", cause(err)))
	}
	return nil
}
