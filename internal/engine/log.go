package engine

import (
	"encoding/json"
	"sort"
	"sync"
	"time"

	"github.com/helixcoder/helix/internal/agent"
	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/journal"
	"github.com/helixcoder/helix/protocol"
)

// eventLog is a session's events. Writers only append and readers keep their
// own place, so a slow reader holds nobody up.
type eventLog struct {
	session  string
	redactor *redact.Redactor

	mu      sync.Mutex
	events  []journal.Event
	file    *journal.Writer
	run     string            // empty between runs
	held    []protocol.Notice // from between runs
	changed chan struct{}     // closed at the next change, if a reader waits for one
	closed  bool
	readers int
	updated time.Time
}

// begin emits a run's first event, and then the notices that waited for a run.
func (l *eventLog) begin(run string, started protocol.RunStarted) (after int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	after = l.seq()
	l.run = run
	l.append(started)
	for _, notice := range l.held {
		l.append(notice)
	}
	l.held = nil
	return after
}

// emit adds an event to the current run.
func (l *eventLog) emit(p protocol.Payload) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if notice, ok := p.(protocol.Notice); ok && l.run == "" {
		l.held = append(l.held, notice)
	}
	if l.run != "" {
		l.append(p)
	}
	if _, last := p.(protocol.RunCompleted); last {
		l.run = ""
	}
}

func (l *eventLog) warn(message string) {
	l.emit(protocol.Notice{Level: protocol.Warn, Message: message})
}

func (l *eventLog) append(p protocol.Payload) {
	nested, isNested := p.(agent.Nested)
	if isNested {
		p = nested.Payload
	}
	// Payloads hold only plain values and JSON that was decoded before.
	data, _ := json.Marshal(p)
	l.updated = time.Now()
	event := protocol.Event{
		Seq: l.seq() + 1, Time: l.updated.UTC(), Session: l.session, Run: l.run,
		Type: p.EventType(), Data: l.redactor.JSON(data), Parent: nested.Parent,
	}
	line, _ := json.Marshal(event)
	l.events = append(l.events, journal.Event{Seq: event.Seq, JSON: line})
	l.file.Event(l.events[len(l.events)-1])
	l.wake()
}

func (l *eventLog) seq() int64 {
	if len(l.events) == 0 {
		return 0
	}
	return l.events[len(l.events)-1].Seq
}

func (l *eventLog) wake() {
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

// after returns the events that follow seq, and a channel that closes when
// there is more to know. The channel is nil once the log is closed.
func (l *eventLog) after(seq int64) ([]journal.Event, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed == nil && !l.closed {
		l.changed = make(chan struct{})
	}
	first := sort.Search(len(l.events), func(i int) bool { return l.events[i].Seq > seq })
	return l.events[first:], l.changed
}

// locked changes or reads the log's fields.
func (l *eventLog) locked(do func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	do()
}

func (l *eventLog) touched() (when time.Time) {
	l.locked(func() { when = l.updated })
	return when
}

// finishInterrupted ends a run that a kill left open, so that for every reader
// each call completes and each run ends.
func (l *eventLog) finishInterrupted(changedBy func(run string) []string) {
	result := ending(protocol.StatusError, "Helix was stopped before the run ended.")
	result.OpenRisks = []string{"The run may have left unverified changes: see `helix diff`."}
	var ends []protocol.Payload // of the calls that were left open
	completed := map[string]bool{}
scan:
	for i := len(l.events) - 1; i >= 0; i-- {
		var event protocol.Event
		_ = json.Unmarshal(l.events[i].JSON, &event)
		switch p := event.Payload().(type) {
		case protocol.RunCompleted:
			break scan
		case protocol.ToolCompleted:
			completed[p.Call] = true
		case protocol.ToolRequested:
			if !completed[p.Call] {
				ends = append(ends, agent.Inside(event.Parent, protocol.ToolCompleted{Call: p.Call, Tool: p.Tool, Class: p.Class, Error: "interrupted"}))
			}
		case protocol.CostUpdated:
			result.CostUSD = max(result.CostUSD, p.USD)
		}
		l.run = event.Run
	}
	if l.run == "" {
		return
	}
	result.ChangedFiles = changedBy(l.run)
	for _, end := range ends {
		l.emit(end)
	}
	l.emit(result)
}
