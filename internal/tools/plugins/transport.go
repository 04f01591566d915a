package plugins

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

const (
	maxTraffic   = 16 << 20 // bytes that a server may send from one call to the next
	maxStderr    = 300      // bytes of its stderr in a notice
	writeTimeout = 10 * time.Second
	exitGrace    = 300 * time.Millisecond // for a server to end by itself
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
		return httpLink(s, m)
	}
	return stdioLink(s, c, m)
}

// stdioLink starts a server's command under a supervisor, which ends it and all
// that it has started, even if Helix is killed.
func stdioLink(s Server, c Config, m *meter) (link, error) {
	spec, err := command(s, c)
	if err != nil {
		return link{}, err
	}
	// Not an io.Pipe, which has no deadline.
	childIn, stdin, err := os.Pipe()
	if err != nil {
		return link{}, err
	}
	stdout, childOut := io.Pipe()
	stderr := new(tailWriter)
	ctx, stop := context.WithCancel(context.Background())
	lastWords := make(chan string, 1)
	go func() {
		exit, err := supervisor.Run(ctx, spec, supervisor.Streams{In: childIn, Out: childOut, Err: stderr})
		if err != nil {
			m.fail(fmt.Errorf("%s: %w", s.Command, err))
		}
		childIn.Close()
		childOut.Close()
		lastWords <- stderr.explain(exit)
	}()
	end := func() string {
		stdin.Close()
		stdout.Close()
		defer stop()
		defer time.AfterFunc(exitGrace, stop).Stop()
		return <-lastWords
	}
	lines := &jsonLines{Closer: stdout, from: bufio.NewReader(meteredReader{stdout, m})}
	return link{&mcp.IOTransport{Reader: lines, Writer: deadlineWriter{stdin}}, end}, nil
}

// command says what to start, and where.
func command(s Server, c Config) (spec supervisor.Spec, err error) {
	spec = supervisor.Spec{Path: s.Command, Argv: append([]string{s.Command}, s.Args...), Dir: disk.Abs(s.Cwd, c.Workspace, c.UserHome)}
	if _, err := os.Stat(spec.Dir); err != nil && s.Cwd != "" {
		return spec, fmt.Errorf(`its "cwd" cannot be used: %w`, err)
	}
	spec.Env = append([]string{}, c.Env...) // never nil, which would inherit Helix's keys
	for name, value := range s.Env {
		spec.Env = append(spec.Env, name+"="+value)
	}
	if filepath.Base(s.Command) == s.Command {
		spec.Path, err = exec.LookPath(s.Command)
	}
	return spec, err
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

func (w *tailWriter) explain(exit supervisor.Exit) (detail string) {
	if exit.Code > 0 && !exit.Stopped {
		detail = fmt.Sprintf("; exit code %d", exit.Code)
	}
	if tail := strings.TrimSpace(w.tail); tail != "" {
		detail += "; stderr: " + tail
	}
	return detail
}

// httpLink reaches a server at its URL. The headers go to no other host.
func httpLink(s Server, m *meter) (link, error) {
	address, err := url.Parse(s.URL)
	if err != nil {
		return link{}, errors.New(`its "url" is not a URL`)
	}
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute}
	client := &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
		// The SDK follows redirects only within the origin, but an SSE server may name any address for its messages.
		if !staysAt(address, req.URL) {
			return nil, fmt.Errorf("it wants its messages at %s, which is not its own address", req.URL.Host)
		}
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
	// Some programs write no type, and go by the address.
	if s.Type == "sse" || s.Type == "" && path.Base(address.Path) == "sse" {
		return link{&mcp.SSEClientTransport{Endpoint: s.URL, HTTPClient: client}, end}, nil
	}
	return link{&mcp.StreamableClientTransport{Endpoint: s.URL, HTTPClient: client, DisableStandaloneSSE: true}, end}, nil
}

// staysAt reports whether next is at the same host and port as origin, and no less private.
func staysAt(origin, next *url.URL) bool {
	return strings.EqualFold(next.Host, origin.Host) && (next.Scheme == origin.Scheme || next.Scheme == "https")
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }
