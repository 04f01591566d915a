package snapshot

import "context"

// A process in the background changes files between the run's steps too. While
// there is one, the time after each step is a step as well, and each starts from
// the very tree that the last one ended with, so that no write falls between two.

// Watch has the run record the time between its steps, whenever busy is true at
// the end of one. Call it before the first step.
func (r *Run) Watch(busy func() bool) { r.busy = busy }

// Settle records what has changed since the last step, and stops watching until the next.
func (r *Run) Settle(ctx context.Context) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	if r.unsettled == nil {
		return nil
	}
	return r.finish(context.WithoutCancel(ctx))
}

// startWatching begins the step that lasts until the next one. It starts from a
// tree, or from the workspace as it is if that is nil.
func (r *Run) startWatching(ctx context.Context, from tree) error {
	release, err := r.store.objects.hold(ctx)
	if err != nil {
		return err
	}
	st, err := r.begin(ctx, &pending{Whole: true}, from)
	if err != nil {
		_ = release()
		return err
	}
	stop := r.startHeartbeat()
	st.stopWatching = func() {
		stop()
		_ = release()
	}
	r.unsettled = st
	return nil
}
