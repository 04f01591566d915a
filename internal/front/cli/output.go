package cli

import (
	"bytes"
	"context"
	"io"
	"sync"
	"syscall"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
)

// stallGrace is how long a write may take once the command has been told to end.
const stallGrace = 2 * time.Second

// An output is stdout or stderr as commands write to it: no CI system takes its
// text for a command, and a reader that has stalled cannot keep Helix from ending.
type output struct {
	io.Writer
	// exact changes no byte, for a patch or a protocol.
	exact io.Writer
	// direct is the process's own stream, for a terminal.
	direct io.Writer
}

func newOutput(ctx context.Context, direct io.Writer) output {
	exact := &impatientWriter{out: direct, ending: ctx.Done()}
	return output{Writer: text.WithoutCICommands(exact), exact: exact, direct: direct}
}

// An impatientWriter treats a stalled reader as one that has gone, once ending is closed.
type impatientWriter struct {
	out    io.Writer
	ending <-chan struct{}

	mu     sync.Mutex
	gaveUp bool
}

func (w *impatientWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.gaveUp {
		return 0, syscall.EPIPE
	}
	// A blocked write cannot be stopped, so it may outlive this call and p.
	data := bytes.Clone(p)
	done := make(chan error, 1)
	go func() {
		_, err := w.out.Write(data)
		done <- err
	}()
	var err error
	select {
	case err = <-done:
	case <-w.ending:
		select {
		case err = <-done:
		case <-time.After(stallGrace):
			w.gaveUp = true
			err = syscall.EPIPE
		}
	}
	if err != nil {
		return 0, err
	}
	return len(p), nil
}
