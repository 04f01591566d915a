// Package script runs a model's JavaScript in a second copy of this program. The
// script can only ask its parent to make calls, and a greedy one ends only that copy.
package script

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/sandbox"
)

const (
	maxCalls = 2000
	// maxTime counts the script's own work, not the time that its calls and their gates take.
	maxTime    = 30 * time.Second
	maxMemory  = 512 << 20
	maxMessage = 16 << 20 // bytes of a call's arguments, or of the result
)

var (
	errCalls   = fmt.Errorf("the script was stopped after %d calls: do the work in parts", maxCalls)
	errTime    = fmt.Errorf("the script was stopped after computing for %s: look for a loop that does not end", maxTime)
	errMemory  = fmt.Errorf("the script was stopped for using more than %s of memory: keep less at a time", text.Size(maxMemory))
	errMessage = fmt.Errorf("the script was stopped for sending more than %s at once", text.Size(maxMessage))
)

// A Handler carries out a script's call. The script can catch its error.
type Handler func(op string, args json.RawMessage) (json.RawMessage, error)

// A request is a line from the child: a call if it has an Op, and else the script's end.
type request struct {
	Op     string          `json:"op,omitempty"`
	Args   json.RawMessage `json:"args,omitempty"`
	Result string          `json:"result,omitempty"`
	Error  string          `json:"error,omitempty"`
}

// A reply is a line from the parent. The first one's Value is the code.
type reply struct {
	Value json.RawMessage `json:"value,omitempty"`
	Error string          `json:"error,omitempty"`
}

// Run runs code as the body of an async function, and returns its result: a
// string as it is, and any other value as JSON.
func Run(ctx context.Context, box *sandbox.Sandbox, code string, handle Handler) (string, error) {
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	// With a file as its input, the child's end does not wait for the end of the replies.
	stdin, replies, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer replies.Close()
	requests, stdout := io.Pipe()

	ctx, stop := context.WithCancelCause(ctx)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		var stderr strings.Builder
		child := sandbox.Command{Argv: []string{program, childFlag}, Input: stdin, Stdout: stdout, Stderr: &stderr}
		_, err := box.With(seal).Run(sandbox.Watch(ctx, nil), child) // its output is not for the user
		if err == nil {
			err = explainCrash(stderr.String())
		}
		stop(err)
		stdin.Close()
		stdout.Close()
	}()
	result, err := serve(ctx, stop, code, requests, replies, handle)
	stop(nil)
	requests.Close()
	<-ended
	return result, err
}

// seal leaves the child no way to change a file or reach a host, except its calls.
func seal(c *sandbox.Config) {
	c.AllowNet = false
	c.ReadOnly = true
}

// serve answers the child's calls until the script ends, or reaches a limit.
func serve(ctx context.Context, stop context.CancelCauseFunc, code string, requests io.Reader, replies io.Writer, handle Handler) (string, error) {
	lines := bufio.NewScanner(requests)
	lines.Buffer(nil, maxMessage)
	var answer reply
	answer.Value, _ = json.Marshal(code)
	timeLeft := maxTime
	for calls := 0; ; calls++ {
		began := time.Now()
		limit := time.AfterFunc(timeLeft, func() { stop(errTime) })
		_ = json.NewEncoder(replies).Encode(answer) // a child that has gone sends no more
		more := lines.Scan()
		limit.Stop()
		timeLeft -= time.Since(began)

		var next request
		switch {
		case errors.Is(lines.Err(), bufio.ErrTooLong):
			return "", errMessage
		case !more || json.Unmarshal(lines.Bytes(), &next) != nil: // it ended, perhaps within a line
			return "", context.Cause(ctx)
		case next.Error != "":
			return "", errors.New(next.Error)
		case next.Op == "":
			return next.Result, nil
		case ctx.Err() != nil:
			return "", context.Cause(ctx)
		case calls == maxCalls:
			return "", errCalls
		}
		value, err := handle(next.Op, next.Args)
		answer = reply{Value: value}
		if err != nil {
			answer = reply{Error: err.Error()}
		}
	}
}

// explainCrash says why a child ended before its script did.
func explainCrash(stderr string) error {
	if strings.Contains(stderr, outOfMemory) || strings.Contains(stderr, "cannot allocate memory") {
		return errMemory
	}
	return fmt.Errorf("the script's engine ended early: %s", text.Line(stderr, 200))
}
