package plugins

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helixcoder/helix/internal/base/redact"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

const (
	maxTraffic   = 16 << 20 // bytes that a server may send from one call to the next
	maxStderr    = 300      // bytes of its stderr in a notice
	keptStderr   = 16 << 10 // bytes that are redacted before those are cut from them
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
	end       func() farewell // ends the server
}

// farewell is how a server's process ended. It is empty for a server at a URL.
type farewell struct {
	exit   supervisor.Exit
	stderr string
}

// explain returns the rest of a sentence. It redacts before it cuts, since half of a secret would pass.
func (f farewell) explain(redactor *redact.Redactor) (detail string) {
	if f.exit.Code > 0 && !f.exit.Stopped {
		detail = fmt.Sprintf("; exit code %d", f.exit.Code)
	}
	if tail := strings.TrimSpace(text.Tail(redactor.String(f.stderr), maxStderr)); tail != "" {
		detail += "; stderr: " + tail
	}
	return detail
}

func connect(s Server, c Config, m *meter) (link, error) {
	if s.URL != "" {
		return httpLink(s, m)
	}
	return stdioLink(s, c, m)
}
