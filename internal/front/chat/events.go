package chat

import (
	"context"
	"errors"

	"github.com/helixcoder/helix/protocol"
)

// subscribe follows the session's events, until the chat leaves it.
func (m *model) subscribe() {
	ctx, cancel := context.WithCancel(m.ctx)
	m.unsubscribe = cancel
	stream := m.client.Events(ctx, m.session.Session, m.session.Seq)
	events := make(chan protocol.Event, 256)
	m.background(func() reply {
		defer close(events)
		failure := errors.New("the session was closed")
		for event, err := range stream {
			if err != nil {
				failure = err
				break
			}
			select {
			case events <- event:
			case <-ctx.Done():
			}
		}
		return func() {
			if ctx.Err() == nil {
				m.err = failure
				m.leaving = true
			}
		}
	})
	m.receive(events)
}

// receive takes all the events that are waiting, so that a burst is drawn once.
func (m *model) receive(events <-chan protocol.Event) {
	m.background(func() reply {
		first, open := <-events
		if !open {
			return func() {}
		}
		burst := []protocol.Event{first}
		for range len(events) {
			burst = append(burst, <-events)
		}
		return func() {
			for _, event := range burst {
				m.apply(event)
			}
			m.receive(events)
		}
	})
}
