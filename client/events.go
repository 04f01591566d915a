package client

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/helixcoder/helix/protocol"
)

const (
	maxEventBytes = 64 << 20
	// maxReconnects counts failures in a row; their pauses add up to 13 s.
	maxReconnects = 8
	firstPause    = 50 * time.Millisecond
)

// Events yields the session's events that follow seq after, each once and in
// order, and reconnects when the stream breaks. For an open session it waits
// for more; it ends once the session is closed and all are read. An error is
// the last thing yielded.
func (c *Client) Events(ctx context.Context, session string, after int64) iter.Seq2[protocol.Event, error] {
	return func(yield func(protocol.Event, error) bool) {
		failures := 0
		for {
			progressed := false
			done, err := c.stream(ctx, session, after, func(e protocol.Event) bool {
				after = e.Seq
				progressed = true
				failures = 0
				return yield(e, nil)
			})
			if done {
				return
			}
			_, refused := errors.AsType[*protocol.Error](err)
			if refused || failures == maxReconnects {
				yield(protocol.Event{}, err)
				return
			}
			if progressed {
				continue
			}
			select {
			case <-time.After(firstPause << failures):
				failures++
			case <-ctx.Done():
				yield(protocol.Event{}, ctx.Err())
				return
			}
		}
	}
}

// stream reads one connection. It is done when each declines or the engine has
// no more to send; otherwise the error says why the connection ended.
func (c *Client) stream(ctx context.Context, session string, after int64, each func(protocol.Event) bool) (done bool, err error) {
	header := http.Header{"Last-Event-Id": {strconv.FormatInt(after, 10)}, "Accept": {"text/event-stream"}}
	reply, err := c.send(ctx, http.MethodGet, protocol.EventsPath(url.PathEscape(session)), nil, header)
	if err != nil {
		return false, err
	}
	defer reply.Body.Close()
	if reply.StatusCode == http.StatusNoContent {
		return true, nil
	}
	lines := bufio.NewScanner(reply.Body)
	lines.Buffer(nil, maxEventBytes)
	for lines.Scan() {
		data, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		if !ok {
			continue
		}
		var event protocol.Event
		if err := json.Unmarshal(data, &event); err != nil {
			return false, fmt.Errorf("reading events: %w", err)
		}
		if !each(event) {
			return true, nil
		}
	}
	if lines.Err() != nil {
		return false, lines.Err()
	}
	return false, io.ErrUnexpectedEOF
}

// Run starts a run and follows it to its end; see [Client.Follow].
func (c *Client) Run(ctx context.Context, session, prompt string, each func(protocol.Event) error) (protocol.RunCompleted, error) {
	if err := ctx.Err(); err != nil {
		return protocol.RunCompleted{}, err
	}
	// A start that was abandoned half way could leave a run with nobody to cancel it.
	run, err := c.Start(context.WithoutCancel(ctx), session, prompt)
	if err != nil {
		return protocol.RunCompleted{}, err
	}
	return c.Follow(ctx, session, run, each)
}

// Follow passes every event of a run to each, which may be nil, and returns the
// result. If ctx ends, it cancels the run and follows on to the cancelled
// result. If each fails, it does the same without calling each again, and
// returns that error beside the result.
func (c *Client) Follow(ctx context.Context, session string, run protocol.RunRef, each func(protocol.Event) error) (protocol.RunCompleted, error) {
	detached := context.WithoutCancel(ctx)
	// Should cancelling fail, the stream fails too, and reports it.
	cancel := func() { _ = c.Cancel(detached, session) }
	cancelled := make(chan struct{})
	stopWatching := context.AfterFunc(ctx, func() {
		cancel()
		close(cancelled)
	})
	defer stopWatching()
	var failure error
	for event, err := range c.Events(detached, session, run.After) {
		if err != nil {
			return protocol.RunCompleted{}, err
		}
		if each != nil && failure == nil {
			failure = each(event)
			if failure != nil {
				cancel()
			}
		}
		if event.Type == (protocol.RunCompleted{}).EventType() {
			if !stopWatching() {
				<-cancelled // a cancel that is still on its way could end the next run
			}
			result, _ := event.Payload().(protocol.RunCompleted)
			return result, failure
		}
	}
	return protocol.RunCompleted{}, errors.New("the session was closed before its run ended")
}
