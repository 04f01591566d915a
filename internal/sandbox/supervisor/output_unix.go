//go:build unix

package supervisor

import (
	"errors"
	"io"
	"os"
	"syscall"
	"time"
)

// maxPipe is the most that a pipe can hold.
const maxPipe = 1 << 20

// relay returns a pipe whose content goes to w. Call finish once the command has
// ended: it delivers all that was written by then, however slow w is, and does
// not wait for a process that got away with the pipe still open.
func relay(w io.Writer) (pipe *os.File, finish func(), err error) {
	r, pipe, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	if w == nil {
		w = io.Discard
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer r.Close()
		if _, err := io.Copy(w, r); errors.Is(err, os.ErrDeadlineExceeded) {
			_, _ = w.Write(unread(r))
		}
	}()
	return pipe, func() {
		pipe.Close()
		_ = r.SetReadDeadline(time.Now().Add(drain))
		<-done
	}, nil
}

// unread returns what a pipe holds, without waiting for more.
func unread(r *os.File) []byte {
	data := make([]byte, maxPipe)
	n := 0
	if conn, err := r.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), data) })
	}
	return data[:max(n, 0)]
}
