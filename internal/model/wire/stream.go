package wire

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/model"
)

const (
	maxEvent     = 16 << 20
	maxStream    = 128 << 20 // thrice the longest reply of any model, sent a token at a time
	maxErrorBody = 64 << 10
	// drainTime is how long to wait, after the last event, for the end of the
	// response, which frees its connection for the next request.
	drainTime = 100 * time.Millisecond
)

// What a [Reader] can say of an event.
var (
	ErrDone     = errors.New("the stream is over")
	ErrReported = errors.New("the stream reports an error")
)

var errStalled = errors.New("the stream stalled")

// remote is a [model.Model] behind HTTP.
type remote struct {
	client *Client
	// encoder has the format that the host last took.
	encoder atomic.Pointer[encoder]
	// thinksFirst is set once a reply has begun with a thought that had no opening tag.
	thinksFirst atomic.Bool
}

// Stream asks again in another spelling if the host refuses the request and the
// format knows one. A spelling is kept only once it has worked.
func (r *remote) Stream(ctx context.Context, req model.Request, onText func(string)) (model.Reply, error) {
	spoke := false
	show := func(text string) {
		spoke = true
		onText(text)
	}
	e := r.encoder.Load()
	var refusal *model.Error
	for {
		reply, err := r.request(ctx, e, req, show)
		if err == nil {
			r.encoder.Store(e)
		}
		fault, ok := errors.AsType[*model.Error](err)
		begun := spoke || reply.Usage != model.Usage{}
		switch {
		case ok && refusal != nil && lacksRoute(fault):
			return reply, refusal
		case !ok || begun || e.format.Instead == nil:
			return reply, err
		}
		next, ok := e.format.Instead(fault)
		if !ok {
			return reply, err
		}
		refusal = fault
		e = r.client.config.newEncoder(next)
	}
}

func lacksRoute(fault *model.Error) bool {
	return fault.Kind == model.Setup && (fault.Status == http.StatusNotFound || fault.Status == http.StatusMethodNotAllowed)
}

// request makes one request.
func (r *remote) request(ctx context.Context, e *encoder, req model.Request, onText func(string)) (model.Reply, error) {
	body, err := e.encode(req)
	if err != nil {
		return model.Reply{}, fmt.Errorf("encoding the request: %w", err)
	}
	watched, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	draft := &Draft{onText: onText, thinksFirst: r.thinksFirst.Load()}
	err = r.exchange(watched, e.format, func() { cancel(errStalled) }, body, draft)
	if fault, ok := errors.AsType[*model.Error](err); ok && fault.Kind == model.Malformed {
		draft.Fail(fault.Kind, fault.Message)
		err = nil
	}
	if slices.ContainsFunc(draft.Blocks, func(b *Block) bool { return b.text.unopened }) {
		r.thinksFirst.Store(true)
	}
	reply := model.Reply{Usage: draft.Usage}
	switch {
	case err == nil:
		reply.Message, err = draft.message(e.signer)
	case ctx.Err() != nil:
		err = ctx.Err()
	case errors.Is(context.Cause(watched), errStalled):
		config := r.client.config
		err = &model.Error{Kind: model.Broken, Message: fmt.Sprintf("%s sent nothing for %s", config.BaseURL.Host, config.Stall)}
	}
	return reply, err
}

// exchange sends body and reads the stream into draft. It calls abort if the
// host falls silent.
func (r *remote) exchange(ctx context.Context, format Format, abort func(), body []byte, draft *Draft) error {
	config := r.client.config
	watchdog := time.AfterFunc(config.Stall, abort)
	defer watchdog.Stop()
	resp, err := format.Post(ctx, r.client, body)
	if err != nil {
		return err
	}
	defer resp.Body.Close()

	read := format.Read(draft)
	sawEvent := false
	stream := &io.LimitedReader{R: watchedReader{resp.Body, watchdog, config.Stall}, N: maxStream}
	stray, err := scanEvents(stream, func(data []byte) error {
		sawEvent = true
		if string(data) == "[DONE]" {
			if format.EndsAtDone && len(draft.Blocks) > 0 {
				draft.Stop()
			}
			return ErrDone
		}
		err := read(data)
		switch {
		case err == nil || errors.Is(err, ErrDone):
			return err
		case errors.Is(err, ErrReported):
			return config.classify(0, nil, data)
		default:
			return &model.Error{Kind: model.Broken, Message: "an event of the stream cannot be read: " + err.Error()}
		}
	})
	if errors.Is(err, ErrDone) && draft.stopped {
		watchdog.Reset(drainTime)
		_, _ = io.CopyN(io.Discard, resp.Body, maxErrorBody)
	}
	notAStream := err == nil && !sawEvent && !isStream(resp) && len(stray) > 0
	var fault *model.Error
	switch {
	case errors.As(err, &fault):
		return fault
	case parseErrorBody(stray).Message != "":
		return config.classify(0, nil, stray)
	case draft.stopped:
		return nil
	case stream.N == 0 || errors.Is(err, bufio.ErrTooLong):
		message := fmt.Sprintf("the reply is over the limit of %s, or %s an event", text.Size(maxStream), text.Size(maxEvent))
		return &model.Error{Kind: model.Invalid, Message: message}
	case notAStream:
		return &model.Error{Kind: model.Setup, Message: "the host's answer is not a stream: " + text.Head(string(stray), 100), Fix: config.fixHost()}
	}
	return &model.Error{Kind: model.Broken, Message: "the stream ended before the reply was whole"}
}

func isStream(resp *http.Response) bool {
	return strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream")
}

// watchedReader runs the watchdog only while it waits for the host.
type watchedReader struct {
	io.Reader
	watchdog *time.Timer
	stall    time.Duration
}

func (w watchedReader) Read(p []byte) (int, error) {
	w.watchdog.Reset(w.stall)
	defer w.watchdog.Stop()
	return w.Reader.Read(p)
}

// scanEvents passes the data of each server-sent event to handle, until that
// fails. It returns the first lines that belong to no event, which the SDKs'
// decoders would drop: hosts put errors there.
func scanEvents(r io.Reader, handle func(data []byte) error) (stray []byte, err error) {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxEvent)
	var data []byte
	for lines.Scan() {
		line := lines.Bytes()
		field, value, _ := bytes.Cut(line, []byte(":"))
		switch {
		case len(line) == 0:
			if event := bytes.TrimSpace(data); len(event) > 0 {
				if err := handle(event); err != nil {
					return stray, err
				}
			}
			data = data[:0]
		case string(field) == "data":
			data = append(append(data, value...), '\n')
			if len(data) > maxEvent {
				return stray, bufio.ErrTooLong
			}
		case len(field) == 0, string(field) == "event", string(field) == "id", string(field) == "retry":
		default:
			stray = append(stray, line[:min(len(line), maxErrorBody-len(stray))]...)
		}
	}
	if json.Valid(data) { // a last event that lacks only its blank line
		if err := handle(bytes.TrimSpace(data)); err != nil {
			return stray, err
		}
	}
	return stray, lines.Err()
}
