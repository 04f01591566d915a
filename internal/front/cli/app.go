// Package cli is the helix command: flags, exit codes, and the wiring of each
// front end to an engine.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/helixcoder/helix/client"
	"github.com/helixcoder/helix/internal/base/text"
	"github.com/helixcoder/helix/internal/config"
	"github.com/helixcoder/helix/internal/engine"
	"github.com/helixcoder/helix/internal/front/render"
	"github.com/helixcoder/helix/protocol"
)

// The exit codes.
const (
	exitOK     = 0
	exitFailed = 1
	exitUsage  = 2
)

// version is set by the release build.
var version string

// Process is all that a command knows of the world.
type Process struct {
	Args           []string // without the program's name
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Env            *config.Env
}

// app is one invocation.
type app struct {
	stdin          io.Reader
	stdout, stderr output
	env            *config.Env
	engines        []*engine.Engine
}

// errFailed ends with exit code 1 a command that has already said why.
var errFailed = errors.New("failed")

type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

// usage returns an error that ends with exit code 2.
func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Main runs the helix command, and returns its exit code.
func Main(ctx context.Context, p Process) int { return execute(ctx, p, (*app).rootCommand) }

func execute(ctx context.Context, p Process, command func(*app) *cobra.Command) int {
	a := &app{stdin: p.Stdin, stdout: newOutput(ctx, p.Stdout), stderr: newOutput(ctx, p.Stderr), env: p.Env}
	root := command(a)
	if _, _, unknown := root.Find(p.Args); unknown != nil && hasOpeningPrompt(command(a), p.Args) {
		root.Args = cobra.ArbitraryArgs
	}
	root.Version = buildVersion()
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.SetArgs(append([]string{}, p.Args...))
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		parsed = true
		return refuseEmptyFlags(cmd)
	}
	cmd, err := root.ExecuteContextC(ctx)
	for _, e := range a.engines {
		e.Close()
	}
	if err != nil && !parsed {
		err = usage("%s\nSee `%s --help`.", strings.TrimSpace(err.Error()), cmd.CommandPath())
	}
	// Whoever closed the pipe or pressed Ctrl-C wants to hear no more.
	silent := errors.Is(err, errFailed) || errors.Is(err, syscall.EPIPE) || errors.Is(err, context.Canceled)
	if err != nil && !silent {
		fmt.Fprintf(a.stderr, "%s: %s\n", root.Name(), text.Clean(err.Error()))
	}
	return exitCode(err)
}

func exitCode(err error) int {
	_, isUsage := errors.AsType[usageError](err)
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		isUsage = isUsage || slices.Contains([]int{protocol.CodeInvalidParams, protocol.CodeNotFound, protocol.CodeForbidden}, refusal.Code)
	}
	switch {
	case err == nil:
		return exitOK
	case isUsage:
		return exitUsage
	}
	return exitFailed
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// connect returns the client of a new engine in this process, which ends with
// the command. c.Env is filled in.
func (a *app) connect(c engine.Config) *client.Client {
	c.Env = a.env
	e := engine.New(c)
	a.engines = append(a.engines, e)
	return client.InProcess(e)
}

func (a *app) warn(warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(a.stderr, a.style(a.stderr).Paint(render.Yellow, "warning: "+text.Clean(warning)))
	}
}

// terminal returns the descriptor of a stream that is a terminal.
func terminal[S any](stream S) (fd int, ok bool) {
	if wrapped, ok := any(stream).(output); ok {
		return terminal(wrapped.direct)
	}
	file, ok := any(stream).(*os.File)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// style says what w can show.
func (a *app) style(w io.Writer) render.Style {
	fd, ok := terminal(w)
	if !ok || a.env.Real("TERM") == "dumb" {
		return render.Style{}
	}
	width, _, _ := term.GetSize(fd)
	return render.Style{Color: a.env.Real("NO_COLOR") == "", Width: width}
}
