package plugins

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helixcoder/helix/internal/base/text"
)

const (
	maxTraffic   = 16 << 20 // bytes that a server may send from one call to the next
	maxStderr    = 300      // bytes of its stderr in a notice
	writeTimeout = 10 * time.Second
	exitGrace    = 300 * time.Millisecond // for each step of ending a server
)

// meter stops a server that floods, with one huge message or with many.
type meter struct {
	used atomic.Int64
	fail context.CancelCauseFunc
}

type meteredReader struct {
	io.ReadCloser
	meter *meter
}

func (m meteredReader) Read(p []byte) (int, error) {
	n, err := m.ReadCloser.Read(p)
	if m.meter.used.Add(int64(n)) > maxTraffic {
		err = fmt.Errorf("it sent more than the limit of %s", text.Size(maxTraffic))
		m.meter.fail(err)
	}
	return n, err
}

// link is the way to one server.
type link struct {
	transport mcp.Transport
	// end ends the server, and returns what it had to say, as the rest of a sentence.
	end func() string
}

func connect(s Server, c Config, m *meter) (link, error) {
	if s.URL != "" {
		return httpLink(s, m), nil
	}
	return stdioLink(s, c, m)
}

// stdioLink starts a server's command, in a process group that ends with it.
func stdioLink(s Server, c Config, m *meter) (link, error) {
	cmd := exec.Command(s.Command, s.Args...)
	stderr := new(tailWriter)
	cmd.Dir = c.Workspace
	cmd.Stderr = stderr
	cmd.WaitDelay = exitGrace
	cmd.Env = append([]string{}, c.Env...) // never nil, which would inherit Helix's keys
	for name, value := range s.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	// Pipes of our own: those of exec.Cmd have no deadline, and lose unread output on Wait.
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return link{}, err
	}
	defer childIn.Close()
	stdout, childOut, err := os.Pipe()
	if err != nil {
		stdin.Close()
		return link{}, err
	}
	defer childOut.Close()
	cmd.Stdin, cmd.Stdout = childIn, childOut
	if err := startGroup(cmd); err != nil {
		stdin.Close()
		stdout.Close()
		return link{}, err
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState has the outcome
		endGroup(cmd.Process, true)
		close(exited)
	}()
	end := func() string {
		stdin.Close()
		defer stdout.Close()
		for _, force := range []bool{false, true} {
			select {
			case <-exited:
			case <-time.After(exitGrace):
				endGroup(cmd.Process, force)
			}
		}
		<-exited
		return stderr.explain(cmd.ProcessState.ExitCode())
	}
	lines := &jsonLines{Closer: stdout, from: bufio.NewReader(meteredReader{stdout, m})}
	return link{&mcp.IOTransport{Reader: lines, Writer: deadlineWriter{stdin}}, end}, nil
}

// jsonLines skips the banners and logs that many servers print among their messages.
type jsonLines struct {
	io.Closer
	from *bufio.Reader
	line []byte
}

func (j *jsonLines) Read(p []byte) (int, error) {
	for len(j.line) == 0 {
		line, err := j.from.ReadBytes('\n')
		if err != nil {
			return 0, err
		}
		var message struct{ JSONRPC string }
		if json.Unmarshal(line, &message) == nil && message.JSONRPC != "" {
			j.line = line
		}
	}
	n := copy(p, j.line)
	j.line = j.line[n:]
	return n, nil
}

// deadlineWriter writes to a server, which may have stopped reading.
type deadlineWriter struct{ *os.File }

func (w deadlineWriter) Write(p []byte) (int, error) {
	_ = w.SetWriteDeadline(time.Now().Add(writeTimeout)) // Windows has none
	return w.File.Write(p)
}

// tailWriter keeps the end of what is written to it.
type tailWriter struct{ tail string }

func (w *tailWriter) Write(p []byte) (int, error) {
	w.tail = text.Tail(w.tail+string(p), maxStderr)
	return len(p), nil
}

func (w *tailWriter) explain(exitCode int) (detail string) {
	if exitCode > 0 {
		detail = fmt.Sprintf("; exit code %d", exitCode)
	}
	if tail := strings.TrimSpace(w.tail); tail != "" {
		detail += "; stderr: " + tail
	}
	return detail
}

// httpLink reaches a server at its URL. The SDK follows redirects only within
// the URL's origin, so the headers go nowhere else.
func httpLink(s Server, m *meter) link {
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	client := &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
		ctx := req.Context()
		if req.Method == http.MethodDelete { // the goodbye, which must not hold up Helix's exit
			defer base.CloseIdleConnections()
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, 3*exitGrace)
			defer cancel()
		}
		req = req.Clone(ctx)
		for name, value := range s.Headers {
			req.Header.Set(name, value)
		}
		resp, err := base.RoundTrip(req)
		if err == nil {
			resp.Body = meteredReader{resp.Body, m}
		}
		return resp, err
	})}
	end := func() string {
		base.CloseIdleConnections()
		return ""
	}
	return link{&mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, DisableStandaloneSSE: true}, end}
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
