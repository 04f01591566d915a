package client

import (
	"context"
	"io"
	"net/http"
)

// handlerTransport serves each request by calling a handler, and streams the
// response through a pipe.
type handlerTransport struct{ handler http.Handler }

func (t handlerTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	reader, writer := io.Pipe()
	w := &pipeResponse{body: writer, header: http.Header{}, status: make(chan int, 1)}
	context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	go func() {
		defer writer.Close()
		defer w.Flush()
		t.handler.ServeHTTP(w, request.WithContext(ctx))
	}()
	return &http.Response{StatusCode: <-w.status, Header: w.header, Body: pipeBody{reader, cancel}, Request: request}, nil
}

type pipeResponse struct {
	body   io.Writer
	header http.Header
	status chan int
	begun  bool
}

func (w *pipeResponse) Header() http.Header { return w.header }

func (w *pipeResponse) WriteHeader(status int) {
	if !w.begun {
		w.begun = true
		w.status <- status
	}
}

func (w *pipeResponse) Flush() { w.WriteHeader(http.StatusOK) }

func (w *pipeResponse) Write(p []byte) (int, error) {
	w.Flush()
	return w.body.Write(p)
}

// pipeBody ends the handler when it is closed, as hanging up would.
type pipeBody struct {
	io.Reader
	hangUp context.CancelFunc
}

func (b pipeBody) Close() error {
	b.hangUp()
	return nil
}
