package engine_test

import (
	"fmt"
	"iter"
	"runtime"
	"testing"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/protocol"
)

// talk holds a run in a session, and closes that.
func talk(t testing.TB, c *client.Client, o protocol.Options) (session string) {
	session = open(t, c, o)
	if _, err := c.Run(t.Context(), session, "talk", nil); err != nil {
		t.Fatal(err)
	}
	if err := c.Close(t.Context(), session); err != nil {
		t.Fatal(err)
	}
	return session
}

func talkative(t testing.TB, deltas int) *client.Client {
	e := engine.New(engine.Config{Env: enginetest.Env(t), Script: func() model.Model { return chatty{deltas, func() {}} }})
	t.Cleanup(e.Close)
	return client.InProcess(e)
}

// stall takes a session's first event, and no more until leave is called.
func stall(t testing.TB, c *client.Client, session string) (leave func()) {
	next, leave := iter.Pull2(c.Events(t.Context(), session, 0))
	if _, err, _ := next(); err != nil {
		t.Fatal(err)
	}
	return leave
}

func TestAStalledReaderHidesNoLaterRunFromOthers(t *testing.T) {
	c := talkative(t, 500)
	options := protocol.Options{Workspace: t.TempDir(), NoTest: true}
	options.Session = talk(t, c, options)
	defer stall(t, c, options.Session)()
	talk(t, c, options)
	runs := 0
	for event := range c.Events(t.Context(), options.Session, 0) {
		if _, done := event.Payload().(protocol.RunCompleted); done {
			runs++
		}
	}
	if runs != 2 {
		t.Errorf("read %d runs", runs)
	}
}

// BenchmarkStalledReaders is the memory that readers of one closed session hold.
func BenchmarkStalledReaders(b *testing.B) {
	heap := func() float64 {
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		return float64(memory.HeapAlloc) / 1e6
	}
	for _, size := range []struct{ events, readers int }{{10_000, 30}, {100_000, 30}, {100_000, 300}} {
		b.Run(fmt.Sprint(size.events, "-events-", size.readers, "-readers"), func(b *testing.B) {
			c := talkative(b, size.events)
			session := talk(b, c, protocol.Options{Workspace: b.TempDir(), NoTest: true})
			heap() // a second collection frees what pools held
			idle := heap()
			for b.Loop() {
				var leaving []func()
				for range size.readers {
					leaving = append(leaving, stall(b, c, session))
				}
				b.ReportMetric(heap()-idle, "MB-held")
				for _, leave := range leaving {
					leave()
				}
			}
		})
	}
}
