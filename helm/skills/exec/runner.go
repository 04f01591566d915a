package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const (
	defaultMaxOutput = 64 << 10
	// pipeGrace is how long a child's children may keep its output open after it has ended.
	pipeGrace = time.Second
)

// Command is a program to run.
type Command struct {
	Argv      []string
	Dir       string
	Env       []string // NAME=value, added to the runner's own environment
	Stdin     string
	Timeout   time.Duration // 0 leaves it to the runner
	MaxOutput int           // bytes kept of each stream; 0 leaves it to the runner
}

// Result is how a program ended.
type Result struct {
	Stdout string `json:"stdout"`
	Stderr string `json:"stderr"`
	// ExitCode is not 0 for a program that was killed.
	ExitCode int  `json:"exit_code"`
	TimedOut bool `json:"timed_out,omitempty"`
	// Truncated says that the middle of a stream was left out.
	Truncated bool `json:"truncated,omitempty"`
}

// Runner runs a command to its end. It returns an error only when the command
// could not start or the context ended, and then also any output so far.
type Runner func(context.Context, Command) (Result, error)

// Local is the Runner that starts an ordinary child process, with this process's
// rights and environment. By default it keeps 64 KiB of each stream and sets no
// timeout. On Unix the child's process group ends with it.
func Local(ctx context.Context, c Command) (Result, error) {
	if len(c.Argv) == 0 {
		return Result{}, errors.New("the command is empty")
	}
	limited := ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	half := (cmp.Or(max(c.MaxOutput, 0), defaultMaxOutput) + 1) / 2
	stdout, stderr := &capture{half: half}, &capture{half: half}
	cmd := exec.CommandContext(limited, c.Argv[0], c.Argv[1:]...)
	cmd.Dir = c.Dir
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = pipeGrace
	cmd.Env = append(cmd.Environ(), c.Env...)
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	}
	err := runGroup(cmd)
	if cmd.ProcessState == nil {
		return Result{}, cmp.Or(ctx.Err(), err)
	}
	return Result{
		Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode(),
		TimedOut:  limited.Err() != nil && ctx.Err() == nil && !cmd.ProcessState.Success(),
		Truncated: stdout.omitted() > 0 || stderr.omitted() > 0,
	}, ctx.Err()
}

// capture keeps the first and the last half bytes written to it.
type capture struct {
	half, total int
	head, tail  []byte
}

func (c *capture) Write(p []byte) (int, error) {
	n := min(len(p), c.half-len(c.head))
	c.head = append(c.head, p[:n]...)
	c.tail = append(c.tail, p[n:]...)
	c.tail = c.tail[max(0, len(c.tail)-c.half):]
	c.total += len(p)
	return len(p), nil
}

func (c *capture) omitted() int { return c.total - len(c.head) - len(c.tail) }

func (c *capture) String() string {
	if c.omitted() == 0 {
		return string(c.head) + string(c.tail)
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", c.head, c.omitted(), c.tail)
}
