package sandbox

import (
	"context"
	"io"
	"time"

	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

const (
	watchEvery = 500 * time.Millisecond
	maxWatched = 16 << 10
)

type watchKey struct{}

// Watch has each command that starts under the context show its raw output so
// far, now and then, and "" when it has ended. A quick command shows nothing.
// A nil show ends the watching.
func Watch(ctx context.Context, show func(output string)) context.Context {
	return context.WithValue(ctx, watchKey{}, show)
}

// watch taps the streams, if the context asks for that.
func watch(ctx context.Context, streams *supervisor.Streams) (stop func()) {
	show, _ := ctx.Value(watchKey{}).(func(string))
	if show == nil {
		return func() {}
	}
	output := NewCapture(maxWatched)
	shared := streams.Out == streams.Err
	streams.Out = io.MultiWriter(streams.Out, output)
	streams.Err = io.MultiWriter(streams.Err, output)
	if shared { // one writer keeps the order
		streams.Err = streams.Out
	}
	ended := make(chan struct{})
	go func() {
		start, shown := time.Now(), ""
		for {
			select {
			case ended <- struct{}{}:
				return
			case <-time.After(watchEvery + time.Since(start)/60): // all that is shown is stored, so a long command slows down
			}
			if now := output.String(); now != shown {
				shown = now
				show(now)
			}
		}
	}()
	return func() {
		<-ended
		show("")
	}
}
