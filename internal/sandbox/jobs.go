package sandbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/helixcoder/helix/internal/sandbox/supervisor"
)

const (
	maxJobs      = 8 // at once
	maxJobOutput = 256 << 10
)

// Jobs are commands that go on in the background. The zero value is ready, and
// safe for concurrent use.
type Jobs struct {
	mu      sync.Mutex
	all     []*Job
	network *supervisor.Network // nil until a job needs one
}

// A Job is one of them.
type Job struct {
	ID int
	// Ports says, in words, which of its ports later commands can reach.
	Ports string
	// Done is closed once it and all that it started have ended. Only then are
	// Result and Err set: Err is [context.Canceled] if it was stopped.
	Done   chan struct{}
	Result Result
	Err    error

	output *Capture
	cancel context.CancelFunc
}

// Start runs c in a sandbox until it ends or is stopped. Nobody may look at how it
// ended, so warn hears if it changed git's hooks or configuration.
func (js *Jobs) Start(s *Sandbox, c Command, warn func(message string)) (*Job, error) {
	js.mu.Lock()
	defer js.mu.Unlock()
	if len(js.running()) >= maxJobs {
		return nil, fmt.Errorf("%d commands are in the background already, which is the limit: stop one first", maxJobs)
	}
	if js.network == nil && s.support.Method == namespaces && !s.config.AllowNet {
		network, err := supervisor.NewNetwork()
		if err != nil {
			return nil, err
		}
		js.network = network
	}
	ctx, cancel := context.WithCancel(context.Background())
	job := &Job{ID: len(js.all) + 1, Done: make(chan struct{}), output: NewCapture(maxJobOutput), cancel: cancel}
	js.all = append(js.all, job)
	job.Ports = s.reachablePorts()
	c.Stdout = job.output
	c.Stderr = job.output
	go func() {
		defer close(job.Done)
		job.Result, job.Err = js.Beside(s).Run(ctx, c)
		if errors.Is(job.Err, errGitChanged) {
			breach, _, _ := strings.Cut(job.Err.Error(), "\n") // the rest says that it was stopped
			warn(fmt.Sprintf("background command %d: %s", job.ID, breach))
		}
	}()
	return job, nil
}

func (s *Sandbox) reachablePorts() string {
	if s.Level() != Partial || s.config.AllowNet || s.support.Landlock < supervisor.LandlockPorts {
		return "its ports"
	}
	low, high := supervisor.EphemeralPorts()
	return fmt.Sprintf("only its ports from %d to %d", low, high)
}

// Beside returns a sandbox whose commands can reach the jobs on the loopback.
func (js *Jobs) Beside(s *Sandbox) *Sandbox {
	js.mu.Lock()
	defer js.mu.Unlock()
	next := *s
	next.network = js.network
	return &next
}

// Get returns nil if no job ever had that id.
func (js *Jobs) Get(id int) *Job {
	js.mu.Lock()
	defer js.mu.Unlock()
	if id < 1 || id > len(js.all) {
		return nil
	}
	return js.all[id-1]
}

// Running returns the jobs that have not ended.
func (js *Jobs) Running() []*Job {
	js.mu.Lock()
	defer js.mu.Unlock()
	return js.running()
}

func (js *Jobs) running() []*Job { return slices.DeleteFunc(slices.Clone(js.all), (*Job).Ended) }

// StopAll returns once every job has ended. No command may be starting beside them.
func (js *Jobs) StopAll() {
	var stopping sync.WaitGroup
	for _, job := range js.Running() {
		stopping.Go(job.Stop)
	}
	stopping.Wait()
	js.mu.Lock()
	defer js.mu.Unlock()
	if js.network != nil {
		js.network.Close()
		js.network = nil
	}
}

// Ended reports whether Done is closed.
func (j *Job) Ended() bool {
	select {
	case <-j.Done:
		return true
	default:
		return false
	}
}

// Stop returns once the job has ended.
func (j *Job) Stop() {
	j.cancel()
	<-j.Done
}

// Output returns what the job has printed since the last call.
func (j *Job) Output() string { return j.output.take() }
