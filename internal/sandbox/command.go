package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/helixcoder/helix/internal/base/environ"
	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

const (
	maxOutput = 64 << 10
	// timeoutCode is what timeout(1) exits with.
	timeoutCode = 124
	defaultPath = "/usr/local/bin:/usr/bin:/bin"
)

// unattended keeps tools from waiting for a person.
var unattended = []string{
	"CI=1", "PAGER=cat", "GIT_PAGER=cat", "GIT_EDITOR=true", "EDITOR=true", "VISUAL=true", "GIT_TERMINAL_PROMPT=0",
}

// Command is a program to run, with no shell and no terminal.
type Command struct {
	Argv     []string
	Dir      string   // absolute, or relative to the workspace
	Env      []string // added to the sandbox's
	Stdin    string
	Input    io.Reader     // in place of Stdin, for input that comes as the command runs
	Writable []string      // folders of Helix's own that it may also write, such as one for a report
	Timeout  time.Duration // 0: none
	// A nil stream goes into Result.Output. If both are the same writer, writes keep their order.
	Stdout, Stderr io.Writer
}

// Result is how a command ended.
type Result struct {
	ExitCode int    // 128+n after signal n, and 124 after a timeout
	Signal   string // such as "SIGSEGV", if one that Helix did not send ended it
	TimedOut bool
	Duration time.Duration
	Output   string // raw: the head and the tail, 64 KiB at most
}

// Run runs c, and returns once it and everything that it started have ended.
// An error means that it could not start, that ctx ended, or that it changed
// git's hooks or configuration where the sandbox could not prevent that.
func (s *Sandbox) Run(ctx context.Context, c Command) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	start := time.Now()
	spec, err := s.prepare(c)
	if err != nil {
		return Result{}, err
	}
	release, err := s.confine(ctx, &spec, c.Writable)
	if err != nil {
		return Result{}, fmt.Errorf("cannot start %q: %w", c.Argv[0], err)
	}
	limited := ctx
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		limited, cancel = context.WithTimeout(ctx, c.Timeout)
		defer cancel()
	}
	output := NewCapture(maxOutput)
	streams := supervisor.Streams{In: c.Input, Out: c.Stdout, Err: c.Stderr, Network: s.network}
	if c.Stdout == nil {
		streams.Out = output
	}
	if c.Stderr == nil {
		streams.Err = output
	}
	if c.Stdin != "" {
		streams.In = strings.NewReader(c.Stdin)
	}
	stopWatching := watch(ctx, &streams)
	exit, err := supervisor.Run(limited, spec, streams)
	stopWatching()
	breach := release()
	if _, ok := errors.AsType[supervisor.SetupError](err); ok {
		forgetProbe(s.config.StateDir)
		err = fmt.Errorf("%w; run helix doctor, or pass --sandbox off", err)
	}
	result := Result{ExitCode: exit.Code, Signal: exit.Signal, Duration: time.Since(start), Output: output.String()}
	switch {
	case breach != nil:
		return result, errors.Join(breach, ctx.Err())
	case ctx.Err() != nil:
		return result, ctx.Err()
	case err != nil:
		return result, fmt.Errorf("cannot start %q: %w", c.Argv[0], err)
	case exit.Stopped:
		result.ExitCode = timeoutCode
		result.Signal = ""
		result.TimedOut = true
	}
	return result, nil
}

// LookPath returns an error that names the cause and the fix if the program
// cannot be started from the workspace.
func (s *Sandbox) LookPath(argv0 string) error {
	_, err := s.prepare(Command{Argv: []string{argv0}})
	return err
}

// prepare resolves a command's folder, environment and program.
func (s *Sandbox) prepare(c Command) (supervisor.Spec, error) {
	if len(c.Argv) == 0 || c.Argv[0] == "" {
		return supervisor.Spec{}, errors.New("the command is empty")
	}
	dir := absolute(s.config.Workspace, c.Dir)
	if !isFolder(s.onDisk(dir)) {
		return supervisor.Spec{}, fmt.Errorf("cannot start %q: there is no folder %q to run it in", c.Argv[0], dir)
	}
	env := environ.List(slices.Concat(s.config.Env, unattended, s.tools.Env, c.Env, []string{"PWD=" + dir}))
	path, err := s.findProgram(c.Argv[0], dir, cmp.Or(env.Get("PATH"), defaultPath))
	if err != nil {
		return supervisor.Spec{}, fmt.Errorf("cannot start %q: %w", c.Argv[0], err)
	}
	return supervisor.Spec{Path: path, Argv: c.Argv, Dir: dir, Env: env}, nil
}

// findProgram searches the command's PATH, not Helix's. It passes over relative
// entries, through which a repository could stand in for any program.
func (s *Sandbox) findProgram(name, dir, pathList string) (string, error) {
	if runtime.GOOS == "windows" {
		return exec.LookPath(name)
	}
	if strings.Contains(name, "/") {
		path := absolute(dir, name)
		return path, executable(s.onDisk(path))
	}
	for _, folder := range filepath.SplitList(pathList) {
		path := filepath.Join(folder, name)
		if filepath.IsAbs(folder) && executable(s.onDisk(path)) == nil {
			return path, nil
		}
	}
	if executable(s.onDisk(filepath.Join(dir, name))) == nil {
		return "", fmt.Errorf("it is not on the PATH: for the file in this folder, write %q", "./"+name)
	}
	return "", errors.New("it was not found on the PATH: install it, or give its full path")
}

func executable(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return errors.New("the file was not found: check its path")
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a folder, not a program")
	case info.Mode()&0o111 == 0 || !info.Mode().IsRegular():
		return errors.New("it is not executable: run chmod +x on it, or name its interpreter first")
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
