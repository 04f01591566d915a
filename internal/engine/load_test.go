package engine_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"go.uber.org/goleak"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/engine/enginetest"
	"github.com/helixcoder/helix/internal/model"
	"github.com/helixcoder/helix/internal/model/modeltest"
	"github.com/helixcoder/helix/protocol"
)

func TestMain(m *testing.M) {
	// Idle connections and the tracing worker belong to the model SDKs.
	goleak.VerifyTestMain(m, goleak.IgnoreCurrent(), goleak.IgnoreAnyFunction("net/http.(*persistConn).readLoop"), goleak.IgnoreAnyFunction("net/http.(*persistConn).writeLoop"))
}

// chatty is a model that sends so many deltas, once hold lets it.
type chatty struct {
	deltas int
	hold   func()
}

func (c chatty) Stream(_ context.Context, _ model.Request, onText func(string)) (model.Reply, error) {
	c.hold()
	for range c.deltas {
		onText("some words\n")
	}
	return model.Reply{Message: model.Message{Text: "Done."}}, nil
}

// crowd runs n sessions at once on a served engine, each followed by a client
// that keeps hanging up. No reply starts before all are asked for.
func crowd(t testing.TB, n int) {
	var arrived, followers sync.WaitGroup
	arrived.Add(n)
	e := engine.New(engine.Config{Env: enginetest.Env(t), Script: func() model.Model {
		return chatty{100, func() { arrived.Done(); arrived.Wait() }}
	}})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- e.Serve(ctx, listener, "token") }()
	c := client.New("http://"+listener.Addr().String(), "token")
	for range n {
		session := open(t, c, protocol.Options{Workspace: t.TempDir(), NoTest: true})
		if _, err := c.Start(ctx, session, "talk"); err != nil {
			t.Fatal(err)
		}
		followers.Go(func() {
			for seq := int64(0); ; {
				for event, err := range c.Events(ctx, session, seq) {
					if seq++; err != nil || event.Seq != seq {
						t.Errorf("want event %d, got %d: %v", seq, event.Seq, err)
						return
					}
					if _, done := event.Payload().(protocol.RunCompleted); done {
						return
					}
					if seq%23 == 0 {
						break
					}
				}
			}
		})
	}
	followers.Wait()
	http.DefaultClient.CloseIdleConnections()
	stop()
	if err := <-served; err != nil {
		t.Error(err)
	}
}

func TestNoEventIsLostAcrossReconnects(t *testing.T) { crowd(t, 20) }

func Benchmark200Sessions(b *testing.B) {
	var memory runtime.MemStats
	for b.Loop() {
		crowd(b, 200)
	}
	runtime.ReadMemStats(&memory)
	b.ReportMetric(float64(memory.Sys)/1e6, "MB-from-OS")
}

func TestASlowReaderHoldsNobodyUp(t *testing.T) {
	e := engine.New(engine.Config{Env: enginetest.Env(t), Script: func() model.Model { return chatty{5000, func() {}} }})
	t.Cleanup(e.Close)
	c := client.InProcess(e)
	session := open(t, c, protocol.Options{Workspace: t.TempDir(), NoTest: true})
	run, err := c.Start(t.Context(), session, "talk")
	if err != nil {
		t.Fatal(err)
	}
	for range c.Events(t.Context(), session, 0) {
		if result, err := c.Follow(t.Context(), session, run, nil); err != nil || result.Status != protocol.StatusOK {
			t.Error(result, err)
		}
		break
	}
}

func TestAFullEngineLetsIdleSessionsGo(t *testing.T) {
	c, dir := enginetest.New(t, modeltest.New(t, modeltest.Script()).Env()...), t.TempDir()
	first := open(t, c, protocol.Options{Workspace: dir, NoTest: true})
	if _, err := c.Run(t.Context(), first, "hello", nil); err != nil {
		t.Fatal(err)
	}
	for range 256 {
		open(t, c, protocol.Options{Workspace: dir, NoTest: true})
	}
	if _, err := c.Start(t.Context(), first, "more"); code(err) != protocol.CodeNotFound {
		t.Errorf("the oldest session is still open: %v", err)
	}
	open(t, c, protocol.Options{Session: first, NoTest: true})
}

func BenchmarkResume10000Events(b *testing.B) {
	e := engine.New(engine.Config{Env: enginetest.Env(b), Script: func() model.Model { return chatty{10_000, func() {}} }})
	b.Cleanup(e.Close)
	c := client.InProcess(e)
	options := protocol.Options{Workspace: b.TempDir(), NoTest: true}
	options.Session = open(b, c, options)
	if _, err := c.Run(b.Context(), options.Session, "talk", nil); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if err := c.Close(b.Context(), options.Session); err != nil {
			b.Fatal(err)
		}
		open(b, c, options)
	}
}

// reader is a model that reads so many files, one in each turn.
type reader struct{ files int }

func (r reader) Stream(_ context.Context, req model.Request, onText func(string)) (model.Reply, error) {
	onText("Reading the next file.")
	reply := model.Reply{Message: model.Message{Text: "Reading the next file."}, Usage: model.Usage{Input: 1000}}
	if turn := len(req.Messages) / 2; turn < r.files {
		reply.Message.Calls = []model.Call{{Name: "read_file", Args: fmt.Appendf(nil, `{"path":"%d"}`, turn)}}
	}
	return reply, nil
}

// BenchmarkTurn is our time for a turn that reads 2 KB, from the reply to the
// client, with the session stored. The provider's encoding has its own benchmark.
func BenchmarkTurn(b *testing.B) {
	for _, turns := range []int{20, 200} {
		b.Run(fmt.Sprint(turns, "-turns"), func(b *testing.B) {
			dir := b.TempDir()
			for i := range turns {
				if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i)), []byte(strings.Repeat("a line of source code, more or less\n", 56)), 0o644); err != nil {
					b.Fatal(err)
				}
			}
			e := engine.New(engine.Config{Env: enginetest.Env(b), Script: func() model.Model { return reader{turns} }})
			b.Cleanup(e.Close)
			c := client.InProcess(e)
			for b.Loop() {
				if result, err := c.Run(b.Context(), open(b, c, protocol.Options{Workspace: dir, NoTest: true}), "read", nil); len(result.RetrievedFiles) != turns {
					b.Fatal(result, err)
				}
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*turns), "ms/turn")
		})
	}
}
