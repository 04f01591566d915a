package attempt

import (
	"bytes"
	"encoding/json"
	"path"
	"time"

	"github.com/helixcoder/helix/internal/eval/report"
	"github.com/helixcoder/helix/internal/eval/suite"
	"github.com/helixcoder/helix/protocol"
)

// evidence is what a run's events show.
type evidence struct {
	protocol.RunCompleted
	log        bytes.Buffer
	start, end time.Time
	cost       *protocol.CostUpdated
	// baseline is what the tests printed before any change.
	baseline string
	// green is whether any verify passed, and edits counts the writes until then.
	green bool
	edits int
}

func (e *evidence) observe(event protocol.Event) error {
	e.end = event.Time
	if e.start.IsZero() {
		e.start = event.Time
	}
	switch p := event.Payload().(type) {
	case protocol.RunCompleted:
		e.RunCompleted = p
	case protocol.CostUpdated:
		e.cost = &p
	case protocol.ToolCompleted:
		if p.OK && p.Class == protocol.ClassWrite && !e.green {
			e.edits++
		}
	case protocol.VerifyBaseline:
		e.baseline = p.Output
	case protocol.VerifyResult:
		e.green = e.green || p.Passed
	}
	return json.NewEncoder(&e.log).Encode(event)
}

// add records an event that no engine sent.
func (e *evidence) add(payload protocol.Payload) {
	data, _ := json.Marshal(payload) // payloads always encode
	_ = e.observe(protocol.Event{Time: time.Now(), Type: payload.EventType(), Data: data})
}

// conclude fills in how the run ended.
func (e *evidence) conclude(record *report.Attempt) {
	record.Status = e.Status
	record.Proof = e.Proof
	record.Iterations = e.Iterations
	record.ChangedFiles = len(e.ChangedFiles)
}

// measure fills in all that the events of Helix's own run tell.
func (e *evidence) measure(task suite.Task, record *report.Attempt) {
	e.conclude(record)
	record.LatencyMS = new(e.end.Sub(e.start).Milliseconds())
	if c := e.cost; c != nil {
		record.Unpriced = !c.Priced
		if c.Priced {
			record.CostUSD = new(c.USD)
		}
		record.Tokens = &report.Tokens{Input: c.InputTokens, CacheRead: c.CacheReadTokens, CacheWrite: c.CacheWriteTokens, Output: c.OutputTokens}
	}
	if e.green {
		record.EditsToGreen = new(e.edits)
	}
	gold, read := pathSet(task.Gold.Files), pathSet(e.RetrievedFiles)
	hits := 0.0
	for file := range read {
		if gold[file] {
			hits++
		}
	}
	if len(gold) > 0 {
		record.ContextRecall = new(hits / float64(len(gold)))
	}
	if len(gold) > 0 && len(read) > 0 {
		record.ContextPrecision = new(hits / float64(len(read)))
	}
}

func pathSet(files []string) map[string]bool {
	set := map[string]bool{}
	for _, file := range files {
		set[path.Clean(file)] = true
	}
	return set
}
