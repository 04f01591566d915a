package plugins

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/helixcoder/helix/internal/base/disk"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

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
	ended := make(chan farewell, 1)
	go func() {
		exit, err := supervisor.Run(ctx, spec, supervisor.Streams{In: childIn, Out: childOut, Err: stderr})
		if err != nil {
			m.fail(fmt.Errorf("%s: %w", s.Command, err))
		}
		childIn.Close()
		childOut.Close()
		ended <- farewell{exit, stderr.tail}
	}()
	end := func() farewell {
		stdin.Close()
		stdout.Close()
		defer stop()
		defer time.AfterFunc(exitGrace, stop).Stop()
		return <-ended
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
	w.tail = text.Tail(w.tail+string(p), keptStderr)
	return len(p), nil
}
