//go:build unix

package supervisor

import (
	"encoding/gob"
	"errors"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// processName, as argv[0], is what makes a process a supervisor.
	processName = "helix-supervisor"
	// The parent sends the Spec on ordersFD, and closes it to stop the command.
	ordersFD, reportFD = 3, 4

	// drain is how long background processes get to finish their output.
	drain = 100 * time.Millisecond
	// grace is the time between SIGTERM and SIGKILL.
	grace = time.Second
)

// report is the supervisor's one message to its parent.
type report struct {
	Exit    Exit
	Setup   SetupError
	Failure string // why else the command could not start
}

// init never returns if this process was started by [Run]. Taking over here,
// not in main, spares each command the start-up of heavier packages.
func init() {
	if len(os.Args) != 1 || os.Args[0] != processName {
		return
	}
	// Privileges are dropped thread by thread, so one thread does it all.
	runtime.LockOSThread()
	syscall.CloseOnExec(ordersFD)
	syscall.CloseOnExec(reportFD)
	exit, err := supervise(os.NewFile(ordersFD, "orders"))
	r := report{Exit: exit}
	if err != nil && !errors.As(err, &r.Setup) {
		r.Failure = err.Error()
	}
	_ = gob.NewEncoder(os.NewFile(reportFD, "report")).Encode(r) // the parent may be gone
	syscall.Exit(0)
}

func supervise(orders io.Reader) (Exit, error) {
	var spec Spec
	if err := gob.NewDecoder(orders).Decode(&spec); err != nil {
		return Exit{}, err
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		_, _ = io.Copy(io.Discard, orders)
		stop <- syscall.SIGHUP
	}()
	attr, err := confine(spec.Jail)
	if err != nil {
		return Exit{}, SetupError(err.Error())
	}
	if spec.Path == "" {
		return Exit{}, nil
	}
	pid, err := start(spec, attr)
	if err != nil {
		return Exit{}, err
	}

	ended := make(chan syscall.WaitStatus, 1)
	empty := make(chan struct{}) // closed when no descendant is left
	go reap(pid, ended, empty)
	emptyWithin := func(d time.Duration) bool {
		select {
		case <-empty:
			return true
		case <-time.After(d):
			return false
		}
	}
	var exit Exit
	select {
	case status := <-ended:
		exit = exitOf(status, false)
		if emptyWithin(drain) {
			return exit, nil
		}
	case <-stop:
		exit = Exit{Code: 128 + int(syscall.SIGTERM), Stopped: true}
	}
	signalAll(pid, syscall.SIGTERM)
	signalAll(pid, syscall.SIGCONT)
	// SIGKILL is repeated for what was forked meanwhile, but not for ever.
	giveUp := time.Now().Add(2 * grace)
	for wait := grace; !emptyWithin(wait) && time.Now().Before(giveUp); wait = grace / 100 {
		signalAll(pid, syscall.SIGKILL)
	}
	return exit, nil
}

func start(spec Spec, sys *syscall.SysProcAttr) (int, error) {
	attr := &syscall.ProcAttr{Dir: spec.Dir, Env: spec.Env, Files: []uintptr{0, 1, 2}, Sys: sys}
	pid, err := syscall.ForkExec(spec.Path, spec.Argv, attr)
	switch {
	case errors.Is(err, syscall.ENOEXEC):
		err = errors.New("it is not a program for this system: a script needs a #! line, or its interpreter named first")
	case errors.Is(err, syscall.ENOENT):
		err = errors.New("it, or the interpreter on its #! line, is missing or hidden by the sandbox: check that line, and that it does not end in CRLF")
	}
	return pid, err
}

// reap collects every child, adopted ones too, until none is left.
func reap(command int, ended chan<- syscall.WaitStatus, empty chan<- struct{}) {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case pid == command:
			ended <- status
		case errors.Is(err, syscall.ECHILD):
			// Where orphans cannot be adopted, only their process group shows them.
			for syscall.Kill(-command, 0) == nil {
				time.Sleep(grace / 100)
			}
			close(empty)
			return
		}
	}
}

func exitOf(status syscall.WaitStatus, stopped bool) Exit {
	if status.Signaled() {
		return Exit{Code: 128 + int(status.Signal()), Signal: unix.SignalName(status.Signal()), Stopped: stopped}
	}
	return Exit{Code: status.ExitStatus(), Stopped: stopped}
}
