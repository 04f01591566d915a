package engine

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/internal/workbench"
	"github.com/helixcoder/helix/protocol"
)

func (e *Engine) history(_ context.Context, ref protocol.SessionRef) (protocol.History, error) {
	log, err := e.logOf(ref.Session)
	if err != nil {
		return protocol.History{}, err
	}
	return log.history(), nil
}

// history reads the conversation's prompts from the events.
func (l *eventLog) history() protocol.History {
	h := protocol.History{Exchanges: []protocol.Exchange{}}
	events, _ := l.after(0)
	for _, stored := range events {
		// Most events are pieces of a reply, and not worth decoding.
		if !bytes.Contains(stored.JSON, []byte(`"type":"run.`)) && !bytes.Contains(stored.JSON, []byte(`"type":"session.`)) {
			continue
		}
		var event protocol.Event
		_ = json.Unmarshal(stored.JSON, &event)
		switch p := event.Payload().(type) {
		case protocol.RunStarted:
			if p.Chore == "" {
				h.Exchanges = append(h.Exchanges, protocol.Exchange{Run: event.Run, Seq: event.Seq, Prompt: p.Prompt})
			}
		case protocol.RunCompleted:
			h.CostUSD += p.CostUSD
			if i := indexOf(h.Exchanges, event.Run); i >= 0 {
				h.Exchanges[i].Status = p.Status
				h.Exchanges[i].Summary = p.Summary
			}
		case protocol.SessionRewound:
			if i := indexOf(h.Exchanges, p.Run); i >= 0 {
				h.Exchanges = h.Exchanges[:i]
			}
		}
	}
	return h
}

func indexOf(exchanges []protocol.Exchange, run string) int {
	return slices.IndexFunc(exchanges, func(e protocol.Exchange) bool { return e.Run == run })
}

// withdrawCutShort marks the latest prompt that has ended, if its run was stopped
// half way. That is left to the next run, since a kill leaves no time for it.
func (s *session) withdrawCutShort() {
	hasNotEnded := func(e protocol.Exchange) bool { return e.Status == "" }
	exchanges := slices.DeleteFunc(s.log.history().Exchanges, hasNotEnded)
	cutShort := []protocol.Status{protocol.StatusCancelled, protocol.StatusError, protocol.StatusOverBudget}
	if len(exchanges) > 0 && slices.Contains(cutShort, exchanges[len(exchanges)-1].Status) {
		s.agent.Conversation.Withdraw()
	}
}

func (e *Engine) rewind(s *session, to protocol.Rewind) (protocol.RunRef, error) {
	if top := e.config.Operator; top != nil && top.ReadOnly {
		return protocol.RunRef{}, beyond(protocol.MethodSessionRewind)
	}
	exchanges := s.log.history().Exchanges
	i := indexOf(exchanges, to.Run)
	if i < 0 {
		return protocol.RunRef{}, refuse(protocol.CodeNotFound, "the conversation has no run %q: see %s", to.Run, protocol.MethodSessionHistory)
	}
	earlier, err := journal.NewStore(s.stateDir).Before(s.id, exchanges[i].Seq)
	if err != nil {
		return protocol.RunRef{}, refuse(protocol.CodeInvalidParams, "only a stored session can be rewound: %v", err)
	}
	var runs []string
	for _, exchange := range exchanges[i:] {
		runs = append(runs, exchange.Run)
	}
	return s.chore("rewind", func(_ context.Context, _ *workbench.Run, task agent.Task) protocol.RunCompleted {
		undone, err := s.undoRuns(runs, task.Options.ReadOnly)
		if err != nil {
			return ending(protocol.StatusError, err.Error())
		}
		s.agent.Conversation.Rewind(earlier)
		s.agent.Instructions.Forget()
		s.seen.Clear()
		s.log.emit(protocol.SessionRewound{Run: to.Run, Undone: undone})
		return ending(protocol.StatusOK, "The session was rewound.")
	})
}

// undoRuns claims the workspace if the session's own runs do not.
func (s *session) undoRuns(runs []string, readOnly bool) (protocol.Undone, error) {
	if readOnly {
		release, err := claim(s.info().Workspace)
		if err != nil {
			return protocol.Undone{}, err
		}
		defer release()
	}
	return s.bench.Snapshots.UndoRuns(s.id, runs)
}
