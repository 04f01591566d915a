//go:build unix

package supervisor

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// helperEnv is all the environment of a copy of this program.
var helperEnv = []string{"GOMAXPROCS=1"}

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

	stdin, stopFeeding, err := feed(streams.In)
	if err != nil {
		return Exit{}, err
	}
	defer stopFeeding()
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
	process, err := spawn(spec.Jail, streams.Network, []*os.File{stdin, stdout, stderr, orders, reporter})
	if err != nil {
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
			_ = process.Kill()
		case <-done:
		}
	}()

	var r report
	lost := gob.NewDecoder(reports).Decode(&r)
	state, waitErr := process.Wait()
	switch {
	case r.Setup != "":
		return Exit{}, r.Setup
	case r.Failure != "":
		return Exit{}, errors.New(r.Failure)
	case lost == nil:
		return r.Exit, nil
	}
	if waitErr != nil {
		return Exit{}, waitErr
	}
	if status := state.Sys().(syscall.WaitStatus); status.Signaled() {
		return exitOf(status, ctx.Err() != nil), nil
	}
	return Exit{}, fmt.Errorf("its supervisor ended early (%v): %w", state, lost)
}

// feed returns a file from which input can be read. Call stop once the command has ended.
func feed(input io.Reader) (stdin *os.File, stop func(), err error) {
	switch input := input.(type) {
	case *os.File:
		return input, func() {}, nil
	case nil:
		stdin, err = os.Open(os.DevNull)
		return stdin, func() { stdin.Close() }, err
	}
	stdin, w, err := os.Pipe()
	if err != nil {
		return nil, nil, err
	}
	go func() {
		_, _ = io.Copy(w, input) // a command need not read it
		w.Close()
	}()
	return stdin, func() {
		stdin.Close()
		w.Close()
	}, nil
}
