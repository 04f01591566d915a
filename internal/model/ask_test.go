package model

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// faulty fails with each of its faults in turn, and then answers.
type faulty struct {
	faults []Error
	calls  []Call
	asked  int
}

func (f *faulty) Stream(_ context.Context, _ Request, onText func(string)) (Reply, error) {
	onText("words")
	reply := Reply{Message: Message{Text: "words", Calls: slices.Clone(f.calls)}, Usage: Usage{Output: 1}}
	if f.asked++; f.asked <= len(f.faults) {
		return reply, &f.faults[f.asked-1]
	}
	return reply, nil
}

func TestAsk(t *testing.T) {
	always := func(kind Kind) []Error { return slices.Repeat([]Error{{Kind: kind}}, 99) }
	for _, tt := range []struct {
		name           string
		faults         []Error
		asked          int
		kind           Kind
		says           string
		least, longest time.Duration
	}{
		{name: "no fault", asked: 1},
		{name: "a wait is kept", faults: []Error{{Kind: Transient, Wait: 2 * time.Second}}, asked: 2, least: 2 * time.Second, longest: 2 * time.Second},
		{name: "a wait of days is not", faults: []Error{{Kind: Transient, Wait: 16 * 24 * time.Hour}}, asked: 1, kind: Quota, says: "16 days"},
		{name: "overloaded for good", faults: always(Transient), asked: 7, kind: Transient, says: "gave up after 6", least: 23 * time.Second, longest: 32 * time.Second},
		{name: "broken for good", faults: always(Broken), asked: 4, kind: Broken, says: "gave up after 3", longest: time.Second},
		{name: "wrong key", faults: always(Auth), asked: 1, kind: Auth},
		{name: "overflow", faults: always(Overflow), asked: 1, kind: Overflow},
		{name: "truncated", faults: always(Truncated), asked: 1, kind: Truncated},
	} {
		t.Run(tt.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m, began := &faulty{faults: tt.faults, calls: []Call{{ID: "a"}}}, time.Now()
				var paid, announced, discarded int
				reply, err := Ask(t.Context(), m, Request{}, Observer{
					Usage:   func(Usage) { paid++ },
					Retry:   func(string, time.Duration) { announced++ },
					Discard: func(string) { discarded++ },
				})
				if took := time.Since(began); took < tt.least || took > tt.longest {
					t.Errorf("waited %s, want %s to %s", took, tt.least, tt.longest)
				}
				if m.asked != tt.asked || paid != tt.asked || announced != tt.asked-1 {
					t.Errorf("asked %d times, paid %d, announced %d retries; want %d attempts", m.asked, paid, announced, tt.asked)
				}
				var kind Kind
				if fault, ok := errors.AsType[*Error](err); ok {
					kind = fault.Kind
				}
				if kind != tt.kind || !strings.Contains(fmt.Sprint(err), tt.says) {
					t.Errorf("got %s error %v, want %s saying %q", kind, err, tt.kind, tt.says)
				}
				if (len(reply.Message.Calls) > 0) != (err == nil) {
					t.Errorf("calls %v came with error %v", reply.Message.Calls, err)
				}
				kept := len(reply.Message.Text) / len("words")
				if (kept == 1) != (err == nil || kind == Truncated) || discarded != tt.asked-kept {
					t.Errorf("kept %d texts and discarded %d", kept, discarded)
				}
			})
		})
	}
}

func TestAskStopsWaitingWhenCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		m := &faulty{faults: []Error{{Kind: Transient, Wait: time.Minute}}}
		if _, err := Ask(ctx, m, Request{}, Observer{}); !errors.Is(err, context.DeadlineExceeded) || m.asked != 1 {
			t.Errorf("got %v after %d attempts", err, m.asked)
		}
	})
}

func TestAskChecksBeforeEachAttempt(t *testing.T) {
	m, spent := &faulty{faults: []Error{{Kind: Transient, Wait: 1}}}, errors.New("over budget")
	_, err := Ask(t.Context(), m, Request{}, Observer{Proceed: func() error { return []error{nil, spent}[m.asked] }})
	if !errors.Is(err, spent) || m.asked != 1 {
		t.Errorf("got %v after %d attempts", err, m.asked)
	}
}

func TestAskNamesCalls(t *testing.T) {
	m := &faulty{calls: []Call{{ID: "good"}, {ID: "good"}, {}, {ID: "old"}, {ID: "functions.read:0"}, {ID: strings.Repeat("x", 41)}}}
	reply, err := Ask(t.Context(), m, Request{Messages: []Message{{Calls: []Call{{ID: "old"}}}}}, Observer{})
	if err != nil || reply.Message.Calls[0].ID != "good" {
		t.Fatalf("got %+v, %v", reply, err)
	}
	taken := map[string]bool{"old": true}
	for _, c := range reply.Message.Calls {
		if taken[c.ID] || c.ID == "" || len(c.ID) > maxCallID || strings.ContainsAny(c.ID, ".:") {
			t.Errorf("ID %q is taken or not valid", c.ID)
		}
		taken[c.ID] = true
	}
}

func TestErrorIsOneSafeLine(t *testing.T) {
	err := &Error{Status: 401, Message: "bad\n\x1b[31mkey", Fix: "set it"}
	if got, want := err.Error(), "bad key (HTTP 401); set it"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
