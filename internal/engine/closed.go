package engine

import (
	"maps"
	"sync"
	"weak"

	"github.com/helixcoder/helix/internal/journal"
)

// closedLogs lets all readers of a stored session share one copy of its events,
// which goes when the last of them does. The zero value is ready.
type closedLogs struct {
	mu   sync.Mutex // held during a load, so that readers who come together wait for the same one
	logs map[storedVersion]weak.Pointer[eventLog]
}

// A storedVersion tells states of a session's file apart: another Helix may add to it.
type storedVersion struct {
	id      string
	bytes   int64
	updated int64
}

func (c *closedLogs) load(store journal.Store, info journal.Info) (*eventLog, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	version := storedVersion{info.ID, info.Bytes, info.Updated.UnixNano()}
	if log := c.logs[version].Value(); log != nil {
		return log, nil
	}
	content, err := store.Read(info.ID)
	if err != nil {
		return nil, err
	}
	if c.logs == nil {
		c.logs = map[storedVersion]weak.Pointer[eventLog]{}
	}
	maps.DeleteFunc(c.logs, func(_ storedVersion, log weak.Pointer[eventLog]) bool { return log.Value() == nil })
	log := &eventLog{events: content.Events, closed: true}
	c.logs[version] = weak.Make(log)
	return log, nil
}
