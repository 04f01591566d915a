package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/internal/workspace/snapshot"
	"github.com/helixcoder/helix/protocol"
)

func describe(i journal.Info) protocol.SessionInfo {
	return protocol.SessionInfo{
		Session: i.ID, Workspace: i.Workspace, Provider: i.Provider, Model: i.Model,
		Title: i.Title, Updated: i.Updated, Bytes: i.Bytes,
	}
}

func (e *Engine) store() (journal.Store, error) {
	dir, err := e.config.Env.StateDir()
	return journal.NewStore(dir), err
}

// stored finds a stored session. One out of the clients' reach is as good as none.
func (e *Engine) stored(id string) (store journal.Store, info journal.Info, err error) {
	store, err = e.store()
	if err != nil {
		return store, info, err
	}
	info, err = store.Stat(id)
	if err != nil || !e.reaches(info.Workspace) {
		return store, journal.Info{}, fmt.Errorf("session %q: %w", id, journal.ErrNotFound)
	}
	return store, info, nil
}

func (e *Engine) list(context.Context, struct{}) (protocol.SessionList, error) {
	store, err := e.store()
	if err != nil {
		return protocol.SessionList{}, err
	}
	e.mu.Lock()
	unstored := maps.Clone(e.sessions)
	e.mu.Unlock()
	all := []protocol.SessionInfo{}
	for info := range store.All() {
		delete(unstored, info.ID)
		if e.reaches(info.Workspace) {
			all = append(all, describe(info))
		}
	}
	for _, s := range unstored {
		info := s.info()
		info.Seq = 0
		info.Running = false
		all = append(all, info)
	}
	slices.SortStableFunc(all, func(a, b protocol.SessionInfo) int { return b.Updated.Compare(a.Updated) })
	return protocol.SessionList{Sessions: all}, nil
}

func (e *Engine) get(_ context.Context, ref protocol.SessionRef) (protocol.SessionInfo, error) {
	if s, err := e.session(ref.Session); err == nil {
		return s.info(), nil
	}
	_, info, err := e.stored(ref.Session)
	return describe(info), err
}

func (e *Engine) remove(_ context.Context, ref protocol.SessionRef) (none struct{}, err error) {
	store, info, err := e.stored(ref.Session)
	if err != nil {
		return none, err
	}
	if err := store.Delete(info.ID); err != nil {
		return none, fmt.Errorf("session %s: %w", info.ID, err)
	}
	if snapshots, err := e.snapshots(info.Workspace); err == nil {
		return none, snapshots.Forget(info.ID)
	}
	return none, nil
}

func (e *Engine) snapshots(workspace string) (*snapshot.Store, error) {
	dir, err := e.config.Env.StateDir()
	if err != nil {
		return nil, err
	}
	if workspace == "" {
		return nil, errors.New("the session is damaged, and names no workspace")
	}
	return snapshot.Open(dir, workspace)
}

// target finds the snapshots that a diff or an undo is about.
func (e *Engine) target(t protocol.Target) (store *snapshot.Store, workspace string, err error) {
	if s, err := e.session(t.Session); err == nil {
		return s.bench.Snapshots, s.info().Workspace, nil
	}
	switch {
	case t.Session != "":
		_, info, err := e.stored(t.Session)
		if err != nil {
			return nil, "", err
		}
		t.Workspace = info.Workspace
	case t.Workspace == "":
		return nil, "", refuse(protocol.CodeInvalidParams, "give a session or a workspace")
	}
	workspace, err = e.workspace(t.Workspace)
	if err != nil {
		return nil, "", coded(err, protocol.CodeInvalidParams)
	}
	store, err = e.snapshots(workspace)
	return store, workspace, err
}

func (e *Engine) diff(_ context.Context, t protocol.Target) (protocol.Diff, error) {
	diff := protocol.Diff{Files: []string{}, Patch: []byte{}}
	store, _, err := e.target(t)
	if err != nil {
		return diff, err
	}
	find := store.Latest
	if t.All {
		find = store.Whole
	}
	run, err := find(t.Session)
	if run == nil || err != nil {
		return diff, err
	}
	diff.Run = run.ID()
	diff.Files = workbench.ChangedFiles(run)
	diff.Gaps = run.Gaps()
	diff.Patch, err = run.Patch()
	return diff, err
}

// undo and redo take no context: a client that hangs up must not leave one half done.
func (e *Engine) undo(_ context.Context, t protocol.Target) (protocol.Undone, error) {
	return e.reverse(protocol.MethodSessionUndo, t, (*snapshot.Store).Undo)
}

func (e *Engine) redo(_ context.Context, t protocol.Target) (protocol.Undone, error) {
	return e.reverse(protocol.MethodSessionRedo, t, (*snapshot.Store).Redo)
}

func (e *Engine) reverse(method string, t protocol.Target, do func(*snapshot.Store, protocol.Target) (protocol.Undone, error)) (protocol.Undone, error) {
	if top := e.config.Operator; top != nil && top.ReadOnly {
		return protocol.Undone{}, beyond(method)
	}
	store, workspace, err := e.target(t)
	if err != nil {
		return protocol.Undone{}, err
	}
	release, err := claim(workspace)
	if err != nil {
		return protocol.Undone{}, err
	}
	defer release()
	return do(store, t)
}
