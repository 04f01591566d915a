package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

const (
	maxRetries       = 6 // of transient faults: about half a minute of backing off
	maxBrokenRetries = 3 // fewer, since each broken reply is paid for
	firstBackoff     = 500 * time.Millisecond
	maxWait          = 2 * time.Minute // the longest wait that a provider may ask for
)

// Observer follows the attempts of one [Ask]. Any of its fields may be nil.
type Observer struct {
	// Text receives the reply's text as it arrives.
	Text func(string)
	// Usage is called once for each attempt that reported any, failed ones too.
	Usage func(Usage)
	// Discard says that the text of the attempt so far no longer counts.
	Discard func(reason string)
	// Retry announces a wait. The message is a whole line that names the fault,
	// the wait and the attempt.
	Retry func(message string, wait time.Duration)
	// Proceed is called before each attempt; an error ends Ask with it.
	Proceed func() error
}

// Ask gets one whole reply, trying again after faults that may pass. The IDs of
// the reply's calls are unique in the conversation and valid at every provider.
//
// [Overflow] and [Truncated] are returned at once, for the caller to deal with;
// with Truncated the reply keeps its text. A reply that comes with an error
// never has calls.
func Ask(ctx context.Context, m Model, req Request, o Observer) (Reply, error) {
	retries := map[Kind]int{}
	for {
		if o.Proceed != nil {
			if err := o.Proceed(); err != nil {
				return Reply{}, err
			}
		}
		reply, err := attempt(ctx, m, req, o)
		fault, ok := errors.AsType[*Error](err)
		if !ok || !fault.mayPass() {
			return reply, err
		}
		retries[fault.Kind]++
		if err := backOff(ctx, *fault, retries[fault.Kind], o); err != nil {
			return reply, err
		}
	}
}

func attempt(ctx context.Context, m Model, req Request, o Observer) (Reply, error) {
	spoke := false
	reply, err := m.Stream(ctx, req, func(delta string) {
		spoke = true
		if o.Text != nil {
			o.Text(delta)
		}
	})
	if reply.Usage != (Usage{}) && o.Usage != nil {
		o.Usage(reply.Usage)
	}
	reply.Message.Role = Assistant
	if err == nil {
		nameCalls(reply.Message.Calls, req.Messages)
		return reply, nil
	}
	failed := Reply{Message: Message{Role: Assistant}, Usage: reply.Usage}
	var kind Kind
	if fault, ok := errors.AsType[*Error](err); ok {
		kind = fault.Kind
	}
	begun := spoke || kind == Broken
	switch {
	case ctx.Err() != nil:
		return failed, ctx.Err()
	case kind == Truncated:
		failed.Message.Text = reply.Message.Text
	case begun && o.Discard != nil:
		o.Discard(err.Error())
	}
	return failed, err
}

// backOff waits before the nth retry, or returns the error that ends the asking.
func backOff(ctx context.Context, fault Error, n int, o Observer) error {
	limit := maxRetries
	backoff := firstBackoff << (n - 1)
	if fault.Kind == Broken {
		limit = maxBrokenRetries
		backoff /= 4
	}
	// The jitter keeps parallel runs from coming back all at once.
	wait := cmp.Or(fault.Wait, backoff-rand.N(backoff/4))
	switch {
	case wait > maxWait:
		fault.Kind = Quota
		fault.Fix = fmt.Sprintf("the provider asks for a wait of %s: try again then, or use another model", formatWait(wait))
		return &fault
	case n > limit:
		fault.Fix = fmt.Sprintf("gave up after %d retries: %s", limit, cmp.Or(fault.Fix, "try again later, or use another model"))
		return &fault
	}
	if o.Retry != nil {
		o.Retry(fmt.Sprintf("%s; retry %d of %d in %s", fault.Error(), n, limit, formatWait(wait)), wait)
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func formatWait(d time.Duration) string {
	const day = 24 * time.Hour
	if d >= 2*day {
		return fmt.Sprintf("%d days", d.Round(day)/day)
	}
	return d.Round(100 * time.Millisecond).String()
}

// maxCallID is the longest ID that every provider takes.
const maxCallID = 40

// nameCalls replaces the IDs that are missing, taken or not valid everywhere.
func nameCalls(calls []Call, history []Message) {
	if len(calls) == 0 {
		return
	}
	taken := make(map[string]bool, len(history))
	for _, m := range history {
		for _, c := range m.Calls {
			taken[c.ID] = true
		}
	}
	for i := range calls {
		id := calls[i].ID
		for taken[id] || id != Identifier(id, maxCallID) {
			// Nine letters and digits: the only form that Mistral takes. Chance keeps
			// it apart from calls that a compaction has removed from the history.
			id = fmt.Sprintf("c%08x", rand.Uint32())
		}
		calls[i].ID = id
		taken[id] = true
	}
}

// Identifier returns s in the form that every provider takes as the name or ID
// of a call: 1 to n letters, digits, underscores and hyphens.
func Identifier(s string, n int) string {
	id := strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
			return r
		}
		return '_'
	}, s)
	return cmp.Or(id[:min(len(id), n)], "_")
}
