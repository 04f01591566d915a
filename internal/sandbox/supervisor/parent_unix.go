//go:build unix

package supervisor

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// Run starts a supervisor for spec and waits for it. When ctx ends, the command
// is stopped. An error means that the command could not start.
func Run(ctx context.Context, spec Spec, streams Streams) (Exit, error) {
	orders, lifeline, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer orders.Close()
	defer lifeline.Close()
	reports, reporter, err := os.Pipe()
	if err != nil {
		return Exit{}, err
	}
	defer reports.Close()
	defer reporter.Close()

	cmd, err := self(spec.Jail)
	if err != nil {
		return Exit{}, err
	}
	stdout, finish, err := relay(streams.Out)
	if err != nil {
		return Exit{}, err
	}
	defer finish()
	stderr := stdout
	if streams.Err != streams.Out {
		stderr, finish, err = relay(streams.Err)
		if err != nil {
			return Exit{}, err
		}
		defer finish()
	}
	cmd.Stdin = streams.In
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.ExtraFiles = append([]*os.File{orders, reporter}, cmd.ExtraFiles...)
	cmd.Env = []string{"GOMAXPROCS=1"}
	// Only a process that got away can hold the input open for this long.
	cmd.WaitDelay = grace
	if err := cmd.Start(); err != nil {
		if spec.Jail != nil {
			return Exit{}, SetupError(err.Error())
		}
		return Exit{}, err
	}
	orders.Close()
	reporter.Close()

	done := make(chan struct{})
	defer close(done)
	go func() {
		// Environ keeps the last entry of each name.
		spec.Env = (&exec.Cmd{Env: append([]string{}, spec.Env...)}).Environ()
		// If this fails the supervisor is gone, and its missing report says so.
		_ = gob.NewEncoder(lifeline).Encode(spec)
		select {
		case <-ctx.Done():
			lifeline.Close()
		case <-done:
			return
		}
		select {
		case <-time.After(3 * grace):
			_ = cmd.Process.Kill()
		case <-done:
		}
	}()

	var r report
	lost := gob.NewDecoder(reports).Decode(&r)
	waitErr := cmd.Wait()
	switch {
	case r.Setup != "":
		return Exit{}, r.Setup
	case r.Failure != "":
		return Exit{}, errors.New(r.Failure)
	case lost == nil:
		return r.Exit, nil
	}
	if cmd.ProcessState != nil {
		status := cmd.ProcessState.Sys().(syscall.WaitStatus)
		if status.Signaled() {
			return exitOf(status, ctx.Err() != nil), nil
		}
	}
	return Exit{}, fmt.Errorf("its supervisor ended early: %w", errors.Join(waitErr, lost))
}
