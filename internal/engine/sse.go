package engine

import (
	"bufio"
	"cmp"
	"fmt"
	"net/http"
	"strconv"
	"time"
)

const (
	// heartbeat keeps proxies from closing a quiet stream.
	heartbeat = 15 * time.Second
	// maxStall is how long a reader may take nothing. It can reconnect and lose nothing.
	maxStall = time.Minute
)

func (e *Engine) serveEvents(w http.ResponseWriter, r *http.Request) {
	seq, err := strconv.ParseInt(cmp.Or(r.Header.Get("Last-Event-ID"), "0"), 10, 64)
	if err != nil || seq < 0 {
		http.Error(w, "Last-Event-ID must be the seq of an event", http.StatusBadRequest)
		return
	}
	log, err := e.logOf(r.PathValue("id"))
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	// 204 is how SSE tells a client not to reconnect.
	if events, more := log.after(seq); len(events) == 0 && more == nil {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	log.locked(func() { log.readers++ })
	defer log.locked(func() { log.readers-- })
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	control := http.NewResponseController(w)
	out := bufio.NewWriter(w)
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for {
		events, more := log.after(seq)
		for _, event := range events {
			_ = control.SetWriteDeadline(time.Now().Add(maxStall))
			fmt.Fprintf(out, "id: %d\ndata: ", event.Seq)
			// Formatting would copy the event for each reader. out keeps its first error.
			_, _ = out.Write(event.JSON)
			if _, err := out.WriteString("\n\n"); err != nil {
				return
			}
			seq = event.Seq
		}
		_ = control.SetWriteDeadline(time.Now().Add(maxStall))
		if out.Flush() != nil || control.Flush() != nil || more == nil {
			return
		}
		select {
		case <-more:
		case <-beat.C:
			_, _ = out.WriteString(":\n\n")
		case <-r.Context().Done():
			return
		}
	}
}

// logOf returns the log of an open session, or a closed one of a stored session.
func (e *Engine) logOf(id string) (*eventLog, error) {
	if s, err := e.session(id); err == nil {
		return s.log, nil
	}
	store, info, err := e.stored(id)
	if err != nil {
		return nil, err
	}
	return e.closedLogs.load(store, info)
}
