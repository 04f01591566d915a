package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/helixcoder/helix/internal/config"
)

// gcPercent is just enough to put the first collection after the first request.
const gcPercent = 150

// Exit runs main on this process's own arguments, streams and environment, and
// exits with its code. A first signal cancels its context; a second exits at once.
func Exit(main func(context.Context, Process) int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	dir, err := os.Getwd()
	if err != nil {
		fmt.Fprintln(os.Stderr, "helix: the current folder cannot be used:", err)
		os.Exit(exitUsage)
	}
	ctx, cancel := context.WithCancel(context.Background())
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	// A closed stdout then fails a write, which ends the run in good order.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() {
		<-signals
		cancel()
		// A closing terminal can send its hang-up twice.
		for <-signals == syscall.SIGHUP {
			continue
		}
		os.Exit(exitFailed)
	}()
	os.Exit(main(ctx, Process{Args: os.Args[1:], Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Env: config.NewEnv(os.Environ(), dir)}))
}
